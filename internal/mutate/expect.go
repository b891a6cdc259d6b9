package mutate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// An Expectation compares the tests that a mutant should fail with those it did.
type Expectation struct {
	Met        bool     `json:"met"`
	Expected   []string `json:"expected"`             // as the user named them
	Passed     []string `json:"passed,omitempty"`     // expected, but they passed
	NotRun     []string `json:"notRun,omitempty"`     // expected, but they held or never ran
	Unexpected []string `json:"unexpected,omitempty"` // not expected, but they failed
}

// A roster knows the tests of the baseline by name.
type roster struct {
	tests    []test
	complete bool           // the report named every one
	packages map[string]int // how many have a test of this name
}

func newRoster(clean *trial) *roster {
	r := &roster{tests: distinct(clean.tests), complete: len(clean.tests) >= clean.passed, packages: map[string]int{}}
	for _, t := range r.tests {
		r.packages[t.name]++
	}
	return r
}

// distinct sorts tests by path, and drops further runs of the same one.
func distinct(tests []test) []test {
	sorted := slices.SortedFunc(slices.Values(tests), func(a, b test) int { return strings.Compare(a.path(), b.path()) })
	return slices.CompactFunc(sorted, func(a, b test) bool { return a.path() == b.path() })
}

// of names tests as go test does, after their package where that is needed.
func (r *roster) of(tests []test) (names []string) {
	for _, t := range distinct(tests) {
		if r.packages[t.name] > 1 {
			names = append(names, t.path())
		} else {
			names = append(names, t.name)
		}
	}
	return names
}

// matching returns the tests of that name, or else those whose path ends in it.
func matching(tests []test, name string) (found []test) {
	name = testname.Spell(name)
	var tails []test
	for _, t := range tests {
		if t.name == name || t.path() == name {
			found = append(found, t)
		} else if strings.HasSuffix(t.path(), "/"+name) {
			tails = append(tails, t)
		}
	}
	if len(found) == 0 {
		return tails
	}
	return found
}

// check refuses a name that is not one test's.
func (r *roster) check(name string) error {
	found := matching(r.tests, name)
	if len(found) > 1 {
		return fmt.Errorf("--expect %q names %d tests, so give more of its path: %s", name, len(found), few(r.of(found)))
	}
	if len(found) == 1 || !r.complete {
		return nil
	}
	var below []test
	var tails []string
	for _, t := range r.tests {
		if strings.Contains("/"+t.name, "/"+testname.Spell(name)+"/") {
			below = append(below, t)
		}
		tails = append(tails, t.name, t.name[strings.LastIndexByte(t.name, '/')+1:])
	}
	if len(below) > 0 {
		return fmt.Errorf("--expect %q names no test without subtests; it has %s", name, few(r.of(below)))
	}
	if near := literal.Nearest(name, tails); near != "" {
		return fmt.Errorf("--expect %q names no test that ran; did you mean %q?", name, near)
	}
	return fmt.Errorf("--expect %q names no test that ran; these did: %s", name, few(r.of(r.tests)))
}

// few lists the first of names.
func few(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// compare holds the tests that failed in t to the expected ones.
func (r *roster) compare(expected []string, t *trial) *Expectation {
	e := &Expectation{Expected: expected}
	killers, passed := distinct(t.killers()), t.with(verdict.Pass)
	known := r.tests
	if !r.complete {
		known = distinct(slices.Concat(known, killers))
	}
	others := slices.Clone(killers)
	for _, name := range expected {
		found := matching(known, name)
		isIt := func(each test) bool { return len(found) == 1 && each.path() == found[0].path() }
		others = slices.DeleteFunc(others, isIt)
		switch {
		case slices.ContainsFunc(killers, isIt):
		case slices.ContainsFunc(passed, isIt) || !r.complete:
			e.Passed = append(e.Passed, name)
		default:
			e.NotRun = append(e.NotRun, name)
		}
	}
	e.Unexpected = r.of(others)
	e.Met = len(e.Passed)+len(e.NotRun)+len(e.Unexpected) == 0
	return e
}
