package tri

import (
	"context"
	"errors"
	"fmt"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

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
	if from.Start.HTTP != nil {
		return replay, fmt.Errorf("%s is the HTTP tape of a case, and only tri test or go test replays it", from.Name())
	}
	p := &player{masks: tapecase.MasksOf(call)}
	p.Replayer, err = from.Replay()
	if err != nil {
		return replay, err
	}
	call.Args = editAll(tape.Convert[string](from.Start.Args), p.masks.Restore)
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

// A player answers outside reads from a tape.
type player struct {
	*tape.Replayer
	masks   tapecase.Masks
	stop    context.CancelCauseFunc
	outcome *tape.Outcome
}

func (p *player) run(outer context.Context, file *runner.File, program *interp.Program, in *interp.Input) (interp.Result, error) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	p.stop, in.Outside, in.Mask = stop, p, p.masks.Hide
	p.stopIfSpent()
	result, err := program.Run(ctx, in)
	end, ended := endOf(&result, err, p.masks)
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
	outcome, tapeErr := p.End(file.Path, end)
	if tapeErr != nil {
		return result, tapeErr
	}
	p.outcome = outcome
	return result, err
}

// stopIfSpent ends the run soon after the last read of an unfinished tape. It can
// prove no more, and the recorder may have been killed because it never ends.
func (p *player) stopIfSpent() {
	if out := p.Spent(); out != nil {
		p.stop(tapecase.CaseError(out))
	}
}

// Answer implements interp.Outside. It never asks the world.
func (p *player) Answer(read *interp.Read) (interp.Answer, error) {
	kept, err := p.Replayer.Answer(question(read).Edited(p.masks.Hide))
	if out := (*tape.Outcome)(nil); errors.As(err, &out) {
		err = tapecase.CaseError(out)
	}
	if err != nil {
		return interp.Answer{}, err
	}
	answer, err := keptAnswer(kept.Edited(p.masks.Restore))
	if err != nil {
		return answer, err
	}
	p.stopIfSpent()
	return answer, nil
}
