package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/suite"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A triJudge runs .tri tests in this process, one case after another.
type triJudge struct {
	*original
	Options
	depth  depth
	suites []suite.Config
	paths  []string // by which the runtime may know the file

	pace pace
	ran  map[int]bool // of each line that coverage knows, whether a test runs it
}

// A pace has the time that each case has taken, by its test's path.
type pace map[string]time.Duration

func newTriJudge(o *original, opts Options, d depth) (*triJudge, error) {
	suites, err := triSuites(o, opts.Packages)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(o.abs)
	return &triJudge{original: o, Options: opts, depth: d, suites: suites, paths: []string{o.abs, resolved}}, err
}

func (j *triJudge) baseline(ctx context.Context) (*trial, error) {
	run := triRun{source: j.source, depth: everyFailure, cover: runner.NewCoverage()}
	t, err := j.run(ctx, &run)
	j.pace, j.ran = run.taken, map[int]bool{}
	for _, file := range run.cover.Files() {
		// A link may have led the tests to the file by another path.
		if info, err := os.Stat(file.Path); err != nil || !os.SameFile(info, j.info) {
			continue
		}
		j.paths = append(j.paths, file.Path)
		for _, line := range file.Lines {
			j.ran[line.Line] = j.ran[line.Line] || line.Hit
		}
	}
	return t, err
}

// survey sees whether any test minds a file that does not parse.
func (j *triJudge) survey(ctx context.Context, _ []Mutant) error {
	t, err := j.run(ctx, &triRun{source: j.source + "\n)\n"})
	if err == nil && t.verdict == verdict.Pass {
		return fmt.Errorf("no test loads %s, so a mutant of it would never run", j.path)
	}
	return err
}

func (j *triJudge) reaches(m *Mutant) bool {
	ran, known := j.ran[j.lineAt(m.anchor)]
	return ran || !known
}

func (j *triJudge) try(ctx context.Context, m *Mutant) (*trial, error) {
	t, err := j.run(ctx, &triRun{source: j.with(m), depth: j.depth, pace: j.pace})
	// The time-outs are short, so one counts only if it happens again, after the
	// original has shown how fast this machine is just now.
	if err == nil && t.timedOut && j.Timeout == 0 {
		clean := triRun{source: j.source}
		if _, err := j.run(ctx, &clean); err != nil {
			return nil, err
		}
		return j.run(ctx, &triRun{source: j.with(m), depth: j.depth, pace: clean.taken})
	}
	if err != nil || t.verdict != verdict.Pass || m.anchor == noAnchor {
		return t, err
	}
	// Coverage knows only lines, and only of modules. A hold in front of the
	// survivor's statement shows whether any test comes by.
	probe, err := j.run(ctx, &triRun{source: j.source[:m.anchor] + `hold("reached"); ` + j.source[m.anchor:], anyTrouble: true})
	if err == nil && probe.verdict == verdict.Pass {
		t.fate = Unreached
	}
	return t, err
}

// allowance returns how long a case may take, if it has taken so long before.
func (j *triJudge) allowance(taken time.Duration) time.Duration {
	if j.depth == everyFailure {
		return time.Second + 10*taken
	}
	return 50*time.Millisecond + 10*taken
}

// A triRun is one version of the file and how its tests go.
type triRun struct {
	source     string
	depth      depth
	anyTrouble bool // a hold ends the run too
	pace       pace // bounds each case; nil for no bounds
	cover      *runner.Coverage

	trial
	taken  pace
	stderr report.Tail // of the case that ran last
	stop   context.CancelCauseFunc
}

// refusalsEnd follows the refusals of a program that does not compile. Users'
// transcripts hold it, so it does not change.
const refusalsEnd = "\ntricli: falseStart: compile\n"

// errDecided ends a run whose other cases would add nothing.
var errDecided = errors.New("the mutant's fate is known")

func (j *triJudge) run(outer context.Context, r *triRun) (*trial, error) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	if j.Timeout > 0 {
		defer time.AfterFunc(j.Timeout, func() { stop(timeoutError(j.Timeout)) }).Stop()
	}
	r.verdict, r.taken, r.stop = verdict.Pass, pace{}, stop
	tri := &runner.Tri{ModulePath: j.ModulePath, Overlay: map[string][]byte{}, Cover: r.cover}
	for _, path := range j.paths {
		tri.Overlay[path] = []byte(r.source)
	}
	for _, cfg := range j.suites {
		cfg.Parallel = 1
		cfg.Run = runner.Options{Runtime: tri, MemoryCeiling: j.MemoryCeiling, Setup: func(call *runner.Call) error {
			call.Stderr = io.MultiWriter(call.Stderr, &r.stderr)
			return nil
		}}
		_, err := suite.Run(ctx, cfg, func(id suite.ID, judge func() suite.Outcome) {
			if ctx.Err() == nil {
				j.runCase(r, test{pkg: filepath.ToSlash(cfg.Dir), name: testname.Spell(id.String())}, judge)
			}
		})
		switch cause := context.Cause(ctx); {
		case outer.Err() != nil:
			return nil, context.Cause(outer)
		case errors.As(cause, new(timeoutError)):
			return hung(cause), nil
		case cause != nil:
			return &r.trial, nil
		case err != nil:
			return nil, err
		}
	}
	if len(r.tests) == 0 {
		r.verdict, r.cause = verdict.Fail, "no test ran"
	}
	return &r.trial, nil
}

func (j *triJudge) runCase(r *triRun, t test, judge func() suite.Outcome) {
	if r.pace != nil && j.Timeout == 0 {
		limit := j.allowance(r.pace[t.path()])
		defer time.AfterFunc(limit, func() { r.stop(fmt.Errorf("in %s, %w", t.name, timeoutError(limit))) }).Stop()
	}
	r.stderr = report.Tail{}
	out := judge()
	r.taken[t.path()] = out.Elapsed
	t.verdict = out.Verdict
	r.add(t, out.Blocks)
	if out.Verdict < r.verdict {
		r.verdict, r.cause, r.output = out.Verdict, out.Verdict.String()+": "+t.name, out.Report+messages(out.Blocks)
	}
	switch {
	case out.Verdict == verdict.Pass:
		return
	case out.TimedOut:
		r.fate, r.cause, r.output = Hung, "in "+t.name+":", out.Report
	// To a transcript case a refusal is only another output, which would seem to kill.
	case out.Blocked, strings.Contains(r.stderr.String(), refusalsEnd):
		r.fate, r.cause = Unviable, noCompile
		r.output, _, _ = strings.Cut(r.stderr.String(), refusalsEnd)
	case r.depth == everyFailure, out.Verdict == verdict.Hold && !r.anyTrouble:
		return
	}
	r.stop(errDecided)
}

// add notes a case or a block, unless its blocks account for its verdict.
func (r *triRun) add(t test, blocks []runner.Block) {
	for _, b := range blocks {
		r.add(test{pkg: t.pkg, name: t.name + "/" + testname.Spell(b.Name), verdict: b.Verdict}, b.Blocks)
	}
	t.parent = len(blocks) > 0
	if slices.ContainsFunc(blocks, func(b runner.Block) bool { return b.Verdict <= t.verdict }) {
		return
	}
	r.tests = append(r.tests, t)
	if t.verdict == verdict.Pass {
		r.passed++
	}
}

// messages returns the first failure line of blocks, or "".
func messages(blocks []runner.Block) (first string) {
	for _, b := range blocks {
		if len(b.Messages) > 0 {
			return b.Messages[0]
		}
		first = cmp.Or(first, messages(b.Blocks))
	}
	return first
}
