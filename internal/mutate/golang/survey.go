package golang

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A testPackage is a package with tests, and what the baseline has shown of them.
type testPackage struct {
	goPackage
	whole      *test          // all its tests in one process
	names      []string       // of its top-level tests
	caseCounts map[string]int // by those names
	overflowed bool           // its stack did
}

// A test is a top-level test or all those of a package, which are known to pass by
// themselves, or else one case of a top-level test that runs a suite.
type test struct {
	pkg       *testPackage
	name      string // "" for the whole package
	wall, cpu time.Duration
	reached   map[switchID]bool

	// Of a top-level test that runs suites.
	cases  []*test
	shared map[switchID]bool // as in a reach.Log
	start  limits            // what it takes with one quick case

	// Of a case.
	suite       *test
	passesAlone bool // guarded by the floor
}

// A batch is tests of one package that run in one process.
type batch struct {
	pkg   *testPackage
	tests []*test
}

func (p *testPackage) all() batch { return batch{p, []*test{p.whole}} }
func (b batch) isWhole() bool     { return b.tests[0] == b.pkg.whole }

// suite returns the test whose cases these are, or nil.
func (b batch) suite() *test { return b.tests[0].suite }

// hasSuite reports whether one of the tests is a case, or runs some.
func (b batch) hasSuite() bool {
	if b.isWhole() {
		return len(b.pkg.caseCounts) > 0
	}
	return slices.ContainsFunc(b.tests, func(t *test) bool { return t.suite != nil || b.pkg.caseCounts[t.name] > 0 })
}

// taken returns how long the tests took on the clean code.
func (b batch) taken() (sum limits) {
	if suite := b.suite(); suite != nil {
		sum = suite.start
	}
	for _, t := range b.tests {
		sum.wall, sum.cpu = sum.wall+t.wall, sum.cpu+t.cpu
	}
	// Each has paid for a start of the binary, which a batch pays for once.
	return limits{min(sum.wall, 2*b.pkg.whole.wall), min(sum.cpu, 2*b.pkg.whole.cpu)}
}

// survey runs t on the clean code, and notes how long it takes and what it reaches. By
// case, it also notes that of each case.
func (w *worker) survey(ctx context.Context, t *test, byCase bool, m *meter) (*result, error) {
	clean, err := w.cleanBuild()
	if err != nil {
		return nil, err
	}
	r := run{build: clean, batch: batch{t.pkg, []*test{t}}, on: surveying, stack: baselineStack}
	r.byCase, r.passed, r.wall = byCase, m.testPassed, w.judge.Timeout
	if whole := t.pkg.whole.wall; r.wall == 0 && byCase {
		turns := min(t.pkg.caseCounts[t.name], runtime.GOMAXPROCS(0)) // as many as ran at once
		r.wall = mutate.Patience(whole * time.Duration(turns))
	} else if r.wall == 0 && !r.isWhole() {
		r.wall = mutate.Allowance(whole) // by itself, it may wait for another for ever
	}
	res, err := w.run(ctx, r)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(w.Dir, reachFile))
	log := reach.Read(string(text))
	t.wall, t.cpu, t.reached, t.shared = res.wall, res.cpu, log.Reached, log.Shared
	if err == nil && byCase && res.plainlyPassed() {
		t.cases, err = w.casesOf(ctx, t, log.Cases, res)
	}
	return res, err
}

// A meter tells how far one stage of the baseline has come.
type meter struct {
	mu                 sync.Mutex
	show               func(string)
	format             string // takes done, total and tests
	done, total, tests int
}

func (j *judge) newMeter(format string, total int) *meter {
	m := &meter{show: j.Stage, format: format, total: total}
	m.add(0, 0)
	return m
}

func (m *meter) testPassed() { m.add(0, 1) }

func (m *meter) add(done, tests int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done, m.tests = m.done+done, m.tests+tests
	m.show(fmt.Sprintf(m.format, m.done, m.total, m.tests))
}

// surveyPackages runs the baseline.
func (j *judge) surveyPackages(ctx context.Context) (*mutate.Trial, error) {
	if len(j.packages) == 0 && j.passedOver > 0 {
		return &mutate.Trial{Verdict: verdict.Pass}, nil // and every mutant is unreached
	}
	if len(j.packages) == 0 {
		return &mutate.Trial{Cause: "no test ran"}, nil
	}
	m := j.newMeter("running the baseline: %d/%d packages, %d passed", len(j.packages))
	return j.eachPackage(ctx, func(ctx context.Context, w *worker, p *testPackage) (*result, error) {
		defer m.add(1, 0)
		res, err := w.survey(ctx, p.whole, false, m)
		if err == nil {
			p.names, p.caseCounts, p.overflowed = res.topLevelTests(), res.caseCounts(), res.overflowed()
		}
		return res, err
	})
}

// A packageRun runs all the tests of one package.
type packageRun func(context.Context, *worker, *testPackage) (*result, error)

// eachPackage makes a run of every package, side by side, and judges them together.
func (j *judge) eachPackage(ctx context.Context, run packageRun) (*mutate.Trial, error) {
	results := make([]*result, len(j.packages))
	err := j.inParallel(ctx, len(results), func(ctx context.Context, w *worker, i int) (err error) {
		results[i], err = run(ctx, w, j.packages[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return trialOf(results...), nil
}

// surveyTests learns which tests reach each place. Each runs in a process of its own:
// in a shared one, only the first would be seen to reach what is computed once.
func (j *judge) surveyTests(ctx context.Context) error {
	wanted := map[switchID]bool{}
	for _, s := range j.switched {
		for _, id := range s.ids {
			wanted[id] = true
		}
	}
	j.reach = map[switchID][]*test{}
	m := j.newMeter("learning what each test reaches: %d/%d packages, %d passed", len(j.packages))
	for _, p := range j.packages {
		mutantsReached := 0
		for id := range p.whole.reached {
			if wanted[id] {
				mutantsReached++
			}
		}
		tests, err := j.split(ctx, p, mutantsReached, m)
		if err != nil {
			return err
		}
		m.add(1, 0)
		for _, t := range tests {
			j.noteReach(t)
		}
		// Some code runs only when tests run together, as when one finds another's entry in a cache.
		for id := range p.whole.reached {
			if !slices.ContainsFunc(tests, func(t *test) bool { return t.reached[id] }) {
				j.reach[id] = append(j.reach[id], p.whole)
			}
		}
		for _, t := range tests {
			t.reached, t.shared = nil, nil // it would take more memory than all else
		}
	}
	return nil
}

func (p *testPackage) hasCases(test string) bool { return p.caseCounts[test] > 1 }

// slowStart is the time from which the set-up of a test binary may outweigh its tests.
const slowStart = time.Second

// split surveys each of p's tests by itself. It returns none if that is not worth
// its time, or if one of them depends on the others.
func (j *judge) split(ctx context.Context, p *testPackage, mutantsReached int, m *meter) ([]*test, error) {
	// Our -run would replace the user's, which may choose among subtests.
	hasRunFlag := slices.ContainsFunc(j.testFlags, func(flag string) bool { return strings.HasPrefix(flag, "-test.run") })
	isOneTest := len(p.names) == 0 || len(p.names) == 1 && !p.hasCases(p.names[0])
	if mutantsReached == 0 || isOneTest || hasRunFlag || j.BuildEach || j.depth == mutate.EveryFailure {
		return nil, nil
	}
	if p.whole.wall > slowStart {
		none := &test{pkg: p, name: "-"} // no test has this name
		err := j.inParallel(ctx, 1, func(ctx context.Context, w *worker, _ int) error {
			_, err := w.survey(ctx, none, false, m)
			return err
		})
		cost := p.whole.wall + time.Duration(len(p.names))*none.wall
		mostSaved := time.Duration(mutantsReached) * (p.whole.wall - none.wall)
		if err != nil || none.wall > slowStart && cost > mostSaved {
			return nil, err
		}
	}
	tests, passed := make([]*test, len(p.names)), make([]bool, len(p.names))
	err := j.inParallel(ctx, len(tests), func(ctx context.Context, w *worker, i int) error {
		tests[i] = &test{pkg: p, name: p.names[i]}
		byCase := p.hasCases(p.names[i])
		res, err := w.survey(ctx, tests[i], byCase, m)
		// It may have met another run, or its cases may need to run at once.
		if err == nil && !res.plainlyPassed() && (res.crowded || byCase) {
			defer w.takeFloor()()
			res, err = w.survey(ctx, tests[i], false, m)
		}
		passed[i] = err == nil && res.plainlyPassed()
		return err
	})
	if err != nil || slices.Contains(passed, false) {
		return nil, err
	}
	return tests, nil
}
