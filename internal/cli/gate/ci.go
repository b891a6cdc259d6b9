package gate

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
)

// cases returns a case for each leaf, and then those of the leaves' own reports.
func (s summary) cases() []report.Test {
	var leaves, tests []report.Test
	for _, o := range s.Outcomes {
		leaves = append(leaves, s.leafCase(o))
		for _, t := range o.Tests() {
			t.Package = s.title(o) + ": " + t.Package
			tests = append(tests, t)
		}
	}
	return slices.Concat(leaves, tests)
}

func (s summary) leafCase(o gate.Outcome) report.Test {
	t := report.Test{Package: "gate", Name: s.title(o), Verdict: o.Verdict, Elapsed: o.Elapsed(), Output: s.note(o)}
	if o.Verdict == verdict.Pass {
		return t
	}
	// Without a report, a compiler or a linter may have named the place. Else it is the leaf's.
	if o.Leaf.Report == "" {
		t.Output = strings.Join(append([]string{t.Output}, o.Tail(tailLines)...), "\n")
		located := []report.Test{{Output: t.Output}}
		report.Locate(located, disk.From(s.plan.Dir, o.Leaf.Dir))
		t.File, t.Line = located[0].File, located[0].Line
	}
	if t.File == "" {
		t.File, t.Line = report.RepositoryPath(s.plan.Path), o.Leaf.Line()
	}
	return t
}
