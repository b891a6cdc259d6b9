package runner

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// NotStarted reports whether the status is a shell's for a program that it could not start.
func (r *Result) NotStarted() bool {
	return r.Breakage.Crash != "" && (r.Exit == 126 || r.Exit == 127)
}

// Crashed reports whether the program died by a signal or a panic.
func (r *Result) Crashed() bool { return r.Breakage.Crash != "" && !r.NotStarted() }

func (c Call) wantsCrash() bool {
	if len(c.Case.Steps) == 0 {
		// A runtime with a format of its own judges each of its commands itself.
		return c.Case.Kind == casefile.Crash && c.File.Parsed == nil
	}
	return c.Case.Steps[c.Step].Kind == casefile.Crash
}

// exitPanic is the status of a Go program that panics.
const exitPanic = 2

// crashAsResult gives a run that crashed the status and the message that a shell
// would show. It returns any other error as it is.
func crashAsResult(call Call, result *Result, err error) error {
	var signal *proc.SignalError
	var panicked *usercode.PanicError
	switch {
	case errors.As(err, &signal):
		result.Exit, result.Breakage.Crash = signal.Status(), "the program died by a signal"
		return nil
	case errors.As(err, &panicked):
		result.Exit, result.Breakage.Crash = exitPanic, "the function panics"
		_, err = fmt.Fprintf(call.Stderr, "panic: %s\n", panicked.Value)
	}
	return err
}

var goTrace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(\[signal .*\n)?\n(goroutine \d+ .*\[.*\]:|runtime stack:)$`)
})

// WithoutTrace cuts the stack trace from what a Go program wrote as it crashed. Its
// addresses vary from run to run, and its lines with every edit.
func WithoutTrace(stream string) string {
	if at := goTrace().FindStringIndex(stream); at != nil {
		return stream[:at[0]]
	}
	return stream
}

type misbehaviour struct{ error }

func (e misbehaviour) Unwrap() error { return e.error }

// Misbehaviour marks an error as the doing of the program under test, so that it
// is evidence of a known bug. Time-outs, signals and panics need no mark.
func Misbehaviour(err error) error { return misbehaviour{err} }

// isMisbehaviour reports whether the error of a run is the doing of the program
// under test, and not of its set-up or its host.
func isMisbehaviour(err error) bool {
	return TimedOut(err) || errors.Is(err, usercode.ErrRace) || errors.As(err, new(misbehaviour)) || errors.As(err, new(*DivergenceError)) ||
		errors.As(err, new(*usercode.PanicError)) || errors.As(err, new(*proc.SignalError)) ||
		errors.As(err, new(*proc.CeilingError)) || errors.As(err, new(*proc.OutputError))
}

// ProgramRan reports whether all that is wrong with the attempt, if anything, is
// the doing of the program under test.
func (a *Attempt) ProgramRan() bool {
	notStarted := slices.ContainsFunc(a.Results, func(r Result) bool { return r.NotStarted() })
	return !notStarted && (a.Err == nil || a.misbehaved)
}
