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
}

func (j *judge) Try(ctx context.Context, m *mutate.Mutant) (*mutate.Trial, error) {
	tests := j.testsFor(m)
	if len(tests) == 0 {
		return &mutate.Trial{Fate: mutate.Unreached}, nil
	}
	w, err := j.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer j.release(w)
	a := &attempt{judge: j, worker: w, mutant: m}
	var t *mutate.Trial
	err = a.prepare(ctx)
	if err == nil && j.depth == mutate.EveryFailure {
		t, err = a.everyFailure(ctx)
	} else if err == nil {
		t, err = a.firstFailure(ctx, tests)
	}
	var refusal *tool.StatusError
	if a.isAlone() && errors.As(err, &refusal) {
		return j.refused(refusal), nil
	}
	return t, err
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

func (a *attempt) isAlone() bool { return a.sites[a.mutant].form == noSwitch }

// prepare chooses the mutant's switch, or else makes its own build.
func (a *attempt) prepare(ctx context.Context) (err error) {
	f := a.fileOf[a.mutant.Source]
	if !a.isAlone() {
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
	_, typeChecked := a.sites[a.mutant]
	usesCgo := len(f.owners) > 0 && len(f.owners[0].CgoFiles) > 0
	if !typeChecked || usesCgo {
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
		if res.plainlyPassed() {
			a.history.note(a.mutant, b.tests, nil)
			continue
		}
		t, err := a.confirm(ctx, b, trialOf(res))
		if err != nil || t.Decided() {
			return t, err
		}
		// Every test of that package has now run.
		survived, tests = t, slices.DeleteFunc(tests, func(each *test) bool { return each.pkg == b.pkg })
	}
	return survived, nil
}

// confirm decides what it means that the batch b has not passed.
func (a *attempt) confirm(ctx context.Context, b batch, first *mutate.Trial) (*mutate.Trial, error) {
	if first.Fate != "" {
		return first, nil
	}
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

// run runs a batch against the mutant. A hung mutant does not fail a campaign, so a
// busy machine could hide a survivor. After a time-out the clean code therefore shows
// how fast it is just now, for a second try with more room.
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
	timedOut := res.hung != nil && res.hung.TimedOut
	boundIsOurs := a.Timeout == 0 && a.depth == mutate.FirstFailure // and tight, unlike that of a planted mutant
	if !timedOut || !boundIsOurs {
		return res, nil
	}
	clean, err := a.worker.cleanBuild()
	if err != nil {
		return nil, err
	}
	now, err := a.worker.run(ctx, run{build: clean, batch: b})
	if err != nil {
		return nil, err
	}
	taken := b.taken()
	r.limits = a.limits(limits{max(taken.wall, now.wall), max(taken.cpu, now.cpu)}, 2)
	return a.worker.run(ctx, r)
}

// limits returns the bounds of the first or second try of tests that have taken so
// long. The bound on CPU time ends a loop early, and load does not stretch it.
func (a *attempt) limits(taken limits, try int) limits {
	if a.Timeout > 0 || a.isAlone() || a.deep {
		return limits{wall: cmp.Or(a.Timeout, mutate.Allowance(taken.wall)+a.extra)}
	}
	slack := time.Duration(try) * time.Second
	return limits{wall: slack + 5*taken.wall, cpu: slack/10 + 5*taken.cpu}
}
