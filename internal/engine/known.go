package engine

import (
	"errors"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func (j job) isKnownBug() bool { return j.c.Known != "" || j.knownParts() != nil }

func (j job) knownParts() []format.KnownBug {
	if divided, ok := j.file.doc.(format.Divided); ok {
		return divided.KnownBugs(j.c)
	}
	return nil
}

const bugIsFixed = "the known bug is fixed, as the case gives the wanted result now: remove `known`"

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
	parts := j.knownParts()
	if out.Verdict == verdict.Pass && parts == nil {
		return outcome.Failure(j.c.Errorf("known", bugIsFixed))
	}
	// 4. A failure that is not the program's own stays one.
	if out.Blocked || !attempt.ProgramRan() || anyHeld(out.Blocks) || j.scrubbedAll(attempt) != nil {
		out.Notes = append(out.Notes,
			"this is no evidence of the known bug, since the case did not run as it is meant to")
		return out
	}
	// 5. Among several commands, only the one with the bug is excused.
	if parts != nil {
		return judgeKnownParts(parts, attempt, out)
	}
	// 6. Without the wanted result, no fix could ever be noticed. A case that crashed has not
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

// judgeKnownParts skips a case if one run of each part went wrong, and no other run did.
func judgeKnownParts(parts []format.KnownBug, attempt *runner.Attempt, out outcome.Outcome) outcome.Outcome {
	var wrong []int
	for _, m := range out.Mismatches {
		wrong = append(wrong, m.Runs...)
	}
	reached := len(attempt.Runs)
	if attempt.Err != nil {
		// An error of a key, such as a kind that was not met, is about the block that has just ended.
		if errors.As(attempt.Err, new(*casefile.Error)) {
			reached--
		}
		wrong = slices.Compact(append(wrong, reached-1))
	}
	excused := 0
	for _, part := range parts {
		isOutside := func(run int) bool { return !part.IsWhole && (run < part.First || run >= part.End) }
		switch n := len(slices.DeleteFunc(slices.Clone(wrong), isOutside)); {
		case n == 0 && part.End <= reached:
			out.Verdict, out.Err = verdict.Fail, errors.Join(out.Err, part.Keys.Errorf("known", bugIsFixed))
			return out
		case n == 1:
			excused++
		}
	}
	if excused == 0 || excused < len(wrong) {
		out.Notes = append(out.Notes, "`known` excuses one command of its own block, and more is wrong here; "+
			"no update records a case with a known bug, so write what is wanted by hand")
		return out
	}
	return outcome.Skipped(outcome.KnownBug, parts[0].Keys.Known)
}
