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

// recordOutside runs a case against the outside world, if its runtime wants a new
// recording of that. It passes if the case can go on to be judged.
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
	found := attempt.Findings()
	own := j.file.doc.Judge(j.c, attempt.Runs, attempt.Results, format.Start)
	switch {
	case attempt.Err != nil:
		out = noResult(attempt)
	case found.Skip != nil: // the tape would lack all that comes after the skip
		out = outcome.Held(found.Skip.Cause)
	case found.Blocked:
		out = outcome.Outcome{
			Blocked:      j.file.judgesItself(),
			Presentation: outcome.Presentation{Output: &attempt.Runs[0]},
		}
	case own.Verdict == verdict.Hold: // a program that says so itself
		out = own
	case anyHeld(found.Blocks): // behind a failure, which outranks it; it would only ever replay this host's lack
		out = outcome.Outcome{Blocks: found.Blocks}
	}

	said, err := recording.Finish(out.Verdict == verdict.Pass && e.selectsResult(j, found.Blocks))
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

func anyHeld(blocks []outcome.Block) bool {
	return slices.ContainsFunc(blocks, func(b outcome.Block) bool { return b.Verdict == verdict.Hold || anyHeld(b.Blocks) })
}
