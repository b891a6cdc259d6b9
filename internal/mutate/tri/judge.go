package tri

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/verdict"
	embedded "github.com/trigate/trigate/internal/runtime/tri"
)

// A judge runs .tri tests in this process, one case after another. They need no copy
// of the tree, since the language cannot write a file.
type judge struct {
	mutate.Options
	depth  mutate.Depth
	files  map[*mutate.Source]*file
	suites []engine.Config // of all the files, each once
	pace   pace

	lastKiller sync.Map // by function, the *caseFile that has killed its latest mutant
}

// A file is one that is mutated.
type file struct {
	*mutate.Source
	suites []engine.Config
	paths  []string // by which the runtime may know it

	// The case files that run each line as a module's, and those that are the file
	// itself, which coverage does not see.
	reach map[int][]*caseFile
	own   []*caseFile
}

// A caseFile is a suite that is narrowed to one file.
type caseFile struct {
	engine.Config
	taken int64 // steps
}

// A function is a key of lastKiller.
type function struct {
	source *mutate.Source
	name   string
}

// NewJudge returns a judge that runs the tests in this process.
func (Language) NewJudge(_ context.Context, sources []*mutate.Source, opts mutate.Options, d mutate.Depth) (mutate.Judge, error) {
	j := &judge{Options: opts, depth: d, files: map[*mutate.Source]*file{}}
	for _, s := range sources {
		suites, err := suitesOf(s, opts.Packages)
		if err != nil {
			return nil, err
		}
		j.files[s] = &file{Source: s, suites: suites, paths: []string{s.Abs, s.Resolved}, reach: map[int][]*caseFile{}}
		for _, suite := range suites {
			if !hasSuite(j.suites, suite) {
				j.suites = append(j.suites, suite)
			}
		}
	}
	return j, nil
}

func hasSuite(suites []engine.Config, s engine.Config) bool {
	return slices.ContainsFunc(suites, func(each engine.Config) bool { return keyOf(each) == keyOf(s) })
}

func (*judge) Close() {}

// Viable drops nothing: to try a mutant costs no more than to check it.
func (*judge) Viable(_ context.Context, all []*mutate.Mutant) ([]*mutate.Mutant, error) {
	return all, nil
}

func (j *judge) Recheck(ctx context.Context) (*mutate.Trial, error) {
	return j.run(ctx, &run{suites: j.suites, depth: mutate.EveryFailure})
}

func (j *judge) Baseline(ctx context.Context, _ []*mutate.Mutant) (*mutate.Trial, error) {
	all := run{suites: j.suites, depth: mutate.EveryFailure}
	t, err := j.run(ctx, &all)
	if err != nil || t.Verdict != verdict.Pass {
		return t, err
	}
	j.pace = all.taken
	for _, suite := range j.suites {
		paths := slices.Compact(all.caseFiles[keyOf(suite)])
		for i, path := range paths {
			j.Stage(fmt.Sprintf("learning what each test reaches: %d/%d files", i, len(paths)))
			if err := j.survey(ctx, suite, path); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// survey learns which lines the cases of one file of a suite reach.
func (j *judge) survey(ctx context.Context, suite engine.Config, path string) error {
	cases := &caseFile{Config: suite}
	cases.File = path
	r := run{suites: []engine.Config{cases.Config}, depth: mutate.EveryFailure, cover: embedded.NewCoverage()}
	if _, err := j.run(ctx, &r); err != nil {
		return err
	}
	for _, taken := range r.taken {
		cases.taken += taken
	}
	if f := j.fileAt(filepath.Join(suite.Dir, path)); f != nil && hasSuite(f.suites, suite) {
		f.own = append(f.own, cases)
	}
	for _, module := range r.cover.Files() {
		f := j.fileAt(module.Path)
		if f == nil || !hasSuite(f.suites, suite) {
			continue
		}
		// A link may have led the tests to the file by another path.
		if !slices.Contains(f.paths, module.Path) {
			f.paths = append(f.paths, module.Path)
		}
		for _, line := range module.Lines {
			if line.Hit {
				f.reach[line.Line] = append(f.reach[line.Line], cases)
			}
		}
	}
	return nil
}

// fileAt returns the mutated file that path leads to, or nil.
func (j *judge) fileAt(path string) *file {
	info, err := os.Stat(path)
	for _, f := range j.files {
		if err == nil && os.SameFile(info, f.Info) {
			return f
		}
	}
	return nil
}

// CheckLoaded sees whether any test minds a file that does not parse.
func (j *judge) CheckLoaded(ctx context.Context, s *mutate.Source) error {
	f := j.files[s]
	t, err := j.run(ctx, &run{suites: f.suites, file: f, text: f.Text + "\n)\n"})
	if err == nil && t.Verdict == verdict.Pass {
		return fmt.Errorf("no test loads %s, so a mutant of it would never run", f.Path)
	}
	return err
}

func (j *judge) Try(ctx context.Context, m *mutate.Mutant) (*mutate.Trial, error) {
	f := j.files[m.Source]
	r := run{suites: f.suites, file: f, text: m.Whole(), depth: j.depth, pace: j.pace}
	if j.depth == mutate.EveryFailure {
		return j.confirmed(ctx, r)
	}
	reaching := j.order(m, slices.Concat(f.own, f.reach[f.LineAt(m.Anchor)]))
	survived := &mutate.Trial{Verdict: verdict.Pass}
	var tried []engine.Config
	for _, cases := range reaching {
		r.suites = []engine.Config{cases.Config}
		t, err := j.confirmed(ctx, r)
		if err != nil || t.Decided() {
			j.lastKiller.Store(function{m.Source, m.Function}, cases)
			return t, err
		}
		if t.Verdict != verdict.Pass {
			survived = t
		}
		tried = append(tried, cases.Config)
	}
	if survived.Verdict != verdict.Pass {
		return survived, nil
	}
	// Coverage knows only lines, and only of modules. A hold in front of the
	// survivor's statement shows whether any test comes by.
	held := f.Text[:m.Anchor] + `hold("reached"); ` + f.Text[m.Anchor:]
	probe, err := j.run(ctx, &run{suites: tried, file: f, text: held, anyTrouble: true})
	if err == nil && (len(tried) == 0 || probe.Verdict == verdict.Pass) {
		return j.unreached(f, m), nil
	}
	return survived, err
}

// unreached returns the trial of a mutant that no test comes by, and so none may have compiled.
func (j *judge) unreached(f *file, m *mutate.Mutant) *mutate.Trial {
	runtime := &embedded.Runtime{ModulePath: j.ModulePath}
	// A module that is taken for a program has refusals of its own, such as that it has no main.
	refusals := runtime.Refusals(f.Abs, m.Whole())
	if strings.Count(refusals, "\n") > strings.Count(runtime.Refusals(f.Abs, f.Text), "\n") {
		return &mutate.Trial{Fate: mutate.Unviable, Cause: mutate.NoCompile, Output: refusals}
	}
	return &mutate.Trial{Fate: mutate.Unreached}
}

// order puts first the cases that killed the last mutant of m's function, then
// those in a file of the module's name, then the quickest.
func (j *judge) order(m *mutate.Mutant, reaching []*caseFile) []*caseFile {
	last, _ := j.lastKiller.Load(function{m.Source, m.Function})
	rank := func(cases *caseFile) int {
		switch {
		case cases == last:
			return 0
		case filepath.Base(cases.File) == filepath.Base(m.Source.Path):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(reaching, func(a, b *caseFile) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.taken, b.taken)) })
	return reaching
}

// confirmed does a run, and again if it has failed: a test may read the clock.
func (j *judge) confirmed(ctx context.Context, r run) (*mutate.Trial, error) {
	t, err := mutate.Confirmed(func() (*mutate.Trial, error) {
		fresh := r
		return j.run(ctx, &fresh)
	})
	if err != nil || !t.Flaky || r.depth == mutate.EveryFailure {
		return t, err
	}
	// The flaky case has kept the later ones from running.
	r.depth = mutate.EveryFailure
	rest, err := j.confirmed(ctx, r)
	if err != nil || rest.Decided() {
		return rest, err
	}
	return t, nil
}
