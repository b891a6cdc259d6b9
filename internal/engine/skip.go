package engine

import (
	"errors"
	"slices"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func (j job) isKnownBug() bool { return j.c.Known != "" }

// ranWhole reports whether the selection cannot have left out any of the case's blocks.
func (j job) ranWhole(found runner.Result) bool {
	return !j.file.SourceTest || j.match == testname.All || len(found.Blocks) == 0 && !found.Deselected
}

// judgeKnownBug turns the outcome of a case that has the key known into a skip, if
// it is evidence of the bug: the program ran, and did not do what is wanted.
func judgeKnownBug(j job, attempt *runner.Attempt, out outcome.Outcome) outcome.Outcome {
	skip := outcome.Skipped(outcome.KnownBug, j.c.Known)
	switch {
	case out.Verdict == verdict.Pass && !j.ranWhole(attempt.Findings()):
		return skip // the bug may be in a block that was not selected
	case out.Verdict == verdict.Pass:
		return outcome.Failure(j.c.Errorf("known", "the known bug is fixed, as the case gives the wanted result now: remove `known`"))
	case out.Verdict == verdict.Hold:
		return out
	case out.Blocked || !attempt.ProgramRan() || anyHeld(out.Blocks):
		out.Notes = append(out.Notes, "this is no evidence of the known bug, since the case did not run as it is meant to")
		return out
	case j.file.SourceTest, j.file.script && attempt.Err != nil: // the file itself says what is wanted
		return skip
	}
	// A case that crashed has not been compared, but needs its wanted result all the same.
	mismatches := out.Mismatches
	if attempt.Err != nil {
		mismatches = j.file.doc.Match(j.c, attempt.Runs, format.Whole)
	}
	if !slices.ContainsFunc(mismatches, func(m outcome.Mismatch) bool { return m.Missing != outcome.Present }) {
		return skip
	}
	return outcome.Outcome{
		Mismatches: mismatches,
		Err:        errors.Join(j.c.Errorf("known", "a known bug needs the wanted result: write it by hand, since no update does"), attempt.Err),
	}
}
