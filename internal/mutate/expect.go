package mutate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/verdict"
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
	tests    []Test
	complete bool           // the report named every one
	packages map[string]int // how many have a test of this name
}

func newRoster(clean *Trial) *roster {
	r := &roster{tests: distinct(clean.Tests), complete: len(clean.Tests) >= clean.Passed, packages: map[string]int{}}
	for _, t := range r.tests {
		r.packages[t.Name]++
	}
	return r
}

// distinct sorts tests by path, and drops further runs of the same one.
func distinct(tests []Test) []Test {
	sorted := slices.SortedFunc(slices.Values(tests), func(a, b Test) int { return strings.Compare(a.Path(), b.Path()) })
	return slices.CompactFunc(sorted, func(a, b Test) bool { return a.Path() == b.Path() })
}

// of names tests as go test does, after their package where that is needed.
func (r *roster) of(tests []Test) (names []string) {
	for _, t := range distinct(tests) {
		if r.packages[t.Name] > 1 {
			names = append(names, t.Path())
		} else {
			names = append(names, t.Name)
		}
	}
	return names
}

// matching returns the tests of that name, or else those whose path ends in it.
func matching(tests []Test, name string) (found []Test) {
	name = testname.Spell(name)
	var tails []Test
	for _, t := range tests {
		if t.Name == name || t.Path() == name {
			found = append(found, t)
		} else if strings.HasSuffix(t.Path(), "/"+name) {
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
		return fmt.Errorf("--expect %q names %d tests, so give more of its path: %s", name, len(found), Few(r.of(found)))
	}
	if len(found) == 1 || !r.complete {
		return nil
	}
	var below []Test
	var tails []string
	for _, t := range r.tests {
		if strings.Contains("/"+t.Name, "/"+testname.Spell(name)+"/") {
			below = append(below, t)
		}
		tails = append(tails, t.Name, t.Name[strings.LastIndexByte(t.Name, '/')+1:])
	}
	if len(below) > 0 {
		return fmt.Errorf("--expect %q names no test without subtests; it has %s", name, Few(r.of(below)))
	}
	if near := literal.Nearest(name, tails); near != "" {
		return fmt.Errorf("--expect %q names no test that ran; did you mean %q?", name, near)
	}
	return fmt.Errorf("--expect %q names no test that ran; these did: %s", name, Few(r.of(r.tests)))
}

// Few lists the first of names.
func Few(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// compare compares the tests that failed in t with the expected ones.
func (r *roster) compare(expected []string, t *Trial) *Expectation {
	e := &Expectation{Expected: expected}
	killers, passed := distinct(t.Killers()), t.with(verdict.Pass)
	known := r.tests
	if !r.complete {
		known = distinct(slices.Concat(known, killers))
	}
	others := slices.Clone(killers)
	for _, name := range expected {
		found := matching(known, name)
		isIt := func(each Test) bool { return len(found) == 1 && each.Path() == found[0].Path() }
		others = slices.DeleteFunc(others, isIt)
		if slices.ContainsFunc(killers, isIt) {
			continue
		}
		if slices.ContainsFunc(passed, isIt) || !r.complete { // such a report need not name a pass
			e.Passed = append(e.Passed, name)
		} else {
			e.NotRun = append(e.NotRun, name)
		}
	}
	e.Unexpected = r.of(others)
	e.Met = len(e.Passed)+len(e.NotRun)+len(e.Unexpected) == 0
	return e
}
