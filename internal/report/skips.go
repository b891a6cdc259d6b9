package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
)

// reasonPrefix starts a pattern for why a test was skipped, in place of its name.
const reasonPrefix = "reason:"

// HoldSkips turns a pass into a hold if a test was skipped that none of the
// patterns allows. The cause then has the list that would allow them all.
func (r *Result) HoldSkips(patterns []string) {
	if r.Verdict == verdict.Fail {
		return
	}
	allowed := newAllowance(patterns)
	var held []Test
	hold := func(t Test) Test {
		held = append(held, t)
		r.Totals.Hold++
		t.Verdict, t.Skipped, t.Known = verdict.Hold, false, false
		t.Output = t.Reason + verdict.HoldLine("it was skipped, and `skips` does not list it") + "\n"
		return t
	}
	spokenFor := parentsOfSkips(r.Tests)
	for i, t := range r.Tests {
		if !t.Skipped || t.HasSubtests && spokenFor[t.Package+"."+t.Name] || allowed.covers(t) {
			continue
		}
		if t.counts() && t.Known {
			r.Totals.Known--
		} else if t.counts() {
			r.Totals.Skip--
		}
		r.Tests[i] = hold(t)
	}
	for _, t := range r.unrun {
		if !allowed.covers(t) {
			r.Tests = append(r.Tests, hold(t))
		}
	}
	if len(held) > 0 && r.Verdict == verdict.Pass {
		r.Verdict, r.Cause = verdict.Hold, "tests were skipped; to allow that, give the leaf "+skipsLine(patterns, held)
	}
}

// parentsOfSkips returns each test, as PACKAGE.NAME, that has a skipped one below it.
func parentsOfSkips(tests []Test) map[string]bool {
	parents := map[string]bool{}
	for _, t := range tests {
		for i, c := range t.Name {
			if t.Skipped && c == '/' {
				parents[t.Package+"."+t.Name[:i]] = true
			}
		}
	}
	return parents
}

// An allowance is the skips that a leaf lists. In a pattern * is any text.
type allowance struct {
	names   []*regexp.Regexp // for a name, alone or after its package and a dot, and so for its subtests
	reasons []*regexp.Regexp // for a whole line of the reason, after any place that go test put first
}

func newAllowance(patterns []string) (a allowance) {
	for _, pattern := range patterns {
		pattern, isReason := strings.CutPrefix(pattern, reasonPrefix)
		pattern = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		if isReason {
			a.reasons = append(a.reasons, regexp.MustCompile(`(?m)^[ \t]*(\S+:\d+: )?`+pattern+`\r?$`))
		} else {
			a.names = append(a.names, regexp.MustCompile(`(?s)^`+pattern+`($|/)`))
		}
	}
	return a
}

func (a allowance) covers(t Test) bool {
	names := func(p *regexp.Regexp) bool { return p.MatchString(t.Name) || p.MatchString(t.Package+"."+t.Name) }
	explains := func(p *regexp.Regexp) bool { return p.MatchString(t.Reason) }
	return slices.ContainsFunc(a.names, names) || slices.ContainsFunc(a.reasons, explains)
}

// unspellable finds what a plan refuses in a name, or a table would not show as it is.
var unspellable = regexp.MustCompile(`[^\pL\pM\pN\pP\pS ]+|  +|\x{FFFD}+|^` + reasonPrefix)

// skipsLine returns the key skips, as a plan has it, with the patterns and one for each test.
func skipsLine(patterns []string, tests []Test) string {
	var quoted []string
	seen := map[string]bool{}
	add := func(pattern string) {
		if !seen[pattern] {
			seen[pattern], quoted = true, append(quoted, strconv.Quote(pattern))
		}
	}
	for _, pattern := range patterns {
		add(pattern)
	}
	for _, t := range tests {
		name := t.Name
		if name == wholePackage {
			name = t.Package + "." + name
		}
		add(unspellable.ReplaceAllString(name, "*"))
	}
	return "skips = [" + strings.Join(quoted, ", ") + "]"
}
