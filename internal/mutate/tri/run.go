package tri

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	embedded "github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// A suiteKey tells suites apart.
type suiteKey struct{ dir, file string }

func keyOf(suite engine.Config) suiteKey { return suiteKey{suite.Dir, suite.File} }

// A pace has the steps that each case has taken, by its test's path. Unlike its time,
// they do not depend on how busy the machine is.
type pace map[string]int64

// A stepsError ends a case that took more steps than it.
type stepsError int64

func (e stepsError) Error() string {
	return fmt.Sprintf("the tests did not end within %d million steps", int64(e)/million)
}

const million = 1_000_000

// A stepCounter counts the steps of the case that is running.
type stepCounter struct {
	taken    atomic.Int64
	most     int64
	overstep func() // nil if there is no bound
}

func (c *stepCounter) add(steps int) {
	if c.taken.Add(int64(steps)) > c.most && c.overstep != nil {
		c.overstep()
	}
}

// A run is one version of the code and how its tests go.
type run struct {
	suites     []engine.Config
	file       *file // if set, it has this text
	text       string
	depth      mutate.Depth
	anyTrouble bool // a hold ends the run too
	pace       pace // bounds each case; nil for no bounds
	cover      *embedded.Coverage

	mutate.Trial
	taken     pace
	steps     *stepCounter
	caseFiles map[suiteKey][]string // of each case that ran, its path from its suite
	stop      context.CancelCauseFunc
}

// errDecided ends a run whose other cases would add nothing.
var errDecided = errors.New("the mutant's fate is known")

func (j *judge) run(outer context.Context, r *run) (*mutate.Trial, error) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	if j.Timeout > 0 {
		defer time.AfterFunc(j.Timeout, func() { stop(mutate.TimeoutError(j.Timeout)) }).Stop()
	}
	r.Verdict, r.taken, r.steps, r.stop = verdict.Pass, pace{}, new(stepCounter), stop
	r.caseFiles = map[suiteKey][]string{}
	runtime := &embedded.Runtime{ModulePath: j.ModulePath, Overlay: map[string][]byte{}, Cover: r.cover}
	runtime.Worked = r.steps.add
	if r.file != nil {
		for _, path := range r.file.paths {
			runtime.Overlay[path] = []byte(r.text)
		}
	}
	for _, cfg := range r.suites {
		cfg.Parallel = 1
		cfg.Ignore = []string{"**/*" + beside.Ext} // an orphan may be another suite's, and says nothing of a mutant
		cfg.Format, cfg.Run = beside.Format{}, runner.Options{Runtime: runtime, Tapes: new(tapecase.Suite), MemoryCeiling: j.MemoryCeiling}
		_, err := engine.Run(ctx, cfg, func(id outcome.ID, judge func() outcome.Outcome) {
			if ctx.Err() == nil {
				r.caseFiles[keyOf(cfg)] = append(r.caseFiles[keyOf(cfg)], id.Path)
				j.runCase(r, mutate.Test{Package: filepath.ToSlash(cfg.Dir), Name: testname.Spell(id.String())}, judge)
			}
		})
		switch cause := context.Cause(ctx); {
		case outer.Err() != nil:
			return nil, context.Cause(outer)
		case errors.As(cause, new(mutate.TimeoutError)), errors.As(cause, new(stepsError)):
			return mutate.HungTrial(cause), nil
		case cause != nil:
			return &r.Trial, nil
		case err != nil:
			return nil, err
		}
	}
	if len(r.Tests) == 0 {
		r.Verdict, r.Cause = verdict.Fail, "no test ran"
	}
	return &r.Trial, nil
}

func (j *judge) runCase(r *run, t mutate.Test, judge func() outcome.Outcome) {
	r.steps.taken.Store(0)
	if r.pace != nil && j.Timeout == 0 {
		most := j.allowance(r.pace[t.Path()])
		r.steps.most, r.steps.overstep = most, func() { r.stop(fmt.Errorf("in %s, %w", t.Name, stepsError(most))) }
	}
	out := judge()
	r.taken[t.Path()] = r.steps.taken.Load()
	if out.Skip != nil {
		return // it is no evidence
	}
	t.Verdict = out.Verdict
	r.add(t, out.Blocks)
	if out.Verdict < r.Verdict {
		r.Verdict, r.Cause, r.Output = out.Verdict, out.Verdict.String()+": "+t.Name, render.Outcome(&out)+messages(out.Blocks)
	}
	switch {
	case out.Verdict == verdict.Pass:
		return
	case out.TimedOut:
		r.Fate, r.Cause, r.Output = mutate.Hung, "in "+t.Name+":", render.Outcome(&out)
	// To a transcript case a refusal is only another output, which would seem to kill.
	case out.Blocked, out.CompileErrors != "":
		r.Fate, r.Cause, r.Output = mutate.Unviable, mutate.NoCompile, cmp.Or(out.CompileErrors, render.Outcome(&out))
	case r.depth == mutate.EveryFailure, out.Verdict == verdict.Hold && !r.anyTrouble:
		return
	}
	r.stop(errDecided)
}

// add notes a case or a block, unless its blocks account for its verdict.
func (r *run) add(t mutate.Test, blocks []outcome.Block) {
	for _, b := range blocks {
		r.add(mutate.Test{Package: t.Package, Name: t.Name + "/" + testname.Spell(b.Name), Verdict: b.Verdict}, b.Blocks)
	}
	t.Parent = len(blocks) > 0
	if slices.ContainsFunc(blocks, func(b outcome.Block) bool { return b.Verdict <= t.Verdict }) {
		return
	}
	r.Tests = append(r.Tests, t)
	if t.Verdict == verdict.Pass {
		r.Passed++
	}
}

// messages returns the first failure line of blocks, or "".
func messages(blocks []outcome.Block) (first string) {
	for _, b := range blocks {
		if len(b.Messages) > 0 {
			return b.Messages[0]
		}
		first = cmp.Or(first, messages(b.Blocks))
	}
	return first
}

// allowance returns how many steps a case may take, if it has taken so many before.
func (j *judge) allowance(taken int64) int64 {
	if j.depth == mutate.EveryFailure {
		return 100*million + 10*taken
	}
	return 20*million + 10*taken
}
