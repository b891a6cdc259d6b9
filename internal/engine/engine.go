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
	"sync/atomic"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Reporter is given each selected case, from many goroutines. It calls judge
// once to run the case, or declines to.
type Reporter func(id outcome.ID, judge func() outcome.Outcome)

// An engine is one run of a suite.
type engine struct {
	Config
	place        string // starts the Place of each file
	runsPrograms bool   // the runtime is not the embedded one
	suite        format.Suite
	caseFiles    func() []string
	runner       *runner.Runner
	reporter     Reporter

	layers     layers // of Headers
	ruleSearch ruleSearch
	inputs     change.Inputs

	failures         *change.Store           // where they are noted, even by a suite that leaves no change; may be nil
	failed           map[change.Failure]bool // last time
	sharedErrorNoted atomic.Bool

	mu        sync.Mutex
	summary   Summary
	unwritten error // results that could not be recorded
}

func newEngine(cfg Config, reporter Reporter) (*engine, error) {
	if len(cfg.Match) == 0 {
		cfg.Match = []string{cfg.Format.Glob()}
	}
	failures := cfg.Pending
	if cfg.NoUpdate {
		cfg.Update, cfg.Prune, cfg.Pending = false, false, nil
	}
	cfg.Parallel = cmp.Or(cfg.Parallel, runtime.GOMAXPROCS(0))
	root, err := filepath.Abs(cfg.Dir)
	e := &engine{Config: cfg, runner: runner.New(cfg.Run), reporter: reporter, failures: failures}
	e.suite = format.Suite{
		Dir: filepath.Clean(cfg.Dir), Root: root, Inputs: cfg.Run.Inputs,
		Matches: e.matches, Ignores: e.ignores, Selects: e.selectsFile, Under: e.under,
		Whole: sync.OnceValue(e.listWhole), IgnoreForm: cmp.Or(cfg.IgnoreForm, "Ignore: []string{%q} to this Suite"),
	}
	e.failed = earlierFailures(&cfg, failures, root)
	e.runsPrograms = !cfg.Run.Runtime.Offers(&cfg.Run).Meet(keys.TriSyntax)
	e.caseFiles = sync.OnceValue(e.listCaseFiles)
	e.place, e.summary.Verdict = placeOfSuite(cfg.Dir, root), verdict.Pass
	return e, errors.Join(err, cfg.Validate())
}

// open finds the suite's files, and checks what the suite sets for them.
func open(cfg Config, reporter Reporter) (*engine, []format.Entry, error) {
	e, err := newEngine(cfg, reporter)
	if err != nil {
		return nil, nil, err
	}
	entries, err := e.discover()
	if err != nil {
		return nil, nil, err
	}
	if err := e.checkHeaders(entries); err != nil || cfg.Ready == nil {
		return e, entries, err
	}
	return e, entries, cfg.Ready()
}

// close ends a run once its last case has been judged.
func (e *engine) close(ctx context.Context) (Summary, error) {
	err := errors.Join(e.unwritten, e.runner.Close())
	if ctx.Err() != nil {
		stopped := fmt.Errorf("%w, so the suite was stopped after %d cases", context.Cause(ctx), e.summary.Ran)
		err = errors.Join(stopped, err)
	}
	if err != nil || e.summary.Ran == 0 {
		e.summary.Verdict = verdict.Fail
	}
	return e.summary, err
}

// Run runs the suite on its own workers. An error means that it could not start or
// finish, and makes the verdict a Fail. Finding nothing to run is left to Summary.Empty.
func Run(ctx context.Context, cfg Config, reporter Reporter) (Summary, error) {
	summaries, errs := RunAll(ctx, []*Config{&cfg}, func(*Config) Reporter { return reporter })
	return summaries[0], errs[0]
}

// List gives the reporter each selected case in order, without a judge, and each
// fault with one. It runs nothing and writes nothing.
func List(cfg Config, reporter Reporter) (Summary, error) {
	cfg.NoUpdate, cfg.Pending = true, nil
	e, entries, err := open(cfg, reporter)
	if err != nil {
		return Summary{}, err
	}
	for i := range entries {
		f := e.load(&entries[i])
		for _, p := range f.picks {
			e.summary.Ran++
			reporter(f.job(p).id(), nil)
		}
	}
	return e.close(context.Background())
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
func (e *engine) fault(f *file, err error) {
	id := outcome.ID{Path: f.ID, Name: f.name, Fault: true}
	e.offer(id, func() outcome.Outcome {
		e.noteFailure(f, f.Abs, faultPart, id)
		return outcome.Failure(err)
	})
}
