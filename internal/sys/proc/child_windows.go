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
	pid     int
	tree    *tree
	guard   *guard
	input   input
	writers []io.Writer
	pipes   []windows.Handle

	readersDone chan struct{} // closed once the readers have returned
	stopped     atomic.Bool   // tells the readers to return
	writing     sync.Mutex    // makes them take turns
}

// start starts the program. It must be followed by wait.
func start(_ context.Context, spec *Spec) (*child, error) {
	if spec.Terminal != nil {
		return nil, ErrNoTerminal
	}
	path, err := spec.program()
	if err != nil {
		return nil, err
	}
	c := new(child)
	c.tree, err = newTree()
	if err != nil {
		return nil, err
	}
	c.input, err = openInput(spec.Stdin)
	if err == nil {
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
	var ends [2]*os.File
	for i, writer := range [...]io.Writer{spec.Stdout, spec.Stderr} {
		switch file := spec.directFile(writer); {
		case file != nil:
			ends[i] = file
		case i == 1 && spec.mergesOutput():
			ends[i] = ends[0]
		default:
			var r, w windows.Handle
			if err := windows.CreatePipe(&r, &w, nil, uint32(len(buffer{}))); err != nil {
				return os.NewSyscallError("CreatePipe", err)
			}
			ends[i] = os.NewFile(uintptr(w), "pipe")
			defer func() { _ = ends[i].Close() }()
			c.pipes, c.writers = append(c.pipes, r), append(c.writers, writer)
		}
	}
	c.cmd = &exec.Cmd{
		Path: path, Args: append([]string{spec.name()}, spec.Args...), Dir: spec.Dir, Env: spec.environment(),
		Stdin: c.input.file, Stdout: ends[0], Stderr: ends[1],
		// Suspended, it can start nothing before it is in the job. In a group of
		// its own, it does not get the Ctrl-C that is meant for this process.
		SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP},
	}
	if err := quoteForBatch(c.cmd); err != nil {
		return err
	}
	if err := c.cmd.Start(); err != nil {
		return spec.explain(path, err)
	}
	c.pid = c.cmd.Process.Pid
	if err := c.tree.admit(c.pid); err != nil {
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
	exit := c.cmd.ProcessState.ExitCode()
	interrupted := int32(exit) == statusControlCExit
	return ending{exit: exit, cpu: c.tree.usedCPU(), interrupted: interrupted, peak: c.tree.programPeak(), err: err}
}

func (c *child) startReaders(out *output) {
	c.stopped.Store(false)
	var readers sync.WaitGroup
	for i := range c.pipes {
		readers.Go(func() {
			for !c.stopped.Load() && c.read(i, out) > 0 {
			}
		})
	}
	done := make(chan struct{})
	c.readersDone = done
	go func() {
		readers.Wait()
		close(done)
	}()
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
	for {
		for _, pipe := range c.pipes {
			_ = windows.CancelIoEx(pipe, nil) // there may be nothing to cancel
		}
		select {
		case <-c.readersDone:
			return
		case <-time.After(time.Millisecond):
		}
	}
}

// drain passes on what the pipes contain now.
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

// pipesOpen is only a hint, and a job needs none.
func (*child) pipesOpen() bool { return false }

// outputOpen reports whether more output may come.
func (c *child) outputOpen() bool {
	select {
	case <-c.readersDone:
		return false
	default:
		return true
	}
}

// passOutput waits for the end of the output, which the readers pass on, and
// reports whether it came in time.
func (c *child) passOutput(timeout time.Duration, _ *output) bool {
	select {
	case <-c.readersDone:
		return true
	case <-time.After(timeout):
		return false
	}
}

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

func blockingPipe() (r, w *os.File, err error) { return os.Pipe() }
