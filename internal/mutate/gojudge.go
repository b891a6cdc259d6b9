package mutate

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

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

// A goJudge runs go test with the mutant as an overlay.
type goJudge struct {
	*original
	Options
	depth depth
	build *goBuild

	dependents []string      // the packages that a change to an export could break
	taken      time.Duration // by the slowest tests so far
	reach      goReach       // nil until a survey has shown it
}

func newGoJudge(ctx context.Context, o *original, opts Options, d depth) (*goJudge, error) {
	build, err := newGoBuild(ctx, o, opts.Packages)
	if err != nil {
		return nil, err
	}
	dependents, err := build.dependents(ctx)
	return &goJudge{original: o, Options: opts, depth: d, build: build, dependents: dependents}, err
}

// A goRun is one version of the file and what to do with it.
type goRun struct {
	source        string
	compile, test []string      // packages
	flags         []string      // of go test
	timeout       time.Duration // 0 for none
	drawn         bool          // the time-out grows with the time to compile
}

func (j *goJudge) baseline(ctx context.Context) (*trial, error) { return j.measure(ctx, j.source) }

// measure runs every test against source, and notes how long that takes.
func (j *goJudge) measure(ctx context.Context, source string) (*trial, error) {
	t, err := j.run(ctx, goRun{source: source, test: j.build.patterns, flags: []string{"-failfast=false"}, timeout: j.Timeout})
	if err == nil {
		j.taken = max(j.taken, t.elapsed)
	}
	return t, err
}

func (j *goJudge) survey(ctx context.Context, mutants []Mutant) error {
	log, err := os.CreateTemp("", "tri-reach-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(log.Name()) }()
	path, err := filepath.Abs(log.Name())
	if err = errors.Join(err, log.Close()); err != nil {
		return err
	}
	source, err := withProbes(j.original, mutants, path)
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
	case len(data) == 0 && t.verdict == verdict.Pass:
		return fmt.Errorf("%s is not in the build of any test of %s, so a mutant of it would never run: see --pkg",
			j.path, strings.Join(j.build.patterns, " "))
	case t.verdict == verdict.Pass: // else the probes have upset a test, and show nothing
		j.reach = readProbes(string(data))
	}
	return nil
}

func (j *goJudge) reaches(m *Mutant) bool { return j.reach == nil || len(j.reach[m.anchor]) > 0 }

func (j *goJudge) try(ctx context.Context, m *Mutant) (*trial, error) {
	run := goRun{
		source: j.with(m), compile: j.build.owners, test: j.build.patterns,
		// The tests get no deadline: one that gave up just before it would seem to kill.
		flags:   []string{"-timeout=0", fmt.Sprint("-failfast=", j.depth == firstFailure)},
		timeout: cmp.Or(j.Timeout, allowance(j.taken)), drawn: j.Timeout == 0,
	}
	// If only test binaries run the statement, the other packages need no run, and
	// go test itself tells of a mutant that does not compile.
	if folders := j.reach[m.anchor]; len(folders) > 0 && !slices.ContainsFunc(folders, func(dir string) bool { return dir == "" || !j.build.folders[dir] }) {
		run.compile, run.test = nil, folders
	}
	// Outside a statement it may change what the package exports, a constant for one.
	if m.anchor == noAnchor {
		run.compile = slices.Concat(j.build.owners, j.dependents)
	}
	t, err := j.run(ctx, run)
	if err != nil || !t.timedOut || !run.drawn || j.depth == everyFailure {
		return t, err
	}
	// A hung mutant does not fail a campaign, so a busy machine could hide a
	// survivor. The original shows how fast it is just now, for a second try.
	clean, err := j.run(ctx, goRun{source: j.source, test: run.test})
	if err != nil {
		return nil, err
	}
	run.timeout = allowance(max(j.taken, clean.elapsed))
	return j.run(ctx, run)
}

func (j *goJudge) run(ctx context.Context, run goRun) (*trial, error) {
	s, err := newScratch(j.original, run.source)
	if err != nil {
		return nil, err
	}
	defer s.remove()
	env, err := j.build.overlay(s)
	if err != nil {
		return nil, err
	}
	// In a build that a test makes itself, a compiler's error would look like a kill.
	if len(run.compile) > 0 {
		start := time.Now()
		_, err := j.build.output(ctx, env, append([]string{"list", "-export"}, run.compile...)...)
		if refusal := goError(""); errors.As(err, &refusal) {
			return &trial{fate: Unviable, cause: noCompile, output: j.compilerErrors(s, string(refusal))}, nil
		} else if err != nil {
			return nil, err
		}
		if run.drawn {
			run.timeout += 5 * time.Since(start)
		}
	}
	return j.test(ctx, s, env, run)
}

func (j *goJudge) test(ctx context.Context, s *scratch, env []string, run goRun) (*trial, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w := newGoWatch(run.timeout, cancel)
	// A cached result knows nothing of an overlay that only a test's own build reads.
	spec := j.build.command(env, slices.Concat([]string{"test", "-json", "-count=1", "-vet=off"}, run.flags, run.test)...)
	spec.Stdout, spec.MemoryCeiling = w, j.MemoryCeiling
	t, err := runTests(ctx, spec, report.GoTestJSON)
	w.stop()
	if err != nil {
		return nil, err
	}
	switch t.elapsed = w.longest; {
	case t.fate == Unviable:
		t.cause, t.output = noCompile, j.compilerErrors(s, t.output)
	case t.fate != "" || t.verdict != verdict.Fail || len(t.killers()) > 0:
	case !w.started:
		return nil, fmt.Errorf("go test did not run: %s", strings.TrimSpace(t.output))
	default: // as when an init function panics
		for _, name := range w.failed {
			t.tests = append(t.tests, test{name: name, parent: true})
		}
	}
	return t, nil
}

// compilerErrors returns the errors in a build's output, with the original's name
// in place of the copy's, which the go command may have made relative.
func (j *goJudge) compilerErrors(s *scratch, output string) string {
	copied := filepath.Join(filepath.Base(s.dir), "copy", filepath.Base(s.copy))
	output = regexp.MustCompile(`(?m)^.*`+regexp.QuoteMeta(copied)).ReplaceAllLiteralString(output, j.path)
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(output)), func(line string) bool {
		return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "FAIL\t")
	}), "")
}
