package tri

import (
	"context"
	"fmt"
	"io"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// A Recording writes the outside reads of one call to a tape. A run that has no
// result leaves the tape without its end.
type Recording struct {
	// Begin is called once the program has compiled. It returns the place for the
	// tape, and its first line but for the arguments.
	Begin func(program *runner.File) (io.Writer, tape.Start, error)

	recorder   *tape.Recorder
	masks      tapecase.Masks
	withCauses bool
}

// A TapeError is a failure to write a tape, which is no fault of the program.
type TapeError struct{ error }

func (e TapeError) Error() string { return "the tape cannot be written: " + e.error.Error() }

// Run makes the call in t, and records it.
func (r *Recording) Run(ctx context.Context, t *Runtime, call runner.Call) (runner.Result, error) {
	return r.record(ctx, run{t, t.Bind}, call)
}

func (r *Recording) record(ctx context.Context, with run, call runner.Call) (runner.Result, error) {
	return with.runTaped(ctx, call, func(ctx context.Context, file *runner.File, program *interp.Program, in *interp.Input) (result interp.Result, err error) {
		to, start, err := r.Begin(file)
		if err != nil {
			return result, TapeError{err}
		}
		r.masks = tapecase.MasksOf(call)
		start.Args = tape.Convert[tape.Text](editAll(in.Args, r.masks.Hide))
		if start.Case != nil {
			start.Case.Args = tape.Convert[tape.Text](editAll(call.Case.Args, r.masks.Hide))
		}
		// Only a Go function can ask for the causes of an error.
		r.withCauses = in.Host != nil
		if r.withCauses {
			start.Version = tape.Version2
		}
		r.recorder = tape.Record(to, start)
		if r.recorder.Err() != nil {
			return result, TapeError{r.recorder.Err()}
		}
		in.Outside, in.Mask = r, r.masks.Hide
		result, err = program.Run(ctx, in)
		if end, ended := endOf(&result, err, r.masks); ended {
			if err := r.recorder.End(end); err != nil {
				return result, TapeError{err}
			}
		}
		return result, err
	})
}

// Answer implements interp.Outside. The program gets no answer that is not on the tape.
func (r *Recording) Answer(read *interp.Read) (interp.Answer, error) {
	line := question(read)
	answer, err := read.Live()
	if err != nil {
		return answer, err
	}
	keepAnswer(line, answer, r.withCauses)
	if err := r.recorder.Read(line.Edited(r.masks.Hide)); err != nil {
		return answer, TapeError{fmt.Errorf("at %s, %s: %w", line.At, line.Name, err)}
	}
	return answer, nil
}

// Summary describes the tape, and reports whether one was begun.
func (r *Recording) Summary() (tape.Summary, bool) {
	if r.recorder == nil {
		return tape.Summary{}, false
	}
	return r.recorder.Summary(), true
}

// endOf returns how a run ended, if it ended by itself.
func endOf(result *interp.Result, err error, masks tapecase.Masks) (end tape.End, ended bool) {
	end = tape.End{Exit: result.Exit, Fault: tape.Text(masks.Hide.Apply(result.Fault)), State: stateText(result.State)}
	cause, held := verdict.Held(err)
	if held {
		hidden := tape.Text(masks.Hide.Apply(cause))
		end.Hold = &hidden
	}
	return end, held || err == nil
}

func editAll(texts []string, edit tape.Edit) (edited []string) {
	for _, text := range texts {
		edited = append(edited, edit.Apply(text))
	}
	return edited
}
