package golang

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/mutate"
)

// A testPackage is a package with tests, and what the baseline has shown of them.
type testPackage struct {
	goPackage
	whole      *test    // all its tests in one process
	names      []string // of its top-level tests
	overflowed bool     // its stack did
}

// A test is a top-level test, or all those of a package. It is known to pass by itself.
type test struct {
	pkg       *testPackage
	name      string // "" for the whole package
	wall, cpu time.Duration
	reached   map[switchID]bool
}

// A batch is tests of one package that run in one process.
type batch struct {
	pkg   *testPackage
	tests []*test
}

func (p *testPackage) all() batch { return batch{p, []*test{p.whole}} }
func (b batch) isWhole() bool     { return b.tests[0] == b.pkg.whole }

// taken returns how long the tests took on the clean code.
func (b batch) taken() (sum limits) {
	for _, t := range b.tests {
		sum.wall, sum.cpu = sum.wall+t.wall, sum.cpu+t.cpu
	}
	// Each has paid for a start of the binary, which a batch pays for once.
	return limits{min(sum.wall, 2*b.pkg.whole.wall), min(sum.cpu, 2*b.pkg.whole.cpu)}
}

// survey runs t on the clean code, and notes how long it takes and what it reaches.
func (w *worker) survey(ctx context.Context, t *test) (*result, error) {
	clean, err := w.cleanBuild()
	if err != nil {
		return nil, err
	}
	r := run{build: clean, batch: batch{t.pkg, []*test{t}}, on: surveying, stack: baselineStack, limits: limits{wall: w.judge.Timeout}}
	if !r.isWhole() && r.wall == 0 {
		r.wall = mutate.Allowance(t.pkg.whole.wall) // by itself, it may wait for another for ever
	}
	res, err := w.run(ctx, r)
	if err != nil {
		return nil, err
	}
	log, err := os.ReadFile(filepath.Join(w.Dir, reachFile))
	t.wall, t.cpu, t.reached = res.wall, res.cpu, readReach(string(log))
	return res, err
}

// surveyPackages runs the baseline.
func (j *judge) surveyPackages(ctx context.Context) (*mutate.Trial, error) {
	if len(j.packages) == 0 {
		return &mutate.Trial{Cause: "no test ran"}, nil
	}
	return j.eachPackage(ctx, func(ctx context.Context, w *worker, p *testPackage) (*result, error) {
		res, err := w.survey(ctx, p.whole)
		if err == nil {
			p.names, p.overflowed = res.topLevelTests(), res.overflowed()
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
	for _, p := range j.packages {
		mutantsReached := 0
		for id := range p.whole.reached {
			if wanted[id] {
				mutantsReached++
			}
		}
		tests, err := j.split(ctx, p, mutantsReached)
		if err != nil {
			return err
		}
		for _, t := range tests {
			for id := range t.reached {
				j.reach[id] = append(j.reach[id], t)
			}
		}
		// Some code runs only when tests run together, as when one finds another's entry in a cache.
		for id := range p.whole.reached {
			if !slices.ContainsFunc(tests, func(t *test) bool { return t.reached[id] }) {
				j.reach[id] = append(j.reach[id], p.whole)
			}
		}
		for _, t := range tests {
			t.reached = nil // it would take more memory than all else
		}
	}
	return nil
}

// slowStart is the time from which the set-up of a test binary may outweigh its tests.
const slowStart = time.Second

// split surveys each of p's tests by itself. It returns none if that is not worth
// its time, or if one of them depends on the others.
func (j *judge) split(ctx context.Context, p *testPackage, mutantsReached int) ([]*test, error) {
	// Our -run would replace the user's, which may choose among subtests.
	hasRunFlag := slices.ContainsFunc(j.testFlags, func(flag string) bool { return strings.HasPrefix(flag, "-test.run") })
	if mutantsReached == 0 || len(p.names) < 2 || hasRunFlag || j.BuildEach || j.depth == mutate.EveryFailure {
		return nil, nil
	}
	if p.whole.wall > slowStart {
		none := &test{pkg: p, name: "-"} // no test has this name
		err := j.inParallel(ctx, 1, func(ctx context.Context, w *worker, _ int) error {
			_, err := w.survey(ctx, none)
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
		res, err := w.survey(ctx, tests[i])
		passed[i] = err == nil && res.plainlyPassed()
		return err
	})
	if err != nil || slices.Contains(passed, false) {
		return nil, err
	}
	return tests, nil
}
