package golang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

// A goJudge runs go test with the mutant as an overlay.
type goJudge struct {
	*mutate.Source
	mutate.Options
	depth mutate.Depth
	build *goBuild

	dependents []string      // the packages that a change to an export could break
	taken      time.Duration // by the slowest tests so far
	reach      goReach       // nil until a survey has shown it
}

// NewJudge returns a judge that runs go test.
func (Language) NewJudge(ctx context.Context, o *mutate.Source, opts mutate.Options, d mutate.Depth) (mutate.Judge, error) {
	build, err := newGoBuild(ctx, o, opts.Packages)
	if err != nil {
		return nil, err
	}
	dependents, err := build.dependents(ctx)
	return &goJudge{Source: o, Options: opts, depth: d, build: build, dependents: dependents}, err
}

// A goRun is one version of the file and what to do with it.
type goRun struct {
	source        string
	compile, test []string      // packages
	flags         []string      // of go test
	timeout       time.Duration // 0 for none
	drawn         bool          // the time-out grows with the time to compile
}

func (j *goJudge) Baseline(ctx context.Context) (*mutate.Trial, error) { return j.measure(ctx, j.Text) }

// measure runs every test against source, and notes how long that takes.
func (j *goJudge) measure(ctx context.Context, source string) (*mutate.Trial, error) {
	t, err := j.run(ctx, goRun{source: source, test: j.build.patterns, flags: []string{"-failfast=false"}, timeout: j.Timeout})
	if err == nil {
		j.taken = max(j.taken, t.Elapsed)
	}
	return t, err
}

func (j *goJudge) Survey(ctx context.Context, mutants []mutate.Mutant) error {
	log, err := os.CreateTemp("", "tri-reach-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(log.Name()) }()
	path, err := filepath.Abs(log.Name())
	if err = errors.Join(err, log.Close()); err != nil {
		return err
	}
	source, err := withProbes(j.Source, mutants, path)
	if err != nil {
		return err
	}
	t, err := j.measure(ctx, source)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	switch {
	case err != nil:
		return err
	case len(data) == 0 && t.Verdict == verdict.Pass:
		return fmt.Errorf("%s is not in the build of any test of %s, so a mutant of it would never run: see --pkg",
			j.Path, strings.Join(j.build.patterns, " "))
	case t.Verdict == verdict.Pass: // else the probes have upset a test, and show nothing
		j.reach = readProbes(string(data))
	}
	return nil
}

func (j *goJudge) Reaches(m *mutate.Mutant) bool { return j.reach == nil || len(j.reach[m.Anchor]) > 0 }

func (j *goJudge) Try(ctx context.Context, m *mutate.Mutant) (*mutate.Trial, error) {
	run := goRun{
		source: j.With(m), compile: j.build.owners, test: j.build.patterns,
		// The tests get no deadline: one that gave up just before it would seem to kill.
		flags:   []string{"-timeout=0", fmt.Sprint("-failfast=", j.depth == mutate.FirstFailure)},
		timeout: cmp.Or(j.Timeout, mutate.Allowance(j.taken)), drawn: j.Timeout == 0,
	}
	// If only test binaries run the statement, the other packages need no run, and
	// go test itself tells of a mutant that does not compile.
	if folders := j.reach[m.Anchor]; len(folders) > 0 && !slices.ContainsFunc(folders, func(dir string) bool { return dir == "" || !j.build.folders[dir] }) {
		run.compile, run.test = nil, folders
	}
	// Outside a statement it may change what the package exports, a constant for one.
	if m.Anchor == mutate.NoAnchor {
		run.compile = slices.Concat(j.build.owners, j.dependents)
	}
	t, err := j.run(ctx, run)
	if err != nil || !t.TimedOut || !run.drawn || j.depth == mutate.EveryFailure {
		return t, err
	}
	// A hung mutant does not fail a campaign, so a busy machine could hide a
	// survivor. The original shows how fast it is just now, for a second try.
	clean, err := j.run(ctx, goRun{source: j.Text, test: run.test})
	if err != nil {
		return nil, err
	}
	run.timeout = mutate.Allowance(max(j.taken, clean.Elapsed))
	return j.run(ctx, run)
}

func (j *goJudge) run(ctx context.Context, run goRun) (*mutate.Trial, error) {
	s, err := mutate.NewScratch(j.Source, run.source)
	if err != nil {
		return nil, err
	}
	defer s.Remove()
	env, err := j.build.overlay(s)
	if err != nil {
		return nil, err
	}
	// In a build that a test makes itself, a compiler's error would look like a kill.
	if len(run.compile) > 0 {
		start := time.Now()
		_, err := j.build.output(ctx, env, append([]string{"list", "-export"}, run.compile...)...)
		if refusal := goError(""); errors.As(err, &refusal) {
			return &mutate.Trial{Fate: mutate.Unviable, Cause: mutate.NoCompile, Output: j.compilerErrors(s, string(refusal))}, nil
		} else if err != nil {
			return nil, err
		}
		if run.drawn {
			run.timeout += 5 * time.Since(start)
		}
	}
	return j.test(ctx, s, env, run)
}

func (j *goJudge) test(ctx context.Context, s *mutate.Scratch, env []string, run goRun) (*mutate.Trial, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w := newGoWatch(run.timeout, cancel)
	// A cached result knows nothing of an overlay that only a test's own build reads.
	spec := j.build.command(env, slices.Concat([]string{"test", "-json", "-count=1", "-vet=off"}, run.flags, run.test)...)
	spec.Stdout, spec.MemoryCeiling = w, j.MemoryCeiling
	t, err := mutate.RunTests(ctx, spec, report.GoTestJSON)
	w.stop()
	if err != nil {
		return nil, err
	}
	switch t.Elapsed = w.longest; {
	case t.Fate == mutate.Unviable:
		t.Cause, t.Output = mutate.NoCompile, j.compilerErrors(s, t.Output)
	case t.Fate != "" || t.Verdict != verdict.Fail || len(t.Killers()) > 0:
	case !w.started:
		return nil, fmt.Errorf("go test did not run: %s", strings.TrimSpace(t.Output))
	default: // as when an init function panics
		for _, name := range w.failed {
			t.Tests = append(t.Tests, mutate.Test{Name: name, Parent: true})
		}
	}
	return t, nil
}

// compilerErrors returns the errors in a build's output, with the original's name
// in place of the copy's, which the go command may have made relative.
func (j *goJudge) compilerErrors(s *mutate.Scratch, output string) string {
	copied := filepath.Join(filepath.Base(s.Dir), "copy", filepath.Base(s.Copy))
	output = regexp.MustCompile(`(?m)^.*`+regexp.QuoteMeta(copied)).ReplaceAllLiteralString(output, j.Path)
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(output)), func(line string) bool {
		return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "FAIL\t")
	}), "")
}
