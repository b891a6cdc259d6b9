package engine

import (
	"errors"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// judgeRun gives the verdict on one run of a case. It records nothing.
func judgeRun(j job, attempt *runner.Attempt, found *runner.Result) outcome.Outcome {
	// 1. A case that did not run to its end has no result, so it cannot pass.
	if attempt.Err != nil {
		return withRewrite(judgeUnfinished(j, attempt), found.Rewrite)
	}
	// 2. Output of which a scrub has left nothing is no evidence, whatever is stored.
	if err := j.scrubbedAll(attempt); err != nil {
		return outcome.Failure(err)
	}
	// 3. The runs must be what the file expects. If it judges itself, a failure or a hold of its own stands.
	out := withRewrite(j.judgeFirst(attempt, len(attempt.Runs), format.Whole), found.Rewrite)
	if j.file.judgesItself() && out.Verdict != verdict.Pass {
		return out
	}
	// 4. Blocks that were left out print nothing, so the comments cannot be checked then.
	if !j.ranWhole(found) {
		return out
	}
	// 5. What the file's comments expect must be met, even if the stored result says otherwise.
	out.Unmet = j.unmet(plainRuns(attempt))
	if len(out.Unmet) == 0 {
		return out
	}
	out.Verdict = verdict.Fail
	if j.file.judgesItself() { // it has no transcript that would show the output
		out.Output = &attempt.Runs[len(attempt.Runs)-1]
	}
	return out
}

func (j job) scrubbedAll(attempt *runner.Attempt) error {
	if isCompared := !j.file.judgesItself() || len(j.c.Expect) > 0; !isCompared {
		return nil
	}
	return attempt.ScrubbedAll()
}

// judgeFirst judges the first n runs by what the file expects, and by their kinds.
func (j job) judgeFirst(attempt *runner.Attempt, n int, extent format.Extent) outcome.Outcome {
	out := j.file.doc.Judge(j.c, attempt.Runs[:n], attempt.Results[:n], extent)
	if j.file.judgesItself() {
		return out
	}
	// A kind outranks the stored result, even one that agrees with the run.
	if status := againstKind(j.c, attempt.Results[:n]); status != nil {
		out.Verdict, out.Status = verdict.Fail, status
	}
	return out
}

// withBlocks gives a case the verdict of its worst test block. Where a result is stored, the
// blocks are only a part of the output.
func withBlocks(j job, out outcome.Outcome, found *runner.Result) outcome.Outcome {
	if j.file.judgesItself() {
		out.Blocks, out.Blocked, out.Vacuous = found.Blocks, found.Blocked, found.Vacuous
		out.Verdict = verdict.Worse(out.Verdict, outcome.Worst(found.Blocks))
	}
	return out
}

// withOwnSkip lets a case skip itself. What ran before has been judged, and a failure there stands.
func withOwnSkip(out outcome.Outcome, skip *outcome.Skip) outcome.Outcome {
	if skip == nil || out.Verdict != verdict.Pass {
		return out
	}
	out.Skip = skip
	if skip.Hold {
		out.Verdict, out.Hold = verdict.Hold, skip.Cause
	}
	return out
}

// judgeUnfinished judges a case that did not run to its end.
func judgeUnfinished(j job, attempt *runner.Attempt) outcome.Outcome {
	out := noResult(attempt)

	// 1. A replay that diverged fails. Its recording has only a digest of the output, so it
	// is the expectation that can show how that differs.
	var divergence *runner.DivergenceError
	if errors.As(attempt.Err, &divergence) {
		out.Mismatches = j.file.doc.Judge(j.c, attempt.Runs, attempt.Results, format.OutputOnly).Mismatches
		if out.Mismatches != nil {
			out.Output = nil
		}
		out.Notes = []string{divergence.Advice}
		return out
	}
	// 2. If no run had ended before, the error or the hold is all that there is.
	ended := len(attempt.Runs) - 1
	if ended < 1 {
		return out
	}
	// 3. A failure among those that had ended outranks a hold.
	earlier := j.judgeFirst(attempt, ended, format.Start)
	if out.Verdict == verdict.Hold && earlier.Verdict == verdict.Fail {
		return earlier
	}
	// 4. Beside an error their differences are shown, since they may be its cause.
	out.Mismatches = earlier.Mismatches
	return out
}

// noResult returns the outcome of the attempt's error.
func noResult(attempt *runner.Attempt) outcome.Outcome {
	if cause, ok := verdict.Held(attempt.Err); ok {
		return outcome.Held(cause)
	}
	out := outcome.Failure(attempt.Err)
	out.Log = attempt.Findings().Log
	out.TimedOut, out.SharedErr = runner.TimedOut(attempt.Err), errors.As(attempt.Err, new(runner.SharedError))
	if n := len(attempt.Runs); n > 0 {
		out.Output = &attempt.Runs[n-1]
	}
	return out
}
