// Package usercode calls Go code of the user's in this process, so that however
// it ends, only its own case fails.
package usercode

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// grace is how long code that heeds its context has to return, so that its
// clean-ups do not run under it.
const grace = 100 * time.Millisecond

// ErrRace is the error of code during which the race detector made a report.
var ErrRace = errors.New("the race detector reported a data race")

var errGoexit = errors.New("the function ended its goroutine, as t.Fatal and t.Skip do: return an error instead")

// A PanicError is the error of code that panicked.
type PanicError struct {
	Value string
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %s\n%s", e.Value, e.Stack) }

// Call runs f, and makes an error of each way in which it can fail to return.
// Go code cannot be stopped, so when ctx ends f is abandoned, and may go on writing
// to whatever it was given.
func Call(ctx context.Context, f func() error) error {
	races := raceReports()
	done := make(chan struct{})
	err := errGoexit // read only once done is closed
	go func() {
		GrowStack()
		defer func() {
			if p := recover(); p != nil {
				err = &PanicError{Value: fmt.Sprint(p), Stack: debug.Stack()}
			}
			close(done)
		}()
		err = f()
	}()
	select {
	case <-done:
		if raceReports() != races {
			return ErrRace
		}
		return err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(grace):
	}
	return context.Cause(ctx)
}
