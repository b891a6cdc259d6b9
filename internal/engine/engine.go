// Package engine is behind both go test and tri test: it discovers cases, selects
// them, runs them on workers and judges them. It knows no runtime and no format,
// and prints nothing: a Reporter reports.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Reporter is given each selected case, from many goroutines. It calls judge
// once to run the case, or declines to.
type Reporter func(id outcome.ID, judge func() outcome.Outcome)

// A Summary is how a run went.
type Summary struct {
	Verdict  verdict.Verdict // the worst of all; a Pass only if a case ran
	Ran      int             // cases that were judged
	Skipped  int             // those of them that are counted skips
	Faults   int             // faults in the suite itself
	Pruned   int             // orphans that were removed
	Declined int             // selected, but not run
	Filtered bool            // the selection by name left something out
	Deferred int             // cases left to another shard or to the deep profile

	NotRun outcome.NotRun

	// Recorded has the files of named cases that were written, which is only after
	// their last case has been reported.
	Recorded []Recorded
	Modules  []string // the files that were taken for modules, by absolute path

	Untracked bool // a verdict rests on something about the host that no file or variable shows
}

// Recorded names a case file and the file that its results were written to.
type Recorded struct {
	Path string // as in its ID
	In   string // as the user would open it
}

// An engine is one run of a suite.
type engine struct {
	Config
	place     string // starts the Place of each file
	suite     format.Suite
	caseFiles func() []string
	runner    *runner.Runner
	reporter  Reporter

	layers     layer // of Headers
	ruleSearch ruleSearch

	mu        sync.Mutex
	summary   Summary
	unwritten error // results that could not be recorded
}

func newEngine(cfg Config, reporter Reporter) (*engine, error) {
	if len(cfg.Match) == 0 {
		cfg.Match = []string{"**/*.tri"}
	}
	if cfg.NoUpdate {
		cfg.Update, cfg.Prune, cfg.Pending = false, false, nil
	}
	cfg.Parallel = cmp.Or(cfg.Parallel, runtime.GOMAXPROCS(0))
	root, err := filepath.Abs(cfg.Dir)
	e := &engine{Config: cfg, runner: runner.New(cfg.Run), reporter: reporter}
	e.suite = format.Suite{
		Dir: filepath.Clean(cfg.Dir), Root: root, Inputs: cfg.Run.Inputs,
		Matches: e.matches, Ignores: e.ignores, Selects: e.selectsFile, Under: e.under, Whole: sync.OnceValue(e.listWhole),
	}
	e.caseFiles = sync.OnceValue(e.listCaseFiles)
	e.place, e.summary.Verdict = placeOfSuite(cfg.Dir, root), verdict.Pass
	return e, errors.Join(err, cfg.Validate())
}

// Run runs the suite. An error means that it could not start or finish, and
// makes the verdict a Fail. Finding nothing to run is left to Summary.Empty.
func Run(ctx context.Context, cfg Config, reporter Reporter) (Summary, error) {
	e, err := newEngine(cfg, reporter)
	if err != nil {
		return Summary{}, err
	}
	entries, err := e.discover()
	if err == nil {
		err = e.checkHeaders(entries)
	}
	if err != nil {
		return Summary{}, err
	}
	shuffle(e.Shuffle, "", entries)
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

// List gives the reporter each selected case in order, without a judge, and each
// fault with one. It runs nothing and writes nothing.
func List(cfg Config, reporter Reporter) (Summary, error) {
	cfg.NoUpdate = true
	e, err := newEngine(cfg, reporter)
	if err != nil {
		return Summary{}, err
	}
	entries, err := e.discover()
	if err == nil {
		if err := e.checkHeaders(entries); err != nil {
			return Summary{}, err
		}
	}
	for i := range entries {
		f := e.load(&entries[i])
		for _, p := range f.picks {
			e.summary.Ran++
			reporter(f.job(p).id(), nil)
		}
	}
	if e.summary.Ran == 0 {
		e.summary.Verdict = verdict.Fail
	}
	return e.summary, err
}

// Empty says why a run gave its reporter nothing, or "" if it gave it something.
// The run is excused if other shards or the deep profile have its cases.
func (s *Summary) Empty(cfg *Config) (why string, excused bool) {
	switch {
	case s.Ran+s.Declined > 0:
		return "", false
	case s.Deferred > 0:
		return fmt.Sprintf("no case runs here: all %d belong to another shard or to the deep profile", s.Deferred), s.Faults == 0
	case s.Faults > 0: // the selection may well have matched what is at fault
		return "", false
	case s.Filtered && s.Pruned > 0:
		return "no case ran: the selection has only orphans, which were pruned", true
	case s.Filtered:
		return "no case ran: none in " + cfg.Dir + " matches the selection", false
	case len(cfg.Match) == 0:
		return "no case ran: " + cfg.Dir + " contains no .tri case", false
	default:
		return fmt.Sprintf("no case ran: %s contains no case that matches %q", cfg.Dir, cfg.Match), false
	}
}

// OnlySkips reports whether nothing failed or held, but nothing passed either.
func (s *Summary) OnlySkips() bool {
	return s.Verdict == verdict.Pass && s.Skipped > 0 && s.Skipped == s.Ran
}

// offer gives one case or fault to the reporter, and returns its verdict: a Fail if it
// was declined, and a Hold if it was skipped. The verdict is taken here, so a reporter
// that stops early cannot turn a failure green.
func (e *engine) offer(id outcome.ID, judge func() outcome.Outcome) (v verdict.Verdict) {
	judged, skipped := false, false
	e.reporter(id, func() outcome.Outcome {
		out := judge()
		v, judged, skipped = out.Verdict, true, out.Skip != nil
		return out
	})
	e.note(func(s *Summary) {
		switch {
		case !judged:
			s.Declined++
			return
		case skipped:
			s.Ran, s.Skipped = s.Ran+1, s.Skipped+1
		case !id.Fault:
			s.Ran++
		case v == verdict.Pass:
			s.Pruned++
		default:
			s.Faults++
		}
		s.Verdict = verdict.Worse(s.Verdict, v)
	})
	if skipped { // it shows nothing, so it must not let an update remove its file's orphans
		return verdict.Hold
	}
	return v
}

func (e *engine) note(change func(*Summary)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.summary)
}

// fault reports something wrong with a file or a directory. Every shard does, since
// any of them might have had its cases.
func (e *engine) fault(path string, err error) {
	e.offer(outcome.ID{Path: path, Fault: true}, func() outcome.Outcome { return outcome.Failure(err) })
}
