//go:build unix

package proc

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// drainLimit is more than fits in a pipe. It keeps a process that outlives the
	// program and writes without end from delaying the result.
	drainLimit = 2 << 20
	// closed stands for a descriptor that is not open; poll skips it.
	closed = -1
	// forever is a timeout that never expires.
	forever = -time.Millisecond
)

// addPipe returns the writing end of a new pipe whose content will go to w.
func (c *child) addPipe(w io.Writer) (int, error) {
	readEnd, writeEnd, err := pipe()
	if err != nil {
		return closed, err
	}
	c.fds, c.writers = append(c.fds, readable(readEnd)), append(c.writers, w)
	return writeEnd, nil
}

// blockingPipe is [os.Pipe] without the ten system calls that enter its ends in the runtime's poller.
func blockingPipe() (r, w *os.File, err error) {
	readEnd, writeEnd, err := pipe()
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(readEnd), "|0"), os.NewFile(uintptr(writeEnd), "|1"), nil
}

// pipes are the descriptors that carry output, the witness first.
func (c *child) pipes() []unix.PollFd { return c.fds[:len(c.writers)] }

// passOutput waits for output or its end, and reports whether either came in time.
func (c *child) passOutput(timeout time.Duration, out *output) bool {
	_, ready := c.pump(c.pipes(), timeout, out)
	return ready
}

// drain passes on what the pipes contain now.
func (c *child) drain(out *output) {
	for total := 0; total < drainLimit && c.pipesOpen(); {
		n, _ := c.pump(c.pipes(), 0, out)
		if n == 0 {
			break
		}
		total += n
	}
	if c.terminal != nil && !out.failed {
		if err := c.terminal.flush(); err != nil {
			out.fail(err)
		}
	}
}

// pump waits for one of fds, reads once from each pipe that is ready, and returns how much.
func (c *child) pump(fds []unix.PollFd, timeout time.Duration, out *output) (total int, ready bool) {
	count := poll(fds, timeout)
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for i, w := range c.writers {
		fd := &c.fds[i]
		if fd.Revents == 0 {
			continue
		}
		// Only a read tells the end: poll can report a hang-up and miss the last write.
		n, err := unix.Read(int(fd.Fd), buf[:])
		switch {
		case n > 0:
			total += n
			out.write(w, buf[:n])
		case !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR):
			closeFd(int(fd.Fd))
			fd.Fd = closed
		}
	}
	return total, count > 0
}

func poll(fds []unix.PollFd, timeout time.Duration) (ready int) {
	for {
		// A signal or a shortage of memory makes poll fail, and both pass.
		if ready, err := unix.Poll(fds, int(timeout.Milliseconds())); err == nil {
			return ready
		}
	}
}

// pipesOpen reports whether some process still has one of the pipes open.
func (c *child) pipesOpen() bool { return anyOpen(c.pipes()) }

// outputOpen reports whether more output may come. The end of a file that the
// program writes itself cannot be seen, so the witness stands in for it.
func (c *child) outputOpen() bool {
	if c.direct {
		return c.pipesOpen()
	}
	return anyOpen(c.pipes()[1:])
}

func anyOpen(fds []unix.PollFd) bool {
	return slices.ContainsFunc(fds, func(fd unix.PollFd) bool { return fd.Fd != closed })
}

// linger discards output, so that no writer blocks, until the function that it
// returns is called. That calls end.
func (c *child) linger(end func()) func() {
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		discard := &output{failed: true}
		for c.pipesOpen() {
			select {
			case <-stop:
				return
			default:
				c.passOutput(pollInterval, discard)
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stop)
		<-done
		end()
	})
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
