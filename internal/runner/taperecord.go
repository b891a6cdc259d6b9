package runner

import (
	"context"
	"fmt"
	"io"

	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/verdict"
)

// A deck runs a compiled program: as it is, onto a tape, or from one.
type deck func(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error)

func live(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error) {
	return program.Run(ctx, in)
}

// A Recording is the embedded runtime, for one call, with its outside reads
// written to a tape. A run that has no result leaves the tape without its end.
type Recording struct {
	Tri *Tri
	// Begin is called once the program has compiled. It returns the place for the
	// tape, and its first line but for the arguments.
	Begin func(program *File) (io.Writer, tape.Start, error)

	recorder *tape.Recorder
}

// A TapeError is a failure to write a tape, which is no fault of the program.
type TapeError struct{ error }

func (e TapeError) Error() string { return "the tape cannot be written: " + e.error.Error() }

// Run implements Runtime.
func (r *Recording) Run(ctx context.Context, call *Call) (int, error) {
	return r.Tri.runTaped(ctx, call, func(ctx context.Context, program *interp.Program, in *interp.Input) (result interp.Result, err error) {
		to, start, err := r.Begin(call.File)
		if err != nil {
			return result, TapeError{err}
		}
		start.Args = tape.Convert[tape.Text](in.Args)
		if r.recorder = tape.Record(to, start); r.recorder.Err() != nil {
			return result, TapeError{r.recorder.Err()}
		}
		in.Outside = r
		result, err = program.Run(ctx, in)
		if end, ended := endOf(&result, err); ended {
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
	keepAnswer(line, answer)
	if err := r.recorder.Read(line); err != nil {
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
func endOf(result *interp.Result, err error) (end tape.End, ended bool) {
	end = tape.End{Exit: result.Exit, Fault: tape.Text(result.Fault), State: stateText(result.State)}
	cause, held := verdict.Held(err)
	if held {
		end.Hold = (*tape.Text)(&cause)
	}
	return end, held || err == nil
}
