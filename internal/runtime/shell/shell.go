// Package shell runs the commands of one console case in one shell state. The
// interpreter is mvdan.cc/sh; every program goes through package proc, so it runs
// within the case's bounds and its status is exact.
//
// Where the interpreter would differ from bash in silence, the command is either
// rewritten or refused: parse.go does that for syntax, and builtin.go for builtins.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/transcript"
)

// A Config describes the shell of one case.
type Config struct {
	Dir           string
	Env           []string // NAME=value; the last of a name wins
	Programs      map[string]Program
	MemoryCeiling int64 // for each process; 0 for none
	OutputLimit   int64 // for the whole case
	// MaskScreen, if set, masks the secrets in the rows of a screen, where they may be in pieces.
	MaskScreen func(rows string) string
}

// A Mode says how the commands of one block run.
type Mode struct {
	Merge    bool           // stderr joins stdout, in the order written
	Terminal *proc.Dialogue // if set, programs run on a terminal, whose text is stdout
	// Judge sees how each program ended, and returns an error if that ends the case.
	// Several programs may call it at once.
	Judge func(ending.Ending) error
	// Expected is set for a command that ends in `term screen`, which waits for it.
	Expected *Expectation
}

// A Shell runs commands one after another. The caller must close it.
type Shell struct {
	cfg    Config
	ctx    context.Context
	cancel context.CancelCauseFunc
	runner *interp.Runner
	output *capture
	// hasFIFOs says that some command has had a process substitution.
	hasFIFOs atomic.Bool
	// screenDiffered says that some `term screen` has waited in vain.
	screenDiffered atomic.Bool

	mu        sync.Mutex
	written   int64
	jobs      []*job // those not yet waited for, oldest first
	screens   []*job // all that have a screen, oldest first
	lingering []func()
	deadPipes map[*os.File]*deadPipe
	closed    bool
}

// A scope is what the handlers need to know about the command or job that they serve.
type scope struct {
	mode   Mode
	output *capture
	job    *job // nil in the foreground
	// wide is the latest status that does not fit the interpreter's byte.
	wide atomic.Int64
}

type scopeKey struct{}

func scopeOf(ctx context.Context) *scope { return ctx.Value(scopeKey{}).(*scope) }

// New returns a shell that runs until ctx ends.
func New(ctx context.Context, cfg Config) (*Shell, error) {
	s := &Shell{cfg: cfg}
	s.output = newCapture(s)
	var err error
	s.runner, err = interp.New(
		interp.Dir(cfg.Dir), interp.Env(expand.ListEnviron(cfg.Env...)), interp.Params("-o", "pipefail"),
		interp.StdIO(nil, &s.output.stdout, &s.output.stderr),
		interp.CallHandler(s.call), interp.OpenHandler(s.open),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return s.exec }),
	)
	if err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s, nil
}

// fail ends the case, and returns the first reason for that. An error that is only
// returned to the interpreter could be lost in a substitution or after ||.
func (s *Shell) fail(err error) error {
	s.cancel(err)
	return context.Cause(s.ctx)
}

// abandonAfter is how long the interpreter has to return once the case has ended.
// It cannot be stopped while it opens a FIFO, for one.
const abandonAfter = 10 * time.Second

// Run runs one command. An error ends the case: the result is then only what was
// seen on the way, and no further command runs.
func (s *Shell) Run(cmd *Command, mode Mode) (transcript.Run, error) {
	type result struct {
		exit int
		err  error
	}
	done := make(chan result, 1)
	go func() {
		exit, err := s.run(cmd, mode)
		done <- result{exit, err}
	}()
	var end result
	select {
	case end = <-done:
	case <-s.ctx.Done():
		select {
		case end = <-done:
		case <-time.After(abandonAfter):
		}
	}
	run := transcript.Run{Exit: end.exit}
	run.Stdout, run.Stderr = s.output.take()
	cause := context.Cause(s.ctx)
	if cause != nil && !errors.Is(end.err, cause) {
		return run, cause // an error that wraps the cause says more, such as which prompt never came
	}
	return run, end.err
}

func (s *Shell) run(cmd *Command, mode Mode) (exit int, err error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	sc := &scope{mode: mode, output: s.output}
	if cmd.hasFIFOs {
		s.hasFIFOs.Store(true)
	}
	for _, stmt := range cmd.stmts {
		if stmt.Background {
			stmt = s.startJob(stmt, cmd, mode)
		}
		exit, err = s.interpret(s.runner, sc, stmt)
		// exit and set -e end the command. The case goes on, or its other commands would go unchecked.
		if err != nil || s.runner.Exited() {
			break
		}
	}
	if s.hasFIFOs.Load() && err == nil {
		s.finishSubstitutions()
	}
	return exit, err
}

// interpret runs one statement, and returns its exact status.
func (s *Shell) interpret(runner *interp.Runner, sc *scope, stmt *syntax.Stmt) (exit int, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = s.fail(fmt.Errorf("the shell cannot run this command: %v", p))
		}
	}()
	stdout, stderr := sc.output.streams(sc.mode)
	if err := interp.StdIO(nil, stdout, stderr)(runner); err != nil {
		return 0, s.fail(err)
	}
	err = runner.Run(context.WithValue(s.ctx, scopeKey{}, sc), stmt)
	var status interp.ExitStatus
	if err != nil && !errors.As(err, &status) {
		s.cancel(err)
		return 0, err
	}
	if wide := int(sc.wide.Load()); wide != 0 && narrow(wide) == status {
		return wide, nil
	}
	return int(status), nil
}

// status returns an exit status as the interpreter takes it from a handler.
func (sc *scope) status(exit int) error {
	if exit == 0 {
		return nil
	}
	if int(narrow(exit)) == exit {
		sc.wide.Store(0)
	} else {
		sc.wide.Store(int64(exit))
	}
	return narrow(exit)
}

// narrow cuts a status of Windows or of a Func to a byte, but never to a success.
func narrow(exit int) interp.ExitStatus {
	if uint8(exit) == 0 {
		return 255
	}
	return interp.ExitStatus(exit)
}

// linger keeps what a program left running until the case ends.
func (s *Shell) linger(end func()) {
	s.mu.Lock()
	closed := s.closed
	if !closed {
		s.lingering = append(s.lingering, end)
	}
	s.mu.Unlock()
	if closed {
		end()
	}
}

// Close ends the jobs and whatever else is still running. It returns the reason
// if the case has failed, as it has if one of those jobs crashed or failed by itself.
func (s *Shell) Close() error {
	s.endJobs()
	err := context.Cause(s.ctx)
	s.cancel(nil)
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	for _, end := range s.lingering {
		end()
	}
	if s.hasFIFOs.Load() {
		s.releaseFIFOs()
	}
	return err
}
