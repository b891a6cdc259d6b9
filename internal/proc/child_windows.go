package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var peekNamedPipe = kernel32.NewProc("PeekNamedPipe")

// A child is a started program, with a goroutine for each pipe that it writes to.
type child struct {
	cmd     *exec.Cmd
	tree    *tree
	input   input
	writers []io.Writer
	pipes   []windows.Handle

	readers sync.WaitGroup
	stopped atomic.Bool // tells the readers to return
	writing sync.Mutex  // makes them take turns
}

// start starts the program. It must be followed by wait.
func start(_ context.Context, spec *Spec) (*child, error) {
	path, err := spec.program()
	if err != nil {
		return nil, err
	}
	c := &child{writers: spec.writers()}
	if c.tree, err = newTree(); err != nil {
		return nil, err
	}
	if c.input, err = openInput(spec.Stdin); err == nil {
		err = c.launch(spec, path)
		c.input.handedOver(err == nil)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *child) launch(spec *Spec, path string) error {
	var ends []*os.File
	for range c.writers {
		var r, w windows.Handle
		if err := windows.CreatePipe(&r, &w, nil, uint32(len(buffer{}))); err != nil {
			return os.NewSyscallError("CreatePipe", err)
		}
		end := os.NewFile(uintptr(w), "pipe")
		defer func() { _ = end.Close() }()
		c.pipes, ends = append(c.pipes, r), append(ends, end)
	}
	c.cmd = &exec.Cmd{
		Path: path, Args: append([]string{spec.Path}, spec.Args...), Dir: spec.Dir, Env: spec.environment(),
		Stdin: c.input.file, Stdout: ends[0], Stderr: ends[len(ends)-1],
		// Suspended, it can start nothing before it is in the job. In a group of
		// its own, it does not get the Ctrl-C that is meant for this process.
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP},
	}
	if err := c.cmd.Start(); err != nil {
		return spec.explain(path, err)
	}
	if err := c.tree.admit(c.cmd.Process.Pid); err != nil {
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait()
		return err
	}
	return nil
}

// wait passes output on until the program has ended.
func (c *child) wait(out *output) ending {
	c.startReaders(out)
	err := c.cmd.Wait()
	if status := (*exec.ExitError)(nil); errors.As(err, &status) {
		err = nil
	}
	return ending{exit: c.cmd.ProcessState.ExitCode(), peak: c.tree.programPeak(), err: err}
}

func (c *child) startReaders(out *output) {
	c.stopped.Store(false)
	for i := range c.pipes {
		c.readers.Go(func() {
			for !c.stopped.Load() && c.read(i, out) > 0 {
			}
		})
	}
}

// read reads once from a pipe and returns how much, or 0 once it has ended or
// the read was cancelled.
func (c *child) read(i int, out *output) int {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	var n uint32
	for n == 0 { // an empty write is read as one
		if windows.ReadFile(c.pipes[i], buf[:], &n, nil) != nil {
			return 0
		}
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	out.write(c.writers[i], buf[:n])
	return int(n)
}

// stopReaders cancels until they have all returned, as a cancellation that comes
// just before a read is lost.
func (c *child) stopReaders() {
	c.stopped.Store(true)
	done := make(chan struct{})
	go func() {
		c.readers.Wait()
		close(done)
	}()
	for {
		for _, pipe := range c.pipes {
			_ = windows.CancelIoEx(pipe, nil) // there may be nothing to cancel
		}
		select {
		case <-done:
			return
		case <-time.After(time.Millisecond):
		}
	}
}

// drain passes on what the pipes hold now.
func (c *child) drain(out *output) {
	c.stopReaders()
	for i, pipe := range c.pipes {
		var waiting uint32 // stays 0 if the pipe has ended
		_, _, _ = peekNamedPipe.Call(uintptr(pipe), 0, 0, 0, uintptr(unsafe.Pointer(&waiting)), 0)
		for left := int(waiting); left > 0; {
			n := c.read(i, out)
			if n == 0 {
				break
			}
			left -= n
		}
	}
}

// outputHeld is only a hint, and a job needs none.
func (*child) outputHeld() bool { return false }

// linger discards output, so that no writer blocks, until the function that it
// returns is called. That calls end.
func (c *child) linger(end func()) func() {
	c.startReaders(&output{failed: true})
	return sync.OnceFunc(func() {
		c.stopReaders()
		end()
	})
}

func (c *child) close() {
	c.tree.close()
	for _, pipe := range c.pipes {
		_ = windows.CloseHandle(pipe)
	}
}
