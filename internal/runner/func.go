package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// A Func is a runtime that is Go code in this process. It cannot be stopped, so
// when its context ends it is abandoned.
type Func func(ctx context.Context, call *Call) (exit int, err error)

// Run implements Runtime.
func (f Func) Run(ctx context.Context, call *Call) (int, error) {
	// An abandoned function may go on writing to these, so they are its own.
	own := struct {
		call Call
		exit int
	}{call: *call}
	err := guard(ctx, func() (err error) {
		own.exit, err = f(ctx, &own.call)
		return err
	})
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	call.Args, call.Env, call.Findings = own.call.Args, own.call.Env, own.call.Findings
	call.Stdin, call.Stdout, call.Stderr = own.call.Stdin, own.call.Stdout, own.call.Stderr
	return own.exit, err
}

// grace is how long code that heeds its context has to return, so that its
// clean-ups do not run under it.
const grace = 100 * time.Millisecond

// guard runs the user's code, and makes an error of each way in which it can
// fail to return.
func guard(ctx context.Context, f func() error) error {
	races := raceReports()
	done := make(chan struct{})
	err := errGoexit // read only once done is closed
	go func() {
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
			}
			close(done)
		}()
		err = f()
	}()
	select {
	case <-done:
		if raceReports() != races {
			return errRace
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

var (
	errGoexit = errors.New("the function ended its goroutine, as t.Fatal and t.Skip do: return an error instead")
	errRace   = errors.New("the race detector reported a data race")
)
