// Package suite is the engine behind go test and tri test: it discovers cases,
// selects them, runs them on workers, judges them and updates their transcripts.
// It prints nothing: a Front reports. It may import runner and transcript, and
// what those may.
package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A Config describes a suite and one run of it. Only Dir must be set.
type Config struct {
	Dir           string   // as the user would open it
	Match, Ignore []string // globs from Dir; Match defaults to **/*.tri
	Variant       string
	Run           runner.Options // its Runtime defaults to the embedded one

	// What is selected.
	File   string // if set, only the file with this slash path from Dir
	Case   string // if set, only cases of this name
	Filter *testname.Filter
	Deep   bool // also the battery and provisioned cases
	Shard  Shard

	Update   bool // record transcripts
	Prune    bool // delete orphaned ones
	NoUpdate bool // do neither, whatever they say
	Keep     bool // keep the work folders of failed cases

	Parallel int // workers; default GOMAXPROCS
	Pools    map[string]int
}

// An ID names a case, or the place of a fault in the suite itself.
type ID struct {
	Path  string // the slash path from the suite's folder
	Case  string // "" in a file without named cases
	Fault bool   // it is no case, but a bad header, an orphan or the like
	Deep  bool   // only the deep profile selects it
}

// String returns PATH/CASE, or PATH alone: the name that filters see.
func (id ID) String() string {
	if id.Case == "" {
		return id.Path
	}
	return id.Path + "/" + id.Case
}

// CaseName returns the case's name, which is "default" if it has none.
func (id ID) CaseName() string { return cmp.Or(id.Case, "default") }

// An Outcome is the verdict on one case, and its reasons.
type Outcome struct {
	Verdict verdict.Verdict
	Report  string         // whole lines, free of control bytes; a hold's has "HOLD: cause"
	Blocks  []runner.Block // its test blocks; BlockReport has their lines
	Elapsed time.Duration

	Blocked   bool // a source test that does not compile
	TimedOut  bool
	Updatable bool // an update would mend it
	Updated   bool // its transcript was recorded or pruned
}

// A Front is given each selected case, from many goroutines. It calls judge
// once to run the case, or declines to.
type Front func(id ID, judge func() Outcome)

// A Summary is how a run went.
type Summary struct {
	Verdict  verdict.Verdict // the worst of all; a Pass only if a case ran
	Ran      int             // cases that were judged
	Faults   int             // faults in the suite itself
	Declined int             // selected, but not run
	Filtered bool            // the selection by name left something out
	Deferred int             // cases left to another shard or to the deep profile

	Untracked bool // a verdict rests on something about the host that no file or variable shows
}

// An engine is one run of a suite.
type engine struct {
	Config
	root   string // Dir, absolute
	runner *runner.Runner
	front  Front

	mu        sync.Mutex
	summary   Summary
	unwritten error    // transcripts that could not be stored
	modules   []string // the .tri modules that were met, by absolute path
}

func newEngine(cfg Config, front Front) (*engine, error) {
	if len(cfg.Match) == 0 {
		cfg.Match = []string{"**/*.tri"}
	}
	if cfg.Run.Runtime == nil {
		cfg.Run.Runtime = new(runner.Tri)
	}
	if cfg.NoUpdate {
		cfg.Update, cfg.Prune = false, false
	}
	cfg.Parallel = cmp.Or(cfg.Parallel, runtime.GOMAXPROCS(0))
	root, err := filepath.Abs(cfg.Dir)
	e := &engine{Config: cfg, root: root, runner: runner.New(cfg.Run), front: front}
	e.summary.Verdict = verdict.Pass
	return e, errors.Join(err, cfg.validate())
}

// Run runs the suite. An error means that it could not start or finish, and
// makes the verdict a Fail. Finding nothing to run is left to Summary.Empty.
func Run(ctx context.Context, cfg Config, front Front) (Summary, error) {
	e, err := newEngine(cfg, front)
	if err != nil {
		return Summary{}, err
	}
	entries, err := e.discover()
	if err != nil {
		return Summary{}, err
	}
	e.schedule(ctx, entries)
	err = errors.Join(e.unwritten, e.runner.Close())
	if ctx.Err() != nil {
		err = errors.Join(fmt.Errorf("%w, so the suite was stopped after %d cases", context.Cause(ctx), e.summary.Ran), err)
	}
	if err != nil || e.summary.Ran == 0 {
		e.summary.Verdict = verdict.Fail
	}
	return e.summary, err
}

// List gives the front each selected case in order, without a judge, and each
// fault with one. It runs nothing and writes nothing.
func List(cfg Config, front Front) (Summary, error) {
	e, err := list(cfg, front)
	return e.summary, err
}

func list(cfg Config, front Front) (*engine, error) {
	cfg.NoUpdate = true
	e, err := newEngine(cfg, front)
	if err != nil {
		return e, err
	}
	entries, err := e.discover()
	for i := range entries {
		f := e.load(&entries[i])
		for _, p := range f.picks {
			e.summary.Ran++
			front(f.job(p).id(), nil)
		}
	}
	if e.summary.Ran == 0 {
		e.summary.Verdict = verdict.Fail
	}
	return e, err
}

// Empty says why a run gave its front nothing, or "" if it gave it something.
// The run is excused if other shards or the deep profile have its cases.
func (s *Summary) Empty(cfg *Config) (why string, excused bool) {
	switch {
	case s.Ran+s.Declined > 0:
		return "", false
	case s.Deferred > 0:
		return fmt.Sprintf("no case runs here: all %d belong to another shard or to the deep profile", s.Deferred), s.Faults == 0
	case s.Filtered:
		return "no case ran: none in " + cfg.Dir + " matches the selection", false
	case s.Faults > 0:
		return "", false
	case len(cfg.Match) == 0:
		return "no case ran: " + cfg.Dir + " holds no .tri case", false
	default:
		return fmt.Sprintf("no case ran: %s holds no case that matches %q", cfg.Dir, cfg.Match), false
	}
}

// offer gives one case or fault to the front, and returns its verdict: a Fail if it was declined.
func (e *engine) offer(id ID, judge func() Outcome) (v verdict.Verdict) {
	judged := false
	e.front(id, func() Outcome {
		out := judge()
		out.Report = Printable(out.Report)
		v, judged = out.Verdict, true
		return out
	})
	e.note(func(s *Summary) {
		switch {
		case !judged:
			s.Declined++
			return
		case id.Fault && v != verdict.Pass:
			s.Faults++
		case !id.Fault:
			s.Ran++
		}
		s.Verdict = verdict.Worse(s.Verdict, v)
	})
	return v
}

func (e *engine) note(change func(*Summary)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.summary)
}

// fault reports something wrong with a file or a folder. Every shard does, since
// any of them might have had its cases.
func (e *engine) fault(path string, err error) {
	e.offer(ID{Path: path, Fault: true}, func() Outcome { return failed("%v", err) })
}

func failed(format string, args ...any) Outcome {
	return Outcome{Verdict: verdict.Fail, Report: fmt.Sprintf(format, args...) + "\n"}
}

func isDeep(c *casefile.Case) bool { return c.Class != casefile.Bounded }
