package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// recordOutside runs a case against the outside world, if its tape is to be recorded
// anew. It passes if the case can go on to be judged.
func (e *engine) recordOutside(ctx context.Context, j job) outcome.Outcome {
	out := outcome.Outcome{Verdict: verdict.Pass}
	recording, err := e.runner.Record(ctx, &j.file.File, j.c)
	switch {
	case recording == nil && err == nil:
		return out
	case errors.As(err, new(runner.NotRecordedError)):
		out.Preface = []string{err.Error()}
		return out
	case err != nil:
		return outcome.Failure(err)
	}

	attempt := e.runner.Run(ctx, runner.Request{File: &j.file.File, Case: j.c, Recording: recording})
	attempt.Release()
	out = j.mayKeepTape(attempt)
	said, err := recording.Finish(out.Verdict == verdict.Pass && e.selectsResult(j, attempt.Findings().Blocks))
	if err != nil {
		out.Verdict, out.Err = verdict.Fail, errors.Join(out.Err, err)
	}
	if out.Verdict != verdict.Pass {
		said = recording.Name() + " is not recorded"
	}
	if said != "" {
		out.Preface = []string{said}
	}
	return out
}

// mayKeepTape passes if the tape of a recorded run may replace the old one. That of a run
// which fails may: its replay shows the failure.
func (j job) mayKeepTape(attempt *runner.Attempt) outcome.Outcome {
	found := attempt.Findings()
	// 1. A run that has no result, or that skipped itself, has left a tape that lacks the rest.
	if attempt.Err != nil {
		return noResult(attempt)
	}
	if found.Skip != nil {
		return outcome.Held(found.Skip.Cause)
	}
	// 2. A program that was refused has read nothing.
	if found.Blocked {
		refusal := outcome.Presentation{Output: &attempt.Runs[0]}
		return outcome.Outcome{Blocked: j.file.judgesItself(), Presentation: refusal}
	}
	// 3. The tape of a hold would only ever replay what this host lacks. That goes for a
	// program that says so itself, and for a test block behind a failure, which outranks it.
	if own := j.file.doc.Judge(j.c, attempt.Runs, attempt.Results, format.Start); own.Verdict == verdict.Hold {
		return own
	}
	if anyHeld(found.Blocks) {
		return outcome.Outcome{Blocks: found.Blocks}
	}
	return outcome.Outcome{Verdict: verdict.Pass}
}

func anyHeld(blocks []outcome.Block) bool {
	return slices.ContainsFunc(blocks, func(b outcome.Block) bool { return b.Verdict == verdict.Hold || anyHeld(b.Blocks) })
}
