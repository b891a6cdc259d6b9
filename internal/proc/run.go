package proc

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
)

// A Spec describes one run of a program.
type Spec struct {
	// Path is the program. A name without a separator is looked up in this
	// process's PATH; any other relative path starts from Dir.
	Path string
	// Args are the arguments, without the program's name.
	Args []string
	// Dir is the folder that the program starts in; empty for this process's.
	Dir string
	// Env is the whole environment: nil is an empty one. The last of a name wins.
	Env []string
	// Stdin is the program's input; nil is end of file. An error in reading it
	// ends the tree and is returned. A Read that blocks does not hold Run up.
	Stdin io.Reader
	// Stdout and Stderr receive the output; nil discards it. They are never
	// called at once, nor after Run returns. One writer for both gets the output
	// in the order written. An error in writing ends the tree and is returned.
	Stdout, Stderr io.Writer
	// MemoryCeiling bounds the resident bytes of each process; 0 for none.
	MemoryCeiling int64
	// OutputLimit bounds the bytes of both streams together; 0 for none.
	OutputLimit int64
	// Linger, if set, lets what the program leaves running live on. It is called
	// before Run returns without an error, and the caller must then call end.
	// Until then the output of those processes is discarded, and they are all
	// ended if one crosses the ceiling.
	Linger func(end func())
}

// noExit is the status that comes with an error.
const noExit = -1

// Run runs a program, ends its whole tree and returns its exit status.
//
// The error is nil only if the program exited by itself. Otherwise it is a
// [*StartError], [*SignalError], [*CeilingError] or [*OutputError], the error of
// one of the streams, or the cause of ctx; and the status is -1.
func Run(ctx context.Context, spec Spec) (exit int, err error) {
	if ctx.Err() != nil {
		return noExit, context.Cause(ctx)
	}
	c, err := start(ctx, &spec)
	if err != nil {
		if ctx.Err() != nil {
			return noExit, context.Cause(ctx)
		}
		return noExit, &StartError{Path: spec.Path, Err: err}
	}
	g := newGuard(c.tree, spec.MemoryCeiling)
	out := &output{limit: spec.OutputLimit, fail: g.abort}
	stopFeeding := c.input.feed(g.abort)
	stopWaiting := context.AfterFunc(ctx, func() { g.abort(context.Cause(ctx)) })

	last := c.wait(out)
	stopWaiting()
	err = last.fault(&spec)
	lingering := g.programEnded(err == nil && spec.Linger != nil, c.outputHeld())
	c.drain(out)
	stopFeeding()
	if cause := g.reason(); cause != nil {
		err = cause
	}

	end := func() { g.end(); c.close() }
	if lingering && err == nil {
		spec.Linger(c.linger(end))
		return last.exit, nil
	}
	end()
	if err != nil {
		return noExit, err
	}
	if spec.Linger != nil {
		spec.Linger(func() {})
	}
	return last.exit, nil
}

// An ending is what the system tells of a program that has ended.
type ending struct {
	exit int
	peak int64 // the most memory that it, or a process that it waited for, held; 0 if unknown
	err  error // set if it did not exit by itself
}

// fault returns why the ending is no result, or nil.
func (e ending) fault(spec *Spec) error {
	if spec.MemoryCeiling > 0 && e.peak > spec.MemoryCeiling && e.peak > inheritedPeak() {
		return &CeilingError{Name: spec.Path, Size: e.peak, Ceiling: spec.MemoryCeiling}
	}
	return e.err
}

// Environ returns this process's environment without the GATE_ variables, which
// would change what a test run by a child does.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(foldName(entry), "GATE_")
	})
}
