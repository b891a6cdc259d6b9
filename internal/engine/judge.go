package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// judgeResult compares a case that ran to its end with its expectation.
func (e *engine) judgeResult(ctx context.Context, j job, attempt *runner.Attempt) outcome.Outcome {
	out := outcome.Outcome{
		Status:     againstKind(j.c, attempt.Results),
		Mismatches: j.file.doc.Match(j.c, attempt.Runs, format.Whole),
		Unmet:      j.unmet(attempt.Runs),
	}
	switch {
	case out.Status != nil: // even if the expectation agrees with it
	case len(out.Unmet) > 0: // likewise
		out.Refusal = &outcome.Refusal{Reason: outcome.Commented}
	case len(out.Mismatches) == 0:
		out.Verdict = verdict.Pass
	case j.isKnownBug(): // its expectation is what is wanted, so nothing may change it
	case e.NoUpdate:
		out.Refusal = &outcome.Refusal{Reason: outcome.NoUpdate}
	default:
		return e.proposeEdit(ctx, j, attempt, out)
	}
	return out
}

// judgeError judges a case that did not run to its end.
func judgeError(j job, attempt *runner.Attempt) outcome.Outcome {
	out := noResult(attempt)
	var divergence *runner.DivergenceError
	switch {
	case errors.As(attempt.Err, &divergence):
		// A recording has only a digest of the output, so it is the expectation that can
		// show how that differs.
		out.Mismatches = j.file.doc.Match(j.c, attempt.Runs, format.OutputOnly)
		if out.Mismatches != nil {
			out.Output = nil
		}
		out.Notes = []string{divergence.Advice}
	case out.Verdict == verdict.Hold:
		if failure, failed := failureBeforeHold(j, attempt); failed {
			return failure
		}
	default:
		out.Mismatches = j.earlierMismatches(attempt)
	}
	return out
}

func noResult(attempt *runner.Attempt) outcome.Outcome {
	if cause, ok := verdict.Held(attempt.Err); ok {
		return outcome.Held(cause)
	}
	out := outcome.Failure(attempt.Err)
	out.TimedOut, out.SharedErr = runner.TimedOut(attempt.Err), errors.As(attempt.Err, new(runner.SharedError))
	if n := len(attempt.Runs); n > 0 {
		out.Output = &attempt.Runs[n-1]
	}
	return out
}

// failureBeforeHold judges the steps that ended before one held, since a fail outranks a hold.
func failureBeforeHold(j job, attempt *runner.Attempt) (out outcome.Outcome, failed bool) {
	ended := len(attempt.Runs) - 1
	switch {
	case ended < 1:
		return out, false
	case j.file.SourceTest:
		out = judgeSourceTest(attempt, ended)
		return out, out.Verdict == verdict.Fail
	}
	out.Status = againstKind(j.c, attempt.Results[:ended])
	if out.Status == nil {
		out.Mismatches = j.file.doc.Match(j.c, attempt.Runs[:ended], format.Start)
	}
	return out, out.Status != nil || len(out.Mismatches) > 0
}

// judgeSourceTest passes a source test whose first n steps exit 0.
func judgeSourceTest(attempt *runner.Attempt, n int) outcome.Outcome {
	for i := range n {
		run, result := &attempt.Runs[i], &attempt.Results[i]
		if run.Exit == 0 {
			continue
		}
		interpreted := result.Statuses.Reserved()
		if cause := holdCause(run); cause != "" && !interpreted {
			return outcome.Held(cause)
		}
		saysWhy := run.Stderr != "" || outcome.Worst(result.Blocks) != verdict.Pass
		status := &outcome.WrongStatus{Exit: run.Exit, Explained: interpreted && saysWhy}
		if n > 1 {
			status.Step = i + 1
		}
		return outcome.Outcome{Status: status, Output: run}
	}
	return outcome.Outcome{Verdict: verdict.Pass}
}

// holdCause returns why a program says that it cannot run here, or "". Exit 2 alone
// is no hold, since a Go panic and a shell's syntax error exit 2 as well.
func holdCause(run *transcript.Run) string {
	if run.Exit != verdict.Hold.Exit() {
		return ""
	}
	for line := range strings.Lines(run.Stderr + "\n" + run.Stdout) {
		if cause, ok := verdict.CutHoldLine(line); ok {
			return cause
		}
	}
	return ""
}
