package tri

import (
	"context"
	"errors"
	"fmt"

	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/verdict"
)

// TapeVerdict returns what a replay's verdict counts as: only completed is a pass.
func TapeVerdict(v tape.Verdict) verdict.Verdict {
	switch v {
	case tape.Completed:
		return verdict.Pass
	case tape.Diverged:
		return verdict.Fail
	default:
		return verdict.Hold
	}
}

// A Replay is a run that a tape answered.
type Replay struct {
	runner.Result // its Exit is the program's, if it ended by itself
	Outcome       *tape.Outcome
	Held          error // the hold that ended it, if one did
}

// Replay runs a call with the tape's arguments, and answers all its outside reads
// from the tape. An error means that there is no verdict.
func (t *Runtime) Replay(ctx context.Context, call runner.Call, from *tape.Tape) (Replay, error) {
	return run{t, t.Bind}.replay(ctx, call, from)
}

func (r run) replay(ctx context.Context, call runner.Call, from *tape.Tape) (replay Replay, err error) {
	p := new(player)
	p.Replayer, err = from.Replay()
	if err != nil {
		return replay, err
	}
	call.Args = tape.Convert[string](from.Start.Args)
	replay.Result, err = r.runTaped(ctx, call, p.run)
	switch _, held := verdict.Held(err); {
	case err != nil && (!held || p.outcome == nil):
		return replay, err
	case p.outcome == nil:
		return replay, errors.New("the program is refused, so nothing was replayed")
	}
	replay.Outcome, replay.Held = p.outcome, err
	return replay, nil
}

// A player is the world as a tape remembers it.
type player struct {
	*tape.Replayer
	stop    context.CancelCauseFunc
	outcome *tape.Outcome
}

func (p *player) run(outer context.Context, file *runner.File, program *interp.Program, in *interp.Input) (interp.Result, error) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	p.stop, in.Outside = stop, p
	p.stopIfSpent()
	result, err := program.Run(ctx, in)
	end, ended := endOf(&result, err)
	switch stopped := p.Stopped(); {
	case errors.As(stopped, &p.outcome):
		return result, nil
	case stopped != nil, result.Refused:
		return result, stopped
	case !ended && outer.Err() == nil:
		return result, fmt.Errorf("%w (replaying %s)", err, p.Place())
	case !ended:
		return result, err
	}
	outcome, trouble := p.End(file.Path, end)
	if trouble != nil {
		return result, trouble
	}
	p.outcome = outcome
	return result, err
}

// stopIfSpent ends the run soon after the last read of an unfinished tape. It can
// prove no more, and the recorder may have been killed because it never ends.
func (p *player) stopIfSpent() {
	if out := p.Spent(); out != nil {
		p.stop(asCaseError(out))
	}
}

// Answer implements interp.Outside. It never asks the world.
func (p *player) Answer(read *interp.Read) (interp.Answer, error) {
	kept, err := p.Replayer.Answer(question(read))
	if out := (*tape.Outcome)(nil); errors.As(err, &out) {
		err = asCaseError(out)
	}
	if err != nil {
		return interp.Answer{}, err
	}
	answer, err := keptAnswer(kept)
	if err != nil {
		return answer, fmt.Errorf("the tape is damaged: %w", err)
	}
	p.stopIfSpent()
	return answer, nil
}

// asCaseError returns the error with which a replay that did not complete ends its case.
func asCaseError(out *tape.Outcome) error {
	if TapeVerdict(out.Verdict) == verdict.Hold {
		return &verdict.HoldError{Cause: out.Error()}
	}
	return out
}
