package golang

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/mutate"
)

// casesOf returns the cases that suite has marked in res, a survey of it. It returns
// none if they cannot be told apart, or cannot be run apart.
func (w *worker) casesOf(ctx context.Context, suite *test, marked []reach.Case, res *result) ([]*test, error) {
	var cases []*test
	isCase := map[string]bool{}
	busy := float64(res.cpu) / float64(max(res.wall, 1)) // which gives a guess at a case's CPU time
	for _, c := range marked {
		cases = append(cases, &test{
			pkg: suite.pkg, suite: suite, name: c.Name, reached: c.Reached,
			wall: c.Taken, cpu: time.Duration(float64(c.Taken) * busy),
		})
		isCase[c.Name] = true
	}
	// What a parallel subtest of another kind reaches would be put down to some case.
	ranBeside := func(e event) bool { return e.Action == "pause" && e.Test != suite.name && !isCase[e.Test] }
	if len(cases) == 0 || slices.ContainsFunc(res.events(), ranBeside) {
		return nil, nil
	}
	quickest := slices.MinFunc(cases, func(a, b *test) int { return cmp.Compare(a.wall, b.wall) })
	alone, err := w.runClean(ctx, batch{suite.pkg, []*test{quickest}})
	if err != nil || !alone.plainlyPassed() {
		return nil, err
	}
	suite.start = limits{alone.wall, alone.cpu}
	return cases, nil
}

// mostBeforeSuite is how many cases are worth a try if their whole suite has to follow.
const mostBeforeSuite = 8

// noteReach enters t under each place that it reaches, or its cases if they account for that.
func (j *judge) noteReach(t *test) {
	byPlace := map[switchID][]*test{}
	for _, c := range t.cases {
		for id := range c.reached {
			byPlace[id] = append(byPlace[id], c)
		}
		c.reached = nil
	}
	for id := range t.reached {
		tests := byPlace[id]
		if len(tests) == 0 || t.shared[id] {
			tests = append(tests[:min(len(tests), mostBeforeSuite)], t)
		}
		j.reach[id] = append(j.reach[id], tests...)
	}
}

// suiteInstead returns tests with a suite in place of its cases.
func suiteInstead(suite *test, tests []*test) []*test {
	others := slices.DeleteFunc(tests, func(t *test) bool { return t == suite || t.suite == suite })
	return append([]*test{suite}, others...)
}

// ranAll reports whether each case of b has come up in r, as a name that varies would not.
func (r *result) ranAll(b batch) bool {
	ran := map[string]bool{}
	for _, e := range r.events() {
		ran[e.Test] = true
	}
	return !slices.ContainsFunc(b.tests, func(t *test) bool { return !ran[t.name] })
}

// confirmCases decides what it means that a batch of cases has not passed. It returns
// nil if only their whole suite can tell.
func (a *attempt) confirmCases(ctx context.Context, b batch, first *mutate.Trial) (*mutate.Trial, error) {
	defer a.worker.takeFloor()()
	suspect := b
	if first.Fate == "" {
		killers := first.Killers()
		i := slices.IndexFunc(b.tests, func(t *test) bool {
			return slices.ContainsFunc(killers, func(k mutate.Test) bool { return strings.HasPrefix(k.Name+"/", t.name+"/") })
		})
		if i < 0 {
			return nil, nil //nolint:nilnil // as documented
		}
		suspect.tests = b.tests[i : i+1]
	}
	// A case is known to pass only among the others, and may need one that ran before it.
	if only := suspect.tests[0]; len(suspect.tests) > 1 || !only.passesAlone {
		clean, err := a.worker.runClean(ctx, suspect)
		if err != nil || !clean.plainlyPassed() {
			return nil, err
		}
		only.passesAlone = only.passesAlone || len(suspect.tests) == 1
	}
	if first.Fate != "" {
		return first, nil
	}
	again, err := a.trial(ctx, suspect, true)
	if err != nil || !again.Decided() {
		return nil, err
	}
	a.history.note(a.mutant, suspect.tests, suspect.tests[0])
	return again, nil
}

// mostLeeway keeps an endless mutant of a large suite cheap: five times as much is spent on it.
const mostLeeway = 400 * time.Millisecond

// withLeeway returns what to draw the bounds of a second try from, if b has taken so long. A case
// counts as its whole suite, which would wait that much longer for a mutant that is only slower.
func (b batch) withLeeway(taken limits) limits {
	suite := b.suite()
	if suite == nil {
		return taken
	}
	return limits{max(taken.wall, min(suite.wall, mostLeeway)), max(taken.cpu, min(suite.cpu, mostLeeway))}
}

// wasInCase reports whether a case of p's suites was running when r was ended.
func (r *result) wasInCase(p *testPackage) bool {
	running := map[string]bool{}
	for _, e := range r.events() {
		top, _, isSubtest := strings.Cut(e.Test, "/")
		if !isSubtest || p.caseCounts[top] == 0 {
			continue
		}
		switch e.Action {
		case "run", "cont":
			running[e.Test] = true
		case "pause", "pass", "fail", "skip":
			delete(running, e.Test)
		}
	}
	return len(running) > 0
}
