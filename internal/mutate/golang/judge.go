package golang

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/tool"
)

// A judge runs test binaries against the mutants of one module or workspace.
type judge struct {
	mutate.Options
	*module
	depth    mutate.Depth
	fileOf   map[*mutate.Source]*file
	packages []*testPackage
	sites    map[*mutate.Mutant]site // of each mutant that the type checker has passed

	tree   *treecopy.Tree // nil before the baseline
	idle   chan *worker
	unmade chan int // the numbers of the workers that may yet be made

	// What the baseline settles. Without switches, nothing is known of what tests reach.
	switched   map[*file]*switchedFile
	model      *build
	needsStack bool // the tests do not pass with baselineStack
	reach      map[switchID][]*test

	floor        floor
	history      history
	dependentsOf sync.Map // of each package's directory, a func() ([]string, error)
}

// Endless recursion fills a gigabyte of stack before Go ends it, which takes far
// longer than the time-out. So if the tests pass with the first of these stacks, a
// switched mutant gets the second, and after an overflow the third.
const (
	baselineStack = 1 << 20
	mutantStack   = 4 << 20
	deepStack     = 64 << 20
)

// NewJudge returns a judge that runs the tests that go test would.
func (Language) NewJudge(ctx context.Context, sources []*mutate.Source, opts mutate.Options, d mutate.Depth) (mutate.Judge, error) {
	m, err := loadModule(ctx, sources, opts)
	if err != nil {
		return nil, err
	}
	return newJudge(m, opts, d), nil
}

func newJudge(m *module, opts mutate.Options, d mutate.Depth) *judge {
	j := &judge{Options: opts, module: m, depth: d, fileOf: map[*mutate.Source]*file{}, sites: map[*mutate.Mutant]site{}}
	for _, f := range m.files {
		j.fileOf[f.Source] = f
	}
	for _, listed := range m.tested {
		p := &testPackage{goPackage: listed}
		p.whole = &test{pkg: p}
		j.packages = append(j.packages, p)
	}
	j.Jobs = min(j.Jobs, treecopy.MostCopies)
	j.idle, j.unmade = make(chan *worker, j.Jobs), make(chan int, j.Jobs)
	for number := range j.Jobs {
		j.unmade <- number
	}
	return j
}

func (j *judge) Close() {
	if j.tree != nil {
		j.tree.Remove()
	}
}

func (j *judge) Baseline(ctx context.Context, mutants []*mutate.Mutant) (*mutate.Trial, error) {
	cfg, err := j.treeConfig(ctx)
	if err != nil {
		return nil, err
	}
	j.tree, err = treecopy.New(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if j.BuildEach {
		j.dropAllSites()
	}
	switched, err := j.switchedBaseline(ctx, mutants)
	switch {
	case err != nil:
		return nil, err
	case switched.Verdict == verdict.Pass:
		return switched, j.surveyTests(ctx)
	case switched.Verdict == verdict.Hold, switched.Fate == mutate.Hung:
		return switched.Confined(), nil
	}
	plain, err := j.plainBaseline(ctx, switched)
	if err != nil || len(j.packages) == 0 {
		return plain, err
	}
	return plain.Confined(), nil
}

// switchedBaseline builds the tests with every mutant in them, and runs them with none on.
func (j *judge) switchedBaseline(ctx context.Context, mutants []*mutate.Mutant) (*mutate.Trial, error) {
	j.Stage("building the tests")
	for {
		if err := j.switchFiles(mutants); err != nil {
			return nil, err
		}
		var refusal *tool.StatusError
		err := j.buildModel(ctx)
		if err == nil {
			break
		}
		if !errors.As(err, &refusal) {
			return nil, err
		}
		if !j.dropRefusedSites(refusal) {
			return j.refused(refusal), nil
		}
	}
	t, err := j.surveyPackages(ctx)
	overflowed := slices.ContainsFunc(j.packages, func(p *testPackage) bool { return p.overflowed })
	if err == nil && t.Verdict == verdict.Fail && overflowed {
		j.needsStack = true
		return j.surveyPackages(ctx)
	}
	return t, err
}

// plainBaseline runs the tests on the code as it is, after they have failed with
// the switches in it. If they pass now, they may count allocations, for instance.
func (j *judge) plainBaseline(ctx context.Context, switched *mutate.Trial) (*mutate.Trial, error) {
	// A failure that goes away by itself is a flaky test, and not the switches' doing.
	if switched.Fate == "" {
		again, err := j.Recheck(ctx)
		if err != nil || !switched.Confirm(again).Decided() {
			return switched, err
		}
	}
	j.switched = nil
	j.dropAllSites()
	var refusal *tool.StatusError
	if err := j.buildModel(ctx); errors.As(err, &refusal) {
		return j.refused(refusal), nil
	} else if err != nil {
		return nil, err
	}
	plain, err := j.surveyPackages(ctx)
	if err == nil && j.depth == mutate.FirstFailure {
		plain.Notes = []string{"each Go mutant was built alone, which is slow, because the tests pass only without the switches: " + switched.Cause}
	}
	return plain, err
}

func (j *judge) refused(refusal *tool.StatusError) *mutate.Trial {
	return &mutate.Trial{Fate: mutate.Unviable, Cause: mutate.NoCompile, Output: j.compilerErrors(refusal)}
}

func (j *judge) switchFiles(mutants []*mutate.Mutant) (err error) {
	byFile := map[*file][]*mutate.Mutant{}
	for _, m := range mutants {
		f := j.fileOf[m.Source]
		byFile[f] = append(byFile[f], m)
	}
	j.switched = map[*file]*switchedFile{}
	for f, own := range byFile {
		j.switched[f], err = switchFile(f, own, j.sites)
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) switchedTexts(w *worker) map[*file]string {
	texts := map[*file]string{}
	for f, s := range j.switched {
		texts[f] = s.source(w.Dir)
	}
	return texts
}

// buildModel builds every test binary, for the other workers to copy.
func (j *judge) buildModel(ctx context.Context) error {
	w, err := j.acquire(ctx)
	if err != nil {
		return err
	}
	defer j.release(w)
	j.model, err = w.newBuild("clean", j.switchedTexts(w))
	if err == nil {
		err = w.Restore()
	}
	if err == nil {
		err = j.model.compile(ctx, j.packages)
	}
	if err != nil || j.switched == nil {
		return err
	}
	// A program that a test builds must compile too, and an error there would name no site.
	var programs []string
	for f := range j.switched {
		for _, owner := range f.owners {
			if !hasPackage(j.tested, owner) {
				programs = append(programs, owner.ImportPath)
			}
		}
	}
	return j.model.compileOnly(ctx, distinct(programs))
}

// dropAllSites has every mutant built alone.
func (j *judge) dropAllSites() {
	for m := range j.sites {
		j.sites[m] = site{}
	}
}

// dropRefusedSites has the mutants built alone whose switches are on a line that
// the compiler has refused, and reports whether there were any.
func (j *judge) dropRefusedSites(refusal *tool.StatusError) (dropped bool) {
	for _, match := range errorPlace.FindAllStringSubmatch(refusal.Stderr, -1) {
		s := j.switched[j.overlaidAs(match[1])]
		if s == nil {
			continue
		}
		line, _ := strconv.Atoi(match[2])
		for m := range s.ids {
			if at := j.sites[m]; at.form != noSwitch && s.LineAt(at.start) <= line && line <= s.LineAt(at.end) {
				delete(j.sites, m)
				dropped = true
			}
		}
	}
	return dropped
}

func (j *judge) CheckLoaded(_ context.Context, s *mutate.Source) error {
	if j.switched == nil || len(j.reach[switchID{File: j.fileOf[s].number}]) > 0 {
		return nil
	}
	return fmt.Errorf("%s is not in the build of any test of %s, so a mutant of it would never run: see --pkg",
		s.Path, strings.Join(j.patterns, " "))
}

func (j *judge) Recheck(ctx context.Context) (*mutate.Trial, error) {
	return j.eachPackage(ctx, func(ctx context.Context, w *worker, p *testPackage) (*result, error) {
		clean, err := w.cleanBuild()
		if err != nil {
			return nil, err
		}
		return w.run(ctx, run{build: clean, batch: p.all(), limits: limits{wall: j.Timeout}})
	})
}
