package console

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/internal/runtime/shell"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// A judge decides, for each program of a block or a case, whether it has crashed
// and whether the header allows that. A command's own status cannot tell, since it
// is that of one program among several.
type judge struct {
	kind     casefile.Kind
	sawCrash atomic.Bool
}

// A wrappedCrashError is how a Func reports that the process which it wraps has crashed.
type wrappedCrashError string

func (c wrappedCrashError) Error() string { return string(c) }

// exitPanic is the status of a Go program that panics.
const exitPanic = 2

func (j *judge) status(end shell.Ending) (int, error) {
	watch := command.Classify(end.Stderr)
	result := runner.Result{Exit: end.Exit}
	var (
		wrapped  wrappedCrashError
		signal   *proc.SignalError
		panicked *usercode.PanicError
	)
	switch wanted := j.kind == casefile.Crash; {
	case watch.Raced():
		return 0, usercode.ErrRace
	case wanted && errors.As(end.Err, &signal):
		j.sawCrash.Store(true)
		return signal.Status(), nil
	case wanted && errors.As(end.Err, &panicked):
		j.sawCrash.Store(true)
		_, err := fmt.Fprintf(end.Notice, "panic: %s\n", panicked.Value)
		return exitPanic, err
	case errors.As(end.Err, &wrapped):
		result.Breakage.Crash = string(wrapped)
	case end.Err != nil:
		return 0, end.Err
	case end.Notice == nil: // a Func's status means what its author likes
		result.Breakage.Crash = cmp.Or(watch.Crash(end.Exit), runner.CrashOfStatus(end.Exit))
	}
	return end.Exit, j.allow(&result)
}

// allow returns an error for a crash that the kind does not declare.
func (j *judge) allow(result *runner.Result) error {
	const remedy = `%s; if that is the point, put <!-- #{ kind = %q } --> above the block`
	switch {
	case result.Breakage.Crash == "", j.kind == casefile.Fault:
		return nil
	case result.NotStarted(): // no evidence about the program, so not of a known bug either
		return fmt.Errorf(remedy, result.Breakage.Crash, casefile.Fault)
	case j.kind == casefile.Crash:
		j.sawCrash.Store(true)
		return nil
	}
	return runner.Misbehaviour(fmt.Errorf(remedy, result.Breakage.Crash, casefile.Crash))
}
