package engine

import (
	"errors"
	"slices"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func (j job) isKnownBug() bool { return j.c.Known != "" }

// judgeKnownBug turns the outcome of a case that has the key known into a skip, if
// it is evidence of the bug: the program ran, and did not do what is wanted.
func judgeKnownBug(j job, attempt *runner.Attempt, found *runner.Result, out outcome.Outcome) outcome.Outcome {
	// 1. Without the key the verdict stands, and so does a hold or a skip, which shows nothing.
	if !j.isKnownBug() || out.Verdict == verdict.Hold || out.Skip != nil {
		return out
	}
	skip := outcome.Skipped(outcome.KnownBug, j.c.Known)
	// 2. If only some blocks ran and passed, the bug may be in the others.
	if out.Verdict == verdict.Pass && !j.ranWhole(found) {
		return skip
	}
	// 3. Any other pass means that the key is out of date.
	if out.Verdict == verdict.Pass {
		const fixed = "the known bug is fixed, as the case gives the wanted result now: remove `known`"
		return outcome.Failure(j.c.Errorf("known", fixed))
	}
	// 4. A failure that is not the program's own stays one.
	if out.Blocked || !attempt.ProgramRan() || anyHeld(out.Blocks) {
		out.Notes = append(out.Notes,
			"this is no evidence of the known bug, since the case did not run as it is meant to")
		return out
	}
	// 5. Without the wanted result, no fix could ever be noticed. A case that crashed has not
	// been compared, but needs it all the same.
	mismatches := out.Mismatches
	if attempt.Err != nil {
		mismatches = j.file.doc.Judge(j.c, attempt.Runs, attempt.Results, format.Whole).Mismatches
	}
	if slices.ContainsFunc(mismatches, func(m outcome.Mismatch) bool { return m.Missing != outcome.Present }) {
		missing := j.c.Errorf("known", "a known bug needs the wanted result: write it by hand, since no update does")
		return outcome.Outcome{Mismatches: mismatches, Err: errors.Join(missing, attempt.Err)}
	}
	return skip
}
