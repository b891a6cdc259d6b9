package proc

import (
	"context"
	"errors"
	"os"
	"time"
)

const (
	// noExit is the status that comes with an error.
	noExit = -1
	// The longest that a run waits for the end of its output once the program has
	// ended: for any process, and for one that is known to be a filter.
	outputPatience = 2 * time.Second
	filterPatience = 5 * time.Second
)

// Run runs a program, ends its whole tree and returns its exit status.
//
// The error is nil only if the program exited by itself. Otherwise it is a
// [*StartError], [*SignalError], [*CeilingError], [*CPUError] or [*OutputError],
// the error of one of the streams, or the cause of ctx; and the status is -1.
func Run(ctx context.Context, spec Spec) (exit int, err error) {
	e, err := begin(ctx, &spec)
	if err != nil {
		return noExit, err
	}
	return e.finish(ctx)
}

// An execution is a started program within its bounds.
type execution struct {
	spec  *Spec
	child *child
	guard *guard
}

// begin starts the program. Unless it fails, finish must follow on the same goroutine.
func begin(ctx context.Context, spec *Spec) (execution, error) {
	if ctx.Err() != nil {
		return execution{}, context.Cause(ctx)
	}
	c, err := start(ctx, spec)
	if err != nil && ctx.Err() != nil {
		return execution{}, context.Cause(ctx)
	} else if err != nil {
		return execution{}, &StartError{Path: spec.name(), Err: err}
	}
	c.guard = newGuard(c.tree, spec)
	return execution{spec: spec, child: c, guard: c.guard}, nil
}

// finish serves the program's streams until it has ended, and deals with what it left.
func (e execution) finish(ctx context.Context) (exit int, err error) {
	spec, c, g := e.spec, e.child, e.guard
	out := &output{limit: spec.OutputLimit, fail: g.abort}
	stopFeeding := c.input.feed(g.abort)
	stopWatching := context.AfterFunc(ctx, func() { g.abort(context.Cause(ctx)) })

	last := c.wait(out)
	if spec.CPUTime != nil {
		*spec.CPUTime = max(last.cpu, g.usedCPU())
	}
	exit, err = e.result(last)
	e.awaitOutput(out)
	stopWatching()
	lingering := g.programEnded(err == nil && spec.Linger != nil, c.pipesOpen())
	c.drain(out)
	stopFeeding()
	if cause := g.reason(); cause != nil {
		err = cause // it explains the SIGKILL that the program died by
		if errors.Is(cause, context.Cause(ctx)) {
			err = spec.Terminal.explainWait(cause)
		}
	}

	end := func() { g.end(); c.close() }
	if lingering && err == nil {
		spec.Linger(c.linger(end))
		return exit, nil
	}
	end()
	if err != nil {
		return noExit, err
	}
	if spec.Linger != nil {
		spec.Linger(func() {})
	}
	return exit, nil
}

// awaitOutput gives a process that still has the program's output open the time
// to finish it, as tee needs after `exec > >(tee log)`. A daemon never finishes.
// It is known by doing nothing, and a filter by the end of its input.
func (e execution) awaitOutput(out *output) {
	ended := time.Now()
	var idle time.Duration
	for e.child.outputOpen() && e.guard.reason() == nil {
		waited := time.Since(ended)
		longEnough := idle >= daemonIdle || waited >= outputPatience
		if longEnough && (waited >= filterPatience || !e.guard.hasFilter()) {
			return
		}
		if !e.child.passOutput(pollInterval, out) && !e.guard.busy() {
			idle += pollInterval
		}
	}
}

// result is the status or the fault of the ending. Death by a signal that the
// caller sent is a status, as it is in a shell.
func (e execution) result(last ending) (exit int, err error) {
	err = last.fault(e.spec)
	if death := (*SignalError)(nil); errors.As(err, &death) && e.guard.hasSent(death.Signal) {
		return death.Status(), nil
	}
	if last.interrupted && e.guard.hasSent(os.Interrupt) {
		return signalStatus(os.Interrupt), nil
	}
	return last.exit, err
}

// An ending is what the system tells of a program that has ended.
type ending struct {
	exit        int
	interrupted bool // exit is the status that Windows gives a program that Ctrl-C has ended
	cpu         time.Duration
	peak        int64 // the most memory that it, or a process that it waited for, used; 0 if unknown
	err         error // set if it did not exit by itself
}

// fault returns why the ending is no result, or nil.
func (e ending) fault(spec *Spec) error {
	pastCeiling := spec.MemoryCeiling > 0 && e.peak > spec.MemoryCeiling
	if pastCeiling && e.peak > inheritedPeak() {
		return &CeilingError{Name: spec.name(), Size: e.peak, Ceiling: spec.MemoryCeiling}
	}
	return e.err
}
