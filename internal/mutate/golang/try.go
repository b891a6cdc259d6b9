package golang

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/tool"
)

// An attempt is the testing of one mutant by one worker.
type attempt struct {
	*judge
	worker *worker
	mutant *mutate.Mutant
	build  *build
	on     switchID      // zero if the mutant is built alone
	extra  time.Duration // allowed to tests that may have to compile it again
	deep   bool          // it has overflowed its stack

	builtAlone bool
}

func (j *judge) Try(ctx context.Context, m *mutate.Mutant) (*mutate.Trial, error) {
	tests := j.testsFor(m)
	if len(tests) == 0 && j.surelyCompiles(m) {
		return &mutate.Trial{Fate: mutate.Unreached}, nil
	}
	w, err := j.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer j.release(w)
	a := &attempt{judge: j, worker: w, mutant: m, builtAlone: len(tests) == 0 || j.sites[m].form == noSwitch}
	var t *mutate.Trial
	err = a.prepare(ctx)
	if err == nil {
		t, err = a.test(ctx, tests)
	}
	var refusal *tool.StatusError
	if a.builtAlone && errors.As(err, &refusal) {
		return j.refused(refusal), nil
	}
	return t, err
}

// test judges a mutant that is known to compile.
func (a *attempt) test(ctx context.Context, tests []*test) (*mutate.Trial, error) {
	switch {
	case len(tests) == 0:
		return &mutate.Trial{Fate: mutate.Unreached}, nil
	case a.depth == mutate.EveryFailure:
		return a.everyFailure(ctx)
	}
	t, err := a.firstFailure(ctx, tests)
	if err != nil {
		return nil, err
	}
	return t.HungIfOnlyOverran(), nil
}

// testsFor returns the tests that may reach m.
func (j *judge) testsFor(m *mutate.Mutant) (tests []*test) {
	if f := j.fileOf[m.Source]; j.switched != nil && j.depth == mutate.FirstFailure {
		return j.history.order(m, f, j.reach[j.switched[f].ids[m]])
	}
	for _, p := range j.packages {
		tests = append(tests, p.whole)
	}
	return tests
}

// surelyCompiles reports whether the type checker has seen all that m could break.
func (j *judge) surelyCompiles(m *mutate.Mutant) bool {
	at, typeChecked := j.sites[m]
	mayChangeExports := m.Anchor == mutate.NoAnchor && at.form == noSwitch
	return typeChecked && j.fileOf[m.Source].sound && !mayChangeExports
}

// prepare chooses the mutant's switch, or else makes its own build.
func (a *attempt) prepare(ctx context.Context) (err error) {
	f := a.fileOf[a.mutant.Source]
	if !a.builtAlone {
		a.on = a.switched[f].ids[a.mutant]
		a.build, err = a.worker.cleanBuild()
		return err
	}
	a.build, err = a.worker.newBuild("alone", map[*file]string{f: a.mutant.Whole()})
	if err == nil {
		err = a.worker.Restore()
	}
	if err != nil {
		return err
	}
	// In a build that a test makes itself, a compiler's error would look like a kill.
	// Outside a statement, a mutant may also change what the package exports.
	var packages []string
	if a.mutant.Anchor == mutate.NoAnchor {
		packages, err = a.dependentsOnce(ctx, f)
		if err != nil {
			return err
		}
	}
	if _, typeChecked := a.sites[a.mutant]; !typeChecked || !f.sound {
		for _, owner := range f.owners {
			packages = append(slices.Clip(packages), owner.ImportPath)
		}
	}
	start := time.Now()
	err = a.build.compileOnly(ctx, packages)
	a.extra = 5 * time.Since(start)
	return err
}

func (j *judge) dependentsOnce(ctx context.Context, f *file) ([]string, error) {
	once := sync.OnceValues(func() ([]string, error) { return j.dependents(ctx, f) })
	list, _ := j.dependentsOf.LoadOrStore(filepath.Dir(f.paths[0]), once)
	return list.(func() ([]string, error))()
}

// firstFailure runs the tests in their order until one kills the mutant.
func (a *attempt) firstFailure(ctx context.Context, tests []*test) (*mutate.Trial, error) {
	survived := &mutate.Trial{Verdict: verdict.Pass}
	var allowed time.Duration
	for len(tests) > 0 {
		var b batch
		b, tests = nextBatch(tests, allowed)
		allowed = 2 * (allowed + b.taken().wall + startCost)
		res, err := a.run(ctx, b, true)
		if err != nil {
			return nil, err
		}
		passed, suite := res.plainlyPassed(), b.suite()
		var t *mutate.Trial
		switch {
		case passed:
			a.history.note(a.mutant, b.tests, nil)
		case suite != nil:
			t, err = a.confirmCases(ctx, b, trialOf(res))
		default:
			t, err = a.confirm(ctx, b, res)
		}
		switch {
		case err != nil, t != nil && t.Decided():
			return t, err
		case t != nil: // every test of that package has now run
			survived, tests = t, slices.DeleteFunc(tests, func(each *test) bool { return each.pkg == b.pkg })
		case suite != nil && (!passed || !res.ranAll(b)):
			tests = suiteInstead(suite, tests)
		}
	}
	return survived, nil
}

// confirm decides what it means that the batch b has not passed, with no other run
// going on. It returns nil if b passes once it is not disturbed.
func (a *attempt) confirm(ctx context.Context, b batch, res *result) (*mutate.Trial, error) {
	first := trialOf(res)
	if first.Fate != "" {
		return first, nil
	}
	defer a.worker.takeFloor()()
	var flaky []mutate.Test
	if killers := first.Killers(); len(killers) > 0 {
		// Only a test by itself and the whole package are known to pass on the clean code.
		suspect := b
		if i := slices.IndexFunc(b.tests, func(t *test) bool { return t.name == killers[0].Top() }); i >= 0 {
			suspect = batch{b.pkg, b.tests[i : i+1]}
		}
		again, err := a.trial(ctx, suspect, true)
		if err != nil {
			return nil, err
		}
		first = first.Confirm(again)
		if first.Decided() {
			a.history.note(a.mutant, suspect.tests[:1], suspect.tests[0])
			return first, nil
		}
		if len(b.tests) == 1 { // the same run has given both results
			flaky = killers
		}
	}
	if res.crowded {
		undisturbed, err := a.run(ctx, b, true)
		if err != nil || undisturbed.plainlyPassed() {
			return nil, err
		}
		return a.confirm(ctx, b, undisturbed)
	}
	// A hold or a flaky test has kept the others from running, or the failure needs
	// tests to run together.
	whole, err := a.trial(ctx, b.pkg.all(), false)
	if err != nil {
		return nil, err
	}
	whole.Tests = slices.DeleteFunc(whole.Tests, func(t mutate.Test) bool { return slices.Contains(flaky, t) })
	switch {
	case whole.Fate != "":
		return whole, nil
	case len(whole.Killers()) == 0:
		return first, nil
	}
	again, err := a.trial(ctx, b.pkg.all(), false)
	if err != nil {
		return nil, err
	}
	return whole.Confirm(again), nil
}

// everyFailure runs all tests, and those packages again in which one has failed.
func (a *attempt) everyFailure(ctx context.Context) (*mutate.Trial, error) {
	if err := a.build.compile(ctx, a.packages); err != nil {
		return nil, err
	}
	var first, again []*result
	for _, p := range a.packages {
		res, err := a.run(ctx, p.all(), false)
		if err != nil {
			return nil, err
		}
		if res.hung != nil {
			return res.hung, nil
		}
		first = append(first, res)
		if !res.plainlyPassed() {
			res, err = a.run(ctx, p.all(), false)
			if err != nil {
				return nil, err
			}
			again = append(again, res)
		}
	}
	t := trialOf(first...)
	if len(t.Killers()) == 0 {
		return t, nil
	}
	return t.Confirm(trialOf(again...)), nil
}

func (a *attempt) trial(ctx context.Context, b batch, failFast bool) (*mutate.Trial, error) {
	res, err := a.run(ctx, b, failFast)
	if err != nil {
		return nil, err
	}
	return trialOf(res), nil
}

// run runs a batch against the mutant.
func (a *attempt) run(ctx context.Context, b batch, failFast bool) (*result, error) {
	r := run{build: a.build, batch: b, on: a.on, stack: mutantStack, failFast: failFast, limits: a.limits(b.taken(), 1)}
	if a.deep {
		r.stack = deepStack
	}
	res, err := a.worker.run(ctx, r)
	if err != nil {
		return nil, err
	}
	a.deep = a.deep || res.overflowed()
	if !res.timedOut() {
		return res, nil
	}
	return a.afterTimeout(ctx, r, res)
}

// afterTimeout decides whether the run r, which has timed out, is hung. That does not
// fail a campaign, so it must not be the doing of anything but an endless mutant.
func (a *attempt) afterTimeout(ctx context.Context, r run, res *result) (*result, error) {
	// 1. It may have waited for what another run had, so each further try is the only run.
	defer a.worker.takeFloor()()

	// 2. The user's own bound is not stretched.
	if a.Timeout > 0 {
		if res.crowded {
			return a.worker.run(ctx, r)
		}
		return res, nil
	}

	// 3. A suite must first build a mutant that has no switch, and its time was taken with the program ready.
	if a.builtAlone && r.hasSuite() && !res.wasInCase(r.pkg) {
		r.wall = mutate.Patience(r.pkg.whole.wall) + a.extra
		return a.worker.run(ctx, r)
	}

	// 4. The machine may be busier than it was. The bounds of a planted mutant allow for that.
	taken := r.taken()
	isIdle := func() bool { return !res.spun && mutate.WasIdle(res.wall, res.cpu, taken.cpu) }
	if a.depth == mutate.FirstFailure {
		now, err := a.worker.runClean(ctx, r.batch)
		if err != nil {
			return nil, err
		}
		taken = limits{max(taken.wall, now.wall), max(taken.cpu, now.cpu)}
	}
	if a.depth == mutate.FirstFailure && !isIdle() {
		r.limits = a.limits(r.withLeeway(taken), 2)
		second, err := a.worker.run(ctx, r)
		if err != nil || !second.timedOut() {
			return second, err
		}
		res = second
	}

	// 5. Tests that only wait may be about to give up, and pass.
	if !isIdle() {
		return res, nil
	}
	r.wall = mutate.Patience(taken.wall) + a.extra
	if r.cpu > 0 {
		r.cpu = r.wall/10 + 5*taken.cpu
	}
	return a.worker.run(ctx, r)
}

// limits returns the bounds of the first or second try of tests that have taken so
// long. The bound on CPU time ends a loop early, and load does not stretch it.
func (a *attempt) limits(taken limits, try int) limits {
	if a.Timeout > 0 || a.builtAlone || a.deep {
		return limits{wall: cmp.Or(a.Timeout, mutate.Allowance(taken.wall)+a.extra)}
	}
	slack := time.Duration(try) * time.Second
	return limits{wall: slack + 5*taken.wall, cpu: slack/10 + 5*taken.cpu}
}
