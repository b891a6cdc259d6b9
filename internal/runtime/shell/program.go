package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Program is what a suite puts behind a command's name: a process or a Func.
type Program struct {
	Path     string   // absolute, or from the current directory
	Name     string   // what the process is told that it is called
	Args     []string // before the command's own
	LastArgs []string // after them
	Env      []string // under the shell's variables

	// Func must return soon after ctx ends, and must not panic. If it has not watched
	// a process, its Ending has only a Status.
	Func func(ctx context.Context, call *FuncCall) (ending.Ending, error)
}

// A FuncCall is one command that a Func serves.
type FuncCall struct {
	Args, Env      []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// lookUp returns the program that the call names.
func (c *call) lookUp() (Program, error) {
	if program, known := c.cfg.Programs[c.name]; known {
		return program, nil
	}
	path, err := c.search(c.name)
	if err != nil {
		return Program{}, notFound(c.name, err)
	}
	// The path stays relative, since a file with #! gets it as $0, and prints it in its usage.
	return Program{Path: path, Name: c.name}, nil
}

// program runs the call as a Func or a process. Anything but an orderly exit ends the case.
func (c *call) program() error {
	program, err := c.lookUp()
	if err != nil {
		return c.abort(err)
	}
	c.checkDir()
	if c.halted() {
		return nil
	}
	run := c.process
	if program.Func != nil {
		run = c.function
	}
	exit, err := run(program)
	if err != nil {
		return c.abort(err)
	}
	if c.job != nil && exit != 0 && exit == c.job.killedWith() {
		c.exit(exit)
	}
	return c.status(exit)
}

// abort ends the case. No command shows what a job printed before it crashed, so the error does.
func (c *call) abort(err error) error {
	if c.job != nil {
		err = c.job.explain(err)
	}
	c.cancel(err)
	return err
}

func notFound(name string, err error) error {
	if strings.ContainsAny(name, `/\`) {
		for errors.Unwrap(err) != nil { // the outer ones have the full path
			err = errors.Unwrap(err)
		}
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	return fmt.Errorf("the program %q is not found on PATH; to hold where it is missing, add requires = [%q]",
		name, "exec:"+name)
}

func (c *call) function(program Program) (int, error) {
	if c.mode.Terminal != nil {
		return 0, fmt.Errorf("`terminal` cannot be honoured: %s is a Func, "+
			"which runs in the test's own process; use Build", c.name)
	}
	stdout, stderr := c.outlet(c.Stdout), c.outlet(c.Stderr)
	stderr.tail = new(tail)
	ctx := c.ctx
	var member *member
	if c.job != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		member, _ = c.job.admit(func() (signaler, error) { return cancelOnSignal(cancel), nil })
		if member == nil {
			return c.job.killedWith(), nil
		}
	}
	end, err := program.Func(ctx, &FuncCall{
		Args: c.args, Env: c.exported(), Dir: c.Dir, Stdin: c.input(), Stdout: stdout, Stderr: stderr,
	})
	if member != nil {
		if signalled := member.lastSignal(); signalled != 0 && errors.Is(err, context.Canceled) && c.ctx.Err() == nil {
			c.job.leave(member, signalled)
			return signalled, nil
		}
		c.job.leave(member, end.Status)
	}
	if stdout.broken.Load() && (err == nil || errors.Is(err, syscall.EPIPE)) {
		return 0, nil // a process would have ended at that write, by SIGPIPE
	}
	// A status is no sign of a crash if it stands for the signal that the case sent.
	obeyed := member != nil && end.Status == member.lastSignal()
	if end.Class == ending.Exited && !obeyed {
		end = ending.OfFunction(end.Status, stderr.tail.String())
	}
	end, err = c.judge(end, err)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", c.name, err)
	}
	if end.LastWords != "" {
		_, _ = io.WriteString(stderr, end.LastWords) // a crossed limit has ended the case
	}
	return end.Status, nil
}

// judge returns how a program ended, given what it left and the error of its run,
// or else an error that ends the case.
func (c *call) judge(end ending.Ending, err error) (ending.Ending, error) {
	if err == nil || end.Raced() {
		return end, c.submit(end)
	}
	death, isCrash := ending.OfError(err)
	if !isCrash {
		return end, err
	}
	return death, c.submit(death)
}

func (c *call) process(program Program) (int, error) {
	spec := proc.Spec{
		Path: program.Path, Name: program.Name, Args: slices.Concat(program.Args, c.args, program.LastArgs),
		Dir: c.Dir, Env: slices.Concat(program.Env, c.exported()), Stdin: c.Stdin,
		Pinned: true, Direct: true, MemoryCeiling: c.cfg.MemoryCeiling, Linger: c.linger,
	}
	wires, err := c.wire(&spec)
	if err != nil {
		return 0, err
	}
	exit, runErr := c.supervise(spec)
	broken := wires.close()

	var death *proc.SignalError
	if broken && errors.As(runErr, &death) && death.Signal == syscall.SIGPIPE {
		return 0, nil
	}
	// The case has killed it. As a status of its own, 137 would look like a crash.
	if killed := runErr == nil && c.job != nil && exit != 0 && exit == c.job.killedWith(); killed {
		return exit, c.submit(wires.tail.ending(0))
	}
	end, err := c.judge(wires.tail.ending(exit), runErr)
	if err != nil && runErr == nil { // proc's own errors name the program
		err = fmt.Errorf("%s: %w", c.name, err)
		if _, shown := wires.stderr.to.(*stream); !shown && wires.tail.String() != "" {
			err = fmt.Errorf("%w\nits stderr, which the command redirects:\n%s", err, shorten(wires.tail.String()))
		}
		return 0, err
	}
	if broken && runtime.GOOS == "windows" { // there the write fails, and no signal comes
		return 0, err
	}
	return end.Status, err
}

// supervise runs a process to its end. In a job, kill can reach it meanwhile.
func (c *call) supervise(spec proc.Spec) (int, error) {
	if c.job == nil {
		return proc.Run(c.ctx, spec)
	}
	var process *proc.Process
	member, err := c.job.admit(func() (_ signaler, err error) {
		process, err = proc.Start(c.ctx, spec)
		return process, err
	})
	if member == nil {
		return c.job.killedWith(), err
	}
	exit, err := process.Wait()
	c.job.leave(member, exit)
	return exit, err
}
