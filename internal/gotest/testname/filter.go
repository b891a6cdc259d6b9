package testname

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Match says how much of a test, and of the tests inside it, a Filter selects.
type Match uint8

// The answers of Filter.Match.
const (
	None   Match = iota
	Inside       // not the test itself, but perhaps tests inside it
	Most         // the test, but perhaps not all tests inside it
	All
)

// A Filter selects tests by name. The nil Filter selects all.
type Filter struct {
	parent    []string // the names above those that it is asked about
	run, skip []pattern
	all       bool           // the parent's name alone selects every test, as it mostly does
	anywhere  *regexp.Regexp // set if run may start at any level
}

// A pattern has one expression for each level of a name.
type pattern []*regexp.Regexp

// GoTest returns the filter of go test's -run and -skip for the subtests of parent.
func GoTest(parent, run, skip string) (f *Filter, err error) {
	f = &Filter{parent: strings.Split(parent, "/")}
	f.run, err = compile(run)
	if err != nil {
		return nil, err
	}
	if skip != "" {
		f.skip, err = compile(skip)
	}
	f.all = match(f.run, f.parent) == All && match(f.skip, f.parent) == None
	return f, err
}

// Anywhere returns a filter that selects a test if expr matches any part of its name.
func Anywhere(expr string) (*Filter, error) {
	anywhere, err := regexp.Compile(Spell(expr))
	if err != nil {
		return nil, err
	}
	run, _ := compile(expr) // an expression that cannot be cut into levels still matches as a whole
	return &Filter{run: run, anywhere: anywhere}, nil
}

// Match says how much f selects of the test with that slash-separated name.
func (f *Filter) Match(name string) Match {
	if f == nil || f.all {
		return All
	}
	name = Spell(name)
	if f.anywhere != nil {
		if f.anywhere.MatchString(name) || f.fromAnyLevel(name) == All {
			return All
		}
		return Inside
	}
	levels := slices.Concat(f.parent, strings.Split(name, "/"))
	switch run := match(f.run, levels); match(f.skip, levels) {
	case All:
		return None
	case Inside:
		return min(run, Most)
	default:
		return run
	}
}

// AimsAtParent reports whether a pattern of go test names the top-level test in
// full. One that only happens to match a part of its name is meant for another test.
func (f *Filter) AimsAtParent() bool {
	names := func(p pattern) bool {
		whole, err := regexp.Compile("^(?:" + p[0].String() + ")$")
		return err == nil && whole.MatchString(f.parent[0])
	}
	return slices.ContainsFunc(f.run, names) || slices.ContainsFunc(f.skip, names)
}

// Enters says whether to run the test block of that name: it is selected, or a
// block inside it may be.
func (f *Filter) Enters(name string) bool {
	m := f.Match(name)
	if m == Inside && f.anywhere != nil {
		m = f.fromAnyLevel(Spell(name))
	}
	return m != None
}

// fromAnyLevel lays each pattern where most of its levels fit the name. Any fit
// would not do: a/b.tri/x would enter each block with an a in its name.
func (f *Filter) fromAnyLevel(name string) (best Match) {
	levels := strings.Split(name, "/")
	for _, p := range f.run {
		most, m := 0, None
		for i := range levels {
			if n, here := p.fit(levels[i:]); n > most || n == most && here > m {
				most, m = n, here
			}
		}
		best = max(best, m)
	}
	return best
}

func match(choices []pattern, levels []string) (best Match) {
	for _, p := range choices {
		_, m := p.fit(levels)
		best = max(best, m)
	}
	return best
}

// fit returns how many levels match from the first on, and what that selects.
func (p pattern) fit(levels []string) (n int, m Match) {
	for n < len(p) && n < len(levels) && p[n].MatchString(levels[n]) {
		n++
	}
	switch n {
	case len(p):
		return n, All
	case len(levels):
		return n, Inside
	default:
		return n, None
	}
}

// compile cuts expr as go test does: into choices at each |, and these into
// levels at each /, where those stand outside brackets.
func compile(expr string) ([]pattern, error) {
	var choices []pattern
	var levels pattern
	for {
		end := separator(expr)
		re, err := regexp.Compile(Spell(expr[:end]))
		if err != nil {
			return nil, fmt.Errorf("in the pattern %q: %w", expr[:end], err)
		}
		levels = append(levels, re)
		if end == len(expr) {
			return append(choices, levels), nil
		}
		if expr[end] == '|' {
			choices, levels = append(choices, levels), nil
		}
		expr = expr[end+1:]
	}
}

// separator returns the index of the first / or | outside brackets, else the length of expr.
func separator(expr string) int {
	square, round := 0, 0
	for i := 0; i < len(expr); i++ {
		inClass := square > 0 // where round brackets are plain characters
		switch c := expr[i]; {
		case c == '\\':
			i++
		case c == '[':
			square++
		case c == ']':
			square = max(square-1, 0)
		case c == '(' && !inClass:
			round++
		case c == ')' && !inClass:
			round--
		case (c == '/' || c == '|') && !inClass && round == 0:
			return i
		}
	}
	return len(expr)
}

// Exactly returns the -run pattern that selects the named test and no other.
func Exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(Spell(name)), "/", "$/^") + "$"
}
