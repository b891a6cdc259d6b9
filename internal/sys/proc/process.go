package proc

import (
	"context"
	"os"
)

// A Process is a program that runs in the background, within the bounds of its
// Spec whether or not anyone waits for it. Its methods may be called at once.
type Process struct {
	pid   int
	guard *guard
	done  chan struct{}
	exit  int
	err   error
}

// Start starts a program as [Run] does, and returns once it has started. The
// caller may then close the files that it handed to the program. To end the
// program's whole tree, end ctx and call [Process.Wait].
func Start(ctx context.Context, spec Spec) (*Process, error) {
	p := &Process{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(p.done)
		e, err := begin(ctx, &spec)
		if err != nil {
			started <- err
			return
		}
		p.pid, p.guard = e.child.pid, e.guard
		close(started)
		p.exit, p.err = e.finish(ctx)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Pid returns the program's process number.
func (p *Process) Pid() int { return p.pid }

// Signal sends sig to the program's process group, as a shell does for a job. It
// returns [os.ErrProcessDone] if the run has ended.
//
// Windows has no signals. There an interrupt is sent as Ctrl-Break, and any other
// signal ends the tree as if it had died by it.
func (p *Process) Signal(sig os.Signal) error { return p.guard.signal(sig) }

// Wait waits until the run has ended and the writers have all its output. It returns what [Run]
// would, except that death by a signal that Signal sent is no error: the status is 128 plus its number.
func (p *Process) Wait() (exit int, err error) {
	<-p.done
	return p.exit, p.err
}
