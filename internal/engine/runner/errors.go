package runner

import (
	"errors"
	"slices"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// A SharedError is one that every case of the suite is going to have, such as a
// missing program. A report says it once.
type SharedError struct{ error }

// Shared marks err as a SharedError.
func Shared(err error) error { return SharedError{err} }

// Unwrap returns the cause.
func (e SharedError) Unwrap() error { return e.error }

type misbehaviour struct{ error }

func (e misbehaviour) Unwrap() error { return e.error }

// Misbehaviour marks an error as the doing of the program under test, so that it
// is evidence of a known bug. Time-outs, signals and panics need no mark.
func Misbehaviour(err error) error { return misbehaviour{err} }

// isMisbehaviour reports whether the error of a run is the doing of the program
// under test, and not of its set-up or its host.
func isMisbehaviour(err error) bool {
	_, crashed := ending.OfError(err)
	raced := errors.Is(err, usercode.ErrRace)
	diverged := errors.As(err, new(*DivergenceError))
	return crashed || raced || CrossedLimit(err) || diverged || errors.As(err, new(misbehaviour))
}

// CrossedLimit reports whether err is the end of a case at its own limit on time, memory or output.
func CrossedLimit(err error) bool {
	printedTooMuch := errors.Is(err, errOutputLimit) || errors.As(err, new(*proc.OutputError))
	return TimedOut(err) || errors.As(err, new(*proc.CeilingError)) || printedTooMuch
}

// ProgramRan reports whether all that is wrong with the attempt, if anything, is
// the doing of the program under test.
func (a *Attempt) ProgramRan() bool {
	notStarted := slices.ContainsFunc(a.Results, func(r Result) bool { return r.Ending.Class == ending.NotStarted })
	return !notStarted && (a.Err == nil || a.misbehaved)
}
