package publish

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/revert"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// Annotations returns one for each finding. They are
// errors unless the run is a pass in spite of them.
func Annotations(r *mutate.Report) (all []report.Annotation) {
	level := report.Error
	if r.Verdict == verdict.Pass {
		level = report.Warning
	}
	paths := map[*mutate.Source]string{}
	for _, m := range r.Findings() {
		if paths[m.Source] == "" {
			paths[m.Source] = report.RepositoryPath(m.Source.Path)
		}
		a := report.Annotation{
			Level: level, File: paths[m.Source], Line: m.Line, EndLine: m.LastLine(),
			Title:   "mutant " + string(m.Fate) + ": " + m.What(),
			Message: advice[m.Fate] + "\n" + led("- ", m.Before) + "\n" + led("+ ", m.After),
		}
		if more := m.More(); more != "" {
			a.Message += "\n" + more
		}
		// GitHub takes columns only within one line.
		if a.EndLine == a.Line {
			a.Column = m.Column
			a.EndColumn = m.Column + utf8.RuneCountInString(m.Source.Text[m.Shown.Start:m.Shown.End]) - 1
		}
		all = append(all, a)
	}
	if r.Error != "" {
		all = append(all, report.Annotation{Level: report.Error, Title: "tri mutate", Message: r.Error})
	}
	return all
}

// RevertAnnotations returns the cause of a verdict that is no pass, and a warning at each
// test that then proves nothing.
func RevertAnnotations(r *revert.Report) (all []report.Annotation) {
	if r.Verdict == verdict.Pass {
		return nil
	}
	for _, t := range r.Tests {
		all = append(all, report.Annotation{
			Level: report.Warning, File: t.File, Line: t.Line,
			Title: t.Name + " " + t.Outcome.Meaning(), Message: cmp.Or(t.Detail, "It does not prove the change."),
		})
	}
	cause := cmp.Or(r.Error, r.Cause)
	return append(all, report.Annotation{Level: report.Error, Title: "tri mutate revert", Message: cause})
}

var advice = map[mutate.Fate]string{
	mutate.Survived:  "The tests still pass with this change:",
	mutate.Unreached: "No test runs this code, so none would notice this change:",
}

func led(lead, text string) string { return lead + strings.ReplaceAll(text, "\n", "\n"+lead) }
