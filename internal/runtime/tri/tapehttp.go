package tri

import (
	"context"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// An HTTP tape belongs to the case and not to one run, so the runtime only adds its
// outside reads to it. They have no state: the transcript judges the output, which
// depends on the day's ports and stand-ins.

// httpReads returns what answers the call's outside reads, or nil if it has no HTTP tape.
func httpReads(call runner.Call) interp.Outside {
	switch session := call.Session.(type) {
	case *tapecase.Recording:
		return recordedReads{session}
	case *tapecase.Replay:
		return replayedReads{session}
	}
	return nil
}

func answeredBy(outside interp.Outside) tapedExecutor {
	return func(ctx context.Context, _ *runner.File, program *interp.Program, in *interp.Input) (interp.Result, error) {
		in.Outside = outside
		return program.Run(ctx, in)
	}
}

type recordedReads struct{ *tapecase.Recording }

func (r recordedReads) Answer(read *interp.Read) (answer interp.Answer, err error) {
	ask := func() { answer, err = read.Live() }
	if read.Bound {
		r.Unrecorded(ask)
	} else {
		ask()
	}
	if err != nil {
		return answer, err
	}
	line := question(read)
	line.State = ""
	keepAnswer(line, answer, true)
	r.Add(line)
	return answer, nil
}

type replayedReads struct{ replay *tapecase.Replay }

func (r replayedReads) Answer(read *interp.Read) (interp.Answer, error) {
	asked := question(read)
	asked.State = ""
	kept, err := r.replay.Answer(asked)
	if err != nil {
		return interp.Answer{}, err
	}
	return keptAnswer(kept)
}
