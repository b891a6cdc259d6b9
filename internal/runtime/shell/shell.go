// Package shell runs the commands of one console case in one shell state. Every program
// goes through package proc, so it runs within the case's bounds and its status is exact.
//
// A command gives bash's result or is refused. mvdan.cc/sh parses it, and a compiler turns the
// forms that are known to agree with bash into actions; there is no action for any other. That
// library's interpreter is not used, since it differs from bash in ways that change with its version.
// TestAgreesWithBash compares the two on generated commands.
package shell

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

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
	// Several programs may call it at once, and it may see one again when more is known of the Check.
	Judge func(ending.Ending, ending.Check) error
	// Loose is the command's expected output, if that has a wildcard.
	Loose string
	// Expected is set for a command that ends in `term screen`, which waits for it.
	Expected *Expectation
}

// A Shell runs commands one after another. The caller must close it.
type Shell struct {
	cfg     Config
	ctx     context.Context
	cancel  context.CancelCauseFunc
	main    *state
	tempDir string
	output  *capture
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

// A scope is the command or the job that something runs for.
type scope struct {
	mode   Mode
	output *capture
	job    *job // nil in the foreground
	// failure is the first error that has ended the case from here.
	failure atomic.Pointer[error]
}

func (st *state) enterScope(sc *scope) {
	st.scope, st.unwinding, st.Stdin = sc, unwinding{}, nil
	st.Stdout, st.Stderr = sc.output.streams(sc.mode)
}

// New returns a shell that runs until ctx ends.
func New(ctx context.Context, cfg Config) *Shell {
	s := &Shell{cfg: cfg}
	s.output = newCapture(s)
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.main = &state{
		Shell: s, Dir: cfg.Dir, vars: initialVariables(cfg), functions: map[string]action{}, options: options{pipeFail: true},
	}
	s.tempDir = s.main.vars["TMPDIR"].text
	return s
}

// abandonAfter is how long a command has to return once the case has ended.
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
	st := s.main
	st.enterScope(&scope{mode: mode, output: s.output})
	// exit and set -e end the command. The case goes on, or its other commands would go unchecked.
	st.last = st.finish(cmd.run)
	if failure := st.failure.Load(); failure != nil {
		return 0, *failure
	}
	err = s.output.judgeSuspects(func(of suspect) ending.Check { return of.check(st.last, mode.Loose) })
	if err != nil {
		s.cancel(err)
	}
	return st.last, err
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
	return err
}
