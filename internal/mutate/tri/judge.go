package tri

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/internal/render"
	"github.com/trigate/trigate/internal/runner"
	embedded "github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A triJudge runs .tri tests in this process, one case after another.
type triJudge struct {
	*mutate.Source
	mutate.Options
	depth  mutate.Depth
	suites []engine.Config
	paths  []string // by which the runtime may know the file

	pace pace
	ran  map[int]bool // of each line that coverage knows, whether a test runs it
}

// A pace has the time that each case has taken, by its test's path.
type pace map[string]time.Duration

// NewJudge returns a judge that runs the tests in this process.
func (Language) NewJudge(_ context.Context, o *mutate.Source, opts mutate.Options, d mutate.Depth) (mutate.Judge, error) {
	suites, err := triSuites(o, opts.Packages)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(o.Abs)
	return &triJudge{Source: o, Options: opts, depth: d, suites: suites, paths: []string{o.Abs, resolved}}, err
}

func (j *triJudge) Baseline(ctx context.Context) (*mutate.Trial, error) {
	run := triRun{source: j.Text, depth: mutate.EveryFailure, cover: embedded.NewCoverage()}
	t, err := j.run(ctx, &run)
	j.pace, j.ran = run.taken, map[int]bool{}
	for _, file := range run.cover.Files() {
		// A link may have led the tests to the file by another path.
		if info, err := os.Stat(file.Path); err != nil || !os.SameFile(info, j.Info) {
			continue
		}
		j.paths = append(j.paths, file.Path)
		for _, line := range file.Lines {
			j.ran[line.Line] = j.ran[line.Line] || line.Hit
		}
	}
	return t, err
}

// Survey sees whether any test minds a file that does not parse.
func (j *triJudge) Survey(ctx context.Context, _ []mutate.Mutant) error {
	t, err := j.run(ctx, &triRun{source: j.Text + "\n)\n"})
	if err == nil && t.Verdict == verdict.Pass {
		return fmt.Errorf("no test loads %s, so a mutant of it would never run", j.Path)
	}
	return err
}

func (j *triJudge) Reaches(m *mutate.Mutant) bool {
	ran, known := j.ran[j.LineAt(m.Anchor)]
	return ran || !known
}

func (j *triJudge) Try(ctx context.Context, m *mutate.Mutant) (*mutate.Trial, error) {
	t, err := j.run(ctx, &triRun{source: j.With(m), depth: j.depth, pace: j.pace})
	// The time-outs are short, so one counts only if it happens again, after the
	// original has shown how fast this machine is just now.
	if err == nil && t.TimedOut && j.Timeout == 0 {
		clean := triRun{source: j.Text}
		if _, err := j.run(ctx, &clean); err != nil {
			return nil, err
		}
		return j.run(ctx, &triRun{source: j.With(m), depth: j.depth, pace: clean.taken})
	}
	if err != nil || t.Verdict != verdict.Pass || m.Anchor == mutate.NoAnchor {
		return t, err
	}
	// Coverage knows only lines, and only of modules. A hold in front of the
	// survivor's statement shows whether any test comes by.
	probe, err := j.run(ctx, &triRun{source: j.Text[:m.Anchor] + `hold("reached"); ` + j.Text[m.Anchor:], anyTrouble: true})
	if err == nil && probe.Verdict == verdict.Pass {
		t.Fate = mutate.Unreached
	}
	return t, err
}

// allowance returns how long a case may take, if it has taken so long before.
func (j *triJudge) allowance(taken time.Duration) time.Duration {
	if j.depth == mutate.EveryFailure {
		return time.Second + 10*taken
	}
	return 50*time.Millisecond + 10*taken
}

// A triRun is one version of the file and how its tests go.
type triRun struct {
	source     string
	depth      mutate.Depth
	anyTrouble bool // a hold ends the run too
	pace       pace // bounds each case; nil for no bounds
	cover      *embedded.Coverage

	mutate.Trial
	taken pace
	stop  context.CancelCauseFunc
}

// errDecided ends a run whose other cases would add nothing.
var errDecided = errors.New("the mutant's fate is known")

func (j *triJudge) run(outer context.Context, r *triRun) (*mutate.Trial, error) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	if j.Timeout > 0 {
		defer time.AfterFunc(j.Timeout, func() { stop(mutate.TimeoutError(j.Timeout)) }).Stop()
	}
	r.Verdict, r.taken, r.stop = verdict.Pass, pace{}, stop
	runtime := &embedded.Runtime{ModulePath: j.ModulePath, Overlay: map[string][]byte{}, Cover: r.cover}
	for _, path := range j.paths {
		runtime.Overlay[path] = []byte(r.source)
	}
	for _, cfg := range j.suites {
		cfg.Parallel = 1
		cfg.Format, cfg.Run = beside.Format{}, runner.Options{Runtime: runtime, MemoryCeiling: j.MemoryCeiling}
		_, err := engine.Run(ctx, cfg, func(id outcome.ID, judge func() outcome.Outcome) {
			if ctx.Err() == nil {
				j.runCase(r, mutate.Test{Package: filepath.ToSlash(cfg.Dir), Name: testname.Spell(id.String())}, judge)
			}
		})
		switch cause := context.Cause(ctx); {
		case outer.Err() != nil:
			return nil, context.Cause(outer)
		case errors.As(cause, new(mutate.TimeoutError)):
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

func (j *triJudge) runCase(r *triRun, t mutate.Test, judge func() outcome.Outcome) {
	if r.pace != nil && j.Timeout == 0 {
		limit := j.allowance(r.pace[t.Path()])
		defer time.AfterFunc(limit, func() { r.stop(fmt.Errorf("in %s, %w", t.Name, mutate.TimeoutError(limit))) }).Stop()
	}
	out := judge()
	r.taken[t.Path()] = out.Elapsed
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
func (r *triRun) add(t mutate.Test, blocks []outcome.Block) {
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
