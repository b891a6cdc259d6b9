//go:build unix

package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trigate/trigate/internal/sys/envvar"
)

// busyPatience is how long a program's file may stay open for writing.
const busyPatience = 2 * time.Second

// A child is a started program. One goroutine serves its pipes and awaits its
// end, all with poll.
type child struct {
	name     string
	pid      int
	tree     *tree
	guard    *guard
	confiner confiner
	input    input
	terminal *terminal // nil if it has none
	direct   bool      // it writes to a file of the caller's
	writers  []io.Writer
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
	c := &child{name: spec.name(), writers: make([]io.Writer, 0, 3), fds: make([]unix.PollFd, 0, 4)}
	c.input, err = openInput(spec.Stdin)
	if err != nil {
		return nil, err
	}
	// Linux kills the program when the thread that started it ends, which any
	// other goroutine could bring about.
	runtime.LockOSThread()
	err = c.launch(ctx, spec, path)
	c.input.handedOver(err == nil)
	if err != nil {
		runtime.UnlockOSThread()
		c.confiner.close()
		if c.terminal != nil {
			c.terminal.closeDevice()
		}
		c.closeFds()
		return nil, err
	}
	return c, nil
}

func (c *child) launch(ctx context.Context, spec *Spec, path string) error {
	files, ends, err := c.connect(spec)
	defer func() {
		for _, end := range ends {
			closeFd(end)
		}
	}()
	if err != nil {
		return err
	}
	attr := &syscall.ProcAttr{Dir: spec.Dir, Env: spec.environment(), Files: files, Sys: sessionLeader()}
	if c.terminal != nil {
		attr.Sys.Setctty, attr.Sys.Ctty = true, slices.Index(files, c.terminal.device.Fd())
		hasType := slices.ContainsFunc(attr.Env, func(entry string) bool { return envvar.Name(entry) == "TERM" })
		if !hasType {
			attr.Env = append(attr.Env, terminalType)
		}
	}
	argv := append([]string{spec.name()}, spec.Args...)
	fork := forkUnpinned
	if spec.Pinned {
		fork = forkPinned
	}
	born := startClock()
	c.pid, err = fork(func() (int, error) {
		return c.confiner.start(spec.Writable, func() (int, error) { return forkExec(ctx, path, argv, attr) })
	})
	if err != nil {
		return spec.explain(path, err)
	}
	c.tree = newTree(c.pid, born, int(files[0]), ends)
	if err := c.watchExit(); err != nil {
		c.tree.kill()
		c.wait4()
		c.tree.close()
		return err
	}
	return nil
}

// connect returns the descriptors that the program starts with, and those of them
// that are the writing ends of new pipes. The caller closes these, even after an error.
func (c *child) connect(spec *Spec) (files []uintptr, ends []int, err error) {
	witness, err := c.addPipe(nil)
	if err != nil {
		return nil, nil, err
	}
	ends = append(make([]int, 0, 3), witness)
	standard := append(make([]uintptr, 0, 3), c.input.file.Fd())
	var device uintptr
	if spec.Terminal != nil {
		if err := c.addTerminal(spec.Terminal); err != nil {
			return nil, ends, err
		}
		device = c.terminal.device.Fd()
		if spec.Stdin == nil {
			standard[0] = device
		}
	}
	for i, w := range [...]io.Writer{spec.Stdout, spec.Stderr} {
		switch file := spec.directFile(w); {
		case w == nil && spec.Terminal != nil:
			standard = append(standard, device)
		case file != nil:
			c.direct = true
			standard = append(standard, file.Fd())
		case i == 1 && spec.mergesOutput():
			standard = append(standard, standard[1])
		default:
			end, err := c.addPipe(w)
			if err != nil {
				return nil, ends, err
			}
			ends, standard = append(ends, end), append(standard, uintptr(end))
		}
	}
	// A controlling terminal is named by one of the program's descriptors.
	if spec.Terminal != nil && !slices.Contains(standard, device) {
		standard = append(standard, device)
	}
	return descriptors(standard, witness), ends, nil
}

// forkExec tries again while the file is busy. A program that was just written is,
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
		return c.watchExitByPipe() // only Linux has such a descriptor, since 5.3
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
	cpu := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	last := ending{exit: status.ExitStatus(), peak: peak(&usage), cpu: cpu}
	if err != nil {
		last.err = fmt.Errorf("waiting for %s: %w", c.name, err)
	} else if status.Signaled() {
		last.err = &SignalError{Path: c.name, Signal: status.Signal()}
	}
	return last
}

func peak(usage *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" {
		// macOS counts bytes, and the others KiB.
		return int64(usage.Maxrss) //nolint:unconvert // It has 32 bits on some systems.
	}
	return int64(usage.Maxrss) << 10 //nolint:unconvert // Likewise.
}

// inheritedPeak returns the peak that a child may report without having used
// that much itself: it starts with its parent's.
func inheritedPeak() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return peak(&usage)
}

// wait passes output on until the program has ended.
func (c *child) wait(out *output) ending {
	defer runtime.UnlockOSThread()
	defer c.confiner.close()
	if c.terminal != nil {
		c.converse(out)
	}
	for !c.hasEnded() {
		c.pump(c.fds, forever, out)
	}
	return c.reap()
}

// hasEnded reports whether the last poll saw the program's end.
func (c *child) hasEnded() bool { return c.fds[len(c.writers)].Revents != 0 }

func (c *child) close() {
	c.tree.close()
	c.closeFds()
}
