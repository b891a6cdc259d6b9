//go:build unix

package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// busyPatience is how long a program's file may stay open for writing.
	busyPatience = 2 * time.Second
	// drainLimit is more than a pipe holds. It keeps a process that outlives the
	// program and writes without end from holding Run up.
	drainLimit = 2 << 20
	// closed stands for a descriptor that is not open; poll skips it.
	closed = -1
)

// A child is a started program. One goroutine serves its pipes and awaits its
// end, all with poll.
type child struct {
	path    string
	pid     int
	tree    *tree
	input   input
	writers []io.Writer
	// fds are a pipe for each writer, then one that is readable once the program
	// has ended.
	fds  []unix.PollFd
	reap func() ending
}

// start starts the program. It must be followed by wait, on the same goroutine.
func start(ctx context.Context, spec *Spec) (*child, error) {
	if spec.MemoryCeiling > 0 {
		if err := canMeasure(); err != nil {
			return nil, fmt.Errorf("a memory ceiling cannot be enforced here: %w", err)
		}
	}
	path, err := spec.program()
	if err != nil {
		return nil, err
	}
	c := &child{path: spec.Path, writers: spec.writers(), fds: make([]unix.PollFd, 0, 3)}
	if c.input, err = openInput(spec.Stdin); err != nil {
		return nil, err
	}
	// Linux kills the program when the thread that started it ends, which any
	// other goroutine could bring about.
	runtime.LockOSThread()
	err = c.launch(ctx, spec, path)
	c.input.handedOver(err == nil)
	if err != nil {
		runtime.UnlockOSThread()
		c.closeFds()
		return nil, err
	}
	return c, nil
}

func (c *child) launch(ctx context.Context, spec *Spec, path string) (err error) {
	files := append(make([]uintptr, 0, 3), c.input.file.Fd())
	for range c.writers {
		r, w, err := pipe()
		if err != nil {
			return err
		}
		defer closeFd(w)
		c.fds = append(c.fds, readable(r))
		files = append(files, uintptr(w))
	}
	if len(c.writers) == 1 {
		files = append(files, files[1])
	}
	attr := &syscall.ProcAttr{Dir: spec.Dir, Env: spec.environment(), Files: descriptors(files), Sys: sessionLeader()}
	born := startClock()
	if c.pid, err = forkExec(ctx, path, append([]string{spec.Path}, spec.Args...), attr); err != nil {
		return spec.explain(path, err)
	}
	c.tree = newTree(c.pid, born, int(files[1]), int(files[2]))
	if err := c.watchExit(); err != nil {
		c.tree.kill()
		c.wait4()
		c.tree.close()
		return err
	}
	return nil
}

// forkExec tries again while the file is busy. A script that was just written is,
// as long as a child that another goroutine forked meanwhile has yet to exec.
func forkExec(ctx context.Context, path string, argv []string, attr *syscall.ProcAttr) (int, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		pid, err := syscall.ForkExec(path, argv, attr)
		if !errors.Is(err, unix.ETXTBSY) || pause > busyPatience {
			return pid, err
		}
		select {
		case <-ctx.Done():
			return 0, err
		case <-time.After(pause):
		}
	}
}

// watchExit adds the descriptor that tells of the program's end.
func (c *child) watchExit() error {
	fd, err := exitFd(c.pid)
	if err != nil {
		return c.watchExitByPipe()
	}
	c.fds, c.reap = append(c.fds, readable(fd)), c.wait4
	return nil
}

func (c *child) watchExitByPipe() error {
	r, w, err := pipe()
	if err != nil {
		return err
	}
	last := make(chan ending, 1)
	go func() {
		last <- c.wait4()
		closeFd(w)
	}()
	c.fds, c.reap = append(c.fds, readable(r)), func() ending { return <-last }
	return nil
}

func (c *child) wait4() ending {
	var status syscall.WaitStatus
	var usage syscall.Rusage
	_, err := syscall.Wait4(c.pid, &status, 0, &usage)
	for errors.Is(err, unix.EINTR) {
		_, err = syscall.Wait4(c.pid, &status, 0, &usage)
	}
	last := ending{exit: status.ExitStatus(), peak: peak(&usage)}
	if err != nil {
		last.err = fmt.Errorf("waiting for %s: %w", c.path, err)
	} else if status.Signaled() {
		last.err = &SignalError{Path: c.path, Signal: status.Signal()}
	}
	return last
}

func peak(usage *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" {
		return int64(usage.Maxrss) //nolint:unconvert // It has 32 bits on some systems.
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // Likewise.
}

// inheritedPeak returns the peak that a child may report without having held
// that much itself: it starts with its parent's.
func inheritedPeak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return peak(&usage)
}

// wait passes output on until the program has ended.
func (c *child) wait(out *output) ending {
	defer runtime.UnlockOSThread()
	for exit := &c.fds[len(c.writers)]; exit.Revents == 0; {
		c.pump(c.fds, -1, out)
	}
	return c.reap()
}

// drain passes on what the pipes hold now.
func (c *child) drain(out *output) {
	for total := 0; total < drainLimit && c.outputHeld(); {
		n := c.pump(c.fds[:len(c.writers)], 0, out)
		if n == 0 {
			return
		}
		total += n
	}
}

// pump waits for one of fds, for at most timeout milliseconds unless that is
// negative. It reads once from each pipe that is ready and returns how much.
func (c *child) pump(fds []unix.PollFd, timeout int, out *output) (total int) {
	// A signal or a shortage of memory makes poll fail, and both pass.
	for _, err := unix.Poll(fds, timeout); err != nil; {
		_, err = unix.Poll(fds, timeout)
	}
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for i, w := range c.writers {
		fd := &c.fds[i]
		if fd.Revents == 0 {
			continue
		}
		n, _ := unix.Read(int(fd.Fd), buf[:]) // a pipe that is ready cannot fail
		if n > 0 {
			total += n
			out.write(w, buf[:n])
		} else {
			closeFd(int(fd.Fd))
			fd.Fd = closed
		}
	}
	return total
}

// outputHeld reports whether a pipe has yet to reach its end.
func (c *child) outputHeld() bool {
	return c.fds[0].Fd != closed || c.fds[len(c.writers)-1].Fd != closed
}

// linger discards output, so that no writer blocks, until the function that it
// returns is called. That calls end.
func (c *child) linger(end func()) func() {
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for discard := (&output{failed: true}); c.outputHeld(); {
			select {
			case <-stop:
				return
			default:
				c.pump(c.fds[:len(c.writers)], int(pollInterval.Milliseconds()), discard)
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stop)
		<-done
		end()
	})
}

func (c *child) close() {
	c.tree.close()
	c.closeFds()
}

func (c *child) closeFds() {
	for _, fd := range c.fds {
		closeFd(int(fd.Fd))
	}
}

func readable(fd int) unix.PollFd { return unix.PollFd{Fd: int32(fd), Events: unix.POLLIN} }

func closeFd(fd int) {
	if fd != closed {
		_ = unix.Close(fd)
	}
}
