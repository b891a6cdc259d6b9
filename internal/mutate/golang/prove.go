package golang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/revert"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/tool"
)

// ChangedSuites is the revert.Finder of Go. A suite is the tests of one package.
func ChangedSuites(ctx context.Context, c *revert.Change, opts mutate.Options, visit func(*revert.Suite) error) error {
	inputs := map[string][]*revert.File{} // by each directory whose tests may have changed
	for _, f := range c.With(revert.Test) {
		if dir := filepath.Dir(f.Old.Path); isTestSource(f) {
			inputs[dir] = slices.Clip(inputs[dir]) // it needs an entry, even without inputs
			continue
		}
		for _, dir := range c.Readers(f) {
			inputs[dir] = append(inputs[dir], f)
		}
	}
	var roots []string
	for dir := range inputs {
		if root := disk.Above(dir, "go.mod"); root != "" {
			roots = append(roots, root)
		}
	}
	for _, root := range distinct(roots) {
		if err := visitModule(ctx, c, opts, root, inputs, visit); err != nil {
			return err
		}
	}
	return nil
}

func isTestSource(f *revert.File) bool {
	return strings.HasSuffix(f.Name, "_test.go") && !strings.Contains("/"+f.Name, "/testdata/")
}

func visitModule(ctx context.Context, c *revert.Change, opts mutate.Options, root string,
	inputs map[string][]*revert.File, visit func(*revert.Suite) error,
) (err error) {
	m := &module{patterns: []string{"./..."}}
	m.goCommand, err = newGoCommand(ctx, root)
	if err == nil {
		err = m.listPackages(ctx, []string{root}, false)
	}
	if err != nil {
		return err
	}
	m.tested = slices.DeleteFunc(m.tested, func(p goPackage) bool {
		_, mayHaveChanged := inputs[p.Dir]
		return !mayHaveChanged || disk.Above(p.Dir, "go.mod") != root
	})
	j := newJudge(m, opts, mutate.EveryFailure)
	defer j.Close()
	var w *worker
	var spy *witness
	for _, p := range j.packages {
		s := &provingSuite{change: c.For(p.Dir), pkg: p, refusedNow: map[string]bool{}}
		candidates := s.candidates(inputs[p.Dir])
		if len(candidates) == 0 {
			continue
		}
		if w == nil {
			w, err = j.onlyWorker(ctx, c)
		}
		if err == nil && spy == nil {
			spy, err = w.newWitness(ctx)
		}
		if err != nil {
			return err
		}
		s.worker, s.witness = w, spy
		if err := visit(&revert.Suite{Name: p.ImportPath, Candidates: candidates, Run: s.run}); err != nil {
			return err
		}
	}
	return nil
}

// onlyWorker makes the one copy in which every version runs, so that they share what is compiled.
func (j *judge) onlyWorker(ctx context.Context, c *revert.Change) (*worker, error) {
	cfg, err := j.treeConfig(ctx)
	if err != nil {
		return nil, err
	}
	cfg.Paths = append(cfg.Paths, c.Paths()...)
	j.tree, err = treecopy.New(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return j.acquire(ctx)
}

// A provingSuite runs one package's tests in each version.
type provingSuite struct {
	change   *revert.Change
	pkg      *testPackage
	worker   *worker
	versions [revert.Before + 1]*provingBuild
	taken    time.Duration // by all its runs with the change

	witness    *witness
	refusedNow map[string]bool // the errors of its tests' own builds with the change, which they may well expect
}

// A provingBuild is one version of a package's tests, as far as it compiles.
type provingBuild struct {
	*build
	dropped map[string]string // why, by the name of each declaration
	refusal string            // set if nothing compiles
}

// testFiles returns the package's, as they are in a version.
func (s *provingSuite) testFiles(v revert.Version) testFiles {
	files := testFiles{}
	for _, name := range slices.Concat(s.pkg.TestGoFiles, s.pkg.XTestGoFiles) {
		text, _ := os.ReadFile(filepath.Join(s.pkg.Dir, name)) // the compiler will say what is wrong
		files[filepath.Join(s.pkg.Dir, name)] = string(text)
	}
	for _, f := range s.change.Put(v) {
		_, isBuilt := files[f.Path]
		_, statErr := os.Stat(f.Path)
		isGone := statErr != nil && filepath.Dir(f.Path) == s.pkg.Dir && strings.HasSuffix(f.Path, "_test.go")
		if f.Absent {
			delete(files, f.Path)
		} else if isBuilt || isGone {
			files[f.Path] = string(f.Content)
		}
	}
	return files
}

// candidates returns the tests that are edited, or all if one of their inputs has changed.
func (s *provingSuite) candidates(inputs []*revert.File) []revert.Candidate {
	tests, setUpDiffers := s.testFiles(revert.Now).candidates(s.testFiles(revert.Before), inputs)
	if setUpDiffers || len(inputs) > 0 {
		return tests
	}
	return slices.DeleteFunc(tests, func(t revert.Candidate) bool { return !t.Edited })
}

func (s *provingSuite) build(ctx context.Context, v revert.Version) (*provingBuild, error) {
	if s.versions[v] != nil {
		return s.versions[v], nil
	}
	inner, err := s.worker.newBuild(fmt.Sprint("version", v), nil)
	if err != nil {
		return nil, err
	}
	b := &provingBuild{build: inner, dropped: map[string]string{}}
	s.versions[v], b.files = b, s.change.Put(v)
	for files := s.testFiles(v); ; {
		if len(files) == 0 { // the go command would succeed, and make no binary
			b.refusal = "the package has no tests"
			return b, nil
		}
		err := b.restore()
		if err == nil {
			err = b.compile(ctx, []*testPackage{s.pkg})
		}
		var refusal *tool.StatusError
		if !errors.As(err, &refusal) {
			return b, err
		}
		output := strings.TrimSpace(buildNoise.ReplaceAllString(refusal.Stderr, ""))
		if v == revert.Now {
			return nil, fmt.Errorf("the tests of %s do not compile:\n%s", s.pkg.ImportPath, output)
		}
		if before := maps.Clone(files); !files.dropRefused(output, b.dropped) || maps.Equal(before, files) {
			b.refusal = output
			return b, nil
		}
		b.files = s.change.Put(v)
		for path, text := range files {
			b.files = append(b.files, treecopy.File{Path: path, Mode: 0o644, Content: []byte(text)})
		}
	}
}

// run is a revert.Suite's Run.
func (s *provingSuite) run(ctx context.Context, v revert.Version, names []string, patient bool) (revert.Trials, error) {
	b, err := s.build(ctx, v)
	if err != nil {
		return nil, err
	}
	trials := revert.Trials{}
	var tests []*test
	for _, name := range names {
		if why := cmp.Or(b.dropped[name], b.refusal); why != "" {
			trials[name] = &mutate.Trial{Fate: mutate.Unviable, Cause: mutate.NoCompile, Output: why}
		} else {
			tests = append(tests, &test{pkg: s.pkg, name: name})
		}
	}
	limit := mutate.Allowance(s.taken)
	switch {
	case v == revert.Now:
		limit = 0
	case patient:
		limit = mutate.Patience(s.taken)
	}
	bounds := limits{wall: cmp.Or(s.worker.judge.Timeout, limit)}
	queue := slices.Collect(slices.Chunk(tests, mostInBatch))
	for ; len(queue) > 0; queue = queue[1:] {
		r := run{build: b.build, batch: batch{s.pkg, queue[0]}, limits: bounds}
		res, refusals, err := s.witness.watch(ctx, s.worker, r)
		if err != nil {
			return nil, err
		}
		if v == revert.Now && !patient {
			s.taken += res.wall
		}
		refusals = s.newRefusals(v, refusals)
		switch {
		case len(refusals) == 0 || res.plainlyPassed():
			queue = append(queue, res.shareOut(r.tests, trials)...)
		case len(r.tests) > 1: // any of them may have made that build
			queue = slices.AppendSeq(queue, slices.Chunk(r.tests, 1))
		default:
			output := strings.Join(refusals[:min(len(refusals), mostLines)], "\n")
			trials[r.tests[0].name] = &mutate.Trial{Fate: mutate.Unviable, Cause: brokenProgram, Output: output}
		}
	}
	for _, t := range trials {
		if v == revert.Now && len(t.Killers()) > 0 {
			t.Confined()
		}
	}
	return trials, nil
}

// newRefusals returns those errors of the tests' own builds that come of taking the change back.
func (s *provingSuite) newRefusals(v revert.Version, refusals []string) []string {
	if v == revert.Reverted {
		return slices.DeleteFunc(distinct(refusals), func(line string) bool { return s.refusedNow[line] })
	}
	for _, line := range refusals {
		s.refusedNow[line] = s.refusedNow[line] || v == revert.Now
	}
	return nil
}

// shareOut adds a trial for each of the tests that r has decided. A crash or a hang may
// have kept it from deciding others, which it returns as the batches to run again.
func (r *result) shareOut(tests []*test, trials revert.Trials) (again [][]*test) {
	r.failed, r.hung = r.failed || r.hung != nil, nil
	started, ended, printed := map[string]bool{}, map[string]bool{}, map[string][]string{}
	for _, e := range r.events() {
		started[e.Test] = started[e.Test] || e.Action == "run"
		ended[e.Test] = ended[e.Test] || slices.Contains([]string{"pass", "fail", "skip"}, e.Action)
		if top := (mutate.Test{Name: e.Test}).Top(); e.Output != "" {
			printed[top] = append(printed[top], e.Output)
		}
	}
	whole := trialOf(r)
	anyStarted := slices.ContainsFunc(tests, func(t *test) bool { return started[t.name] })
	var waiting []*test
	for _, t := range tests {
		own := slices.DeleteFunc(slices.Clone(whole.Tests), func(each mutate.Test) bool { return each.Top() != t.name })
		lines := printed[t.name]
		switch {
		case strings.Contains(strings.Join(lines, ""), noProgram):
			trials[t.name] = &mutate.Trial{Fate: mutate.Unviable, Cause: brokenProgram}
		case ended[t.name], !r.failed, started[t.name] && len(tests) == 1:
			trials[t.name] = &mutate.Trial{Tests: own, Output: strings.Join(lines[max(0, len(lines)-mostLines):], "")}
		case started[t.name]:
			again = append(again, []*test{t})
		case anyStarted:
			waiting = append(waiting, t)
		default:
			trials[t.name] = &mutate.Trial{Fate: mutate.Unviable, Cause: "the tests do not start", Output: whole.Output}
		}
	}
	if len(waiting) > 0 {
		again = append(again, waiting)
	}
	return again
}

// mostLines is how much of the end of a test's output is kept.
const mostLines = 10

const brokenProgram = "the program that it builds does not compile"

// noProgram is how a suite says that gatetest.Build has failed.
const noProgram = "no case ran: building "
