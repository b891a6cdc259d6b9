// Package reads puts a tape between a .tri program and the world. It spells the
// program's outside reads as a tape has them, and hands them to the case's recording
// or replay.
package reads

import (
	"context"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// Run runs a program that was compiled from file, with the tape of the call's session.
func Run(
	ctx context.Context, call runner.Call, file *runner.File, program *interp.Program, in *interp.Input,
) (interp.Result, error) {
	run := &tapecase.Run{Call: call, Program: file, Args: in.Args, HasBindings: in.Host != nil}
	if recording, ok := call.Session.(*tapecase.Recording); ok {
		return record(ctx, recording, run, program, in)
	}
	return replay(ctx, call.Session.(*tapecase.Replay), run, program, in)
}

func record(
	ctx context.Context, to *tapecase.Recording, run *tapecase.Run, program *interp.Program, in *interp.Input,
) (interp.Result, error) {
	if err := to.StartRun(run); err != nil {
		return interp.Result{}, err
	}
	in.Outside, in.Mask = recorder{to}, run.Mask
	result, err := program.Run(ctx, in)
	if end := endOf(&result, err, run.Mask); end != nil {
		if err := to.EndRun(end); err != nil {
			return result, err
		}
	}
	return result, err
}

// A recorder asks the world, and keeps each answer.
type recorder struct{ to *tapecase.Recording }

// Answer implements interp.Outside. The program gets no answer that is not on the tape.
func (r recorder) Answer(read *interp.Read) (interp.Answer, error) {
	if read.Bound { // no replay will call the function, so none will make its requests
		defer r.to.SkipRequests()()
	}
	line := question(read)
	answer, err := read.Live()
	if err != nil {
		return answer, err
	}
	keepAnswer(line, answer, r.to.KeepsCauses())
	return answer, r.to.Add(line)
}

func replay(
	ctx context.Context, from *tapecase.Replay, run *tapecase.Run, program *interp.Program, in *interp.Input,
) (interp.Result, error) {
	bounded, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := from.StartRun(run, stop); err != nil {
		return interp.Result{}, err
	}
	in.Outside, in.Mask, in.Args = player{from}, run.Mask, run.Args
	result, err := program.Run(bounded, in)
	if result.Refused {
		return result, nil
	}
	outcome, err := from.EndRun(ctx, endOf(&result, err, run.Mask), err)
	if outcome == nil || outcome.Verdict == tape.Completed {
		return result, err
	}
	// A test that failed within what the tape has is a fail, which outranks the hold of a
	// tape that is too short.
	if tapecase.Verdict(outcome.Verdict) == verdict.Hold && run.Call.File.Role == runner.SelfJudged && result.Exit != 0 {
		result.Notes = append(result.Notes, outcome.Error())
		return result, nil
	}
	result.Exit = 0 // the run has no result
	return result, from.Abort(outcome)
}

// A player answers from a tape, and never asks the world.
type player struct{ from *tapecase.Replay }

// Answer implements interp.Outside.
func (p player) Answer(read *interp.Read) (interp.Answer, error) {
	kept, err := p.from.Answer(question(read))
	if err != nil {
		return interp.Answer{}, err
	}
	return keptAnswer(kept)
}

// endOf returns how a run ended, or nil if it did not end by itself.
func endOf(result *interp.Result, err error, mask tape.Edit) *tape.End {
	cause, held := verdict.Held(err)
	if err != nil && !held {
		return nil
	}
	end := &tape.End{Exit: result.Exit, Fault: tape.Text(mask.Apply(result.Fault)), State: stateText(result.State)}
	if held {
		hidden := tape.Text(mask.Apply(cause))
		end.Hold = &hidden
	}
	return end
}
