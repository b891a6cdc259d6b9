package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/transcript"
)

// The bounds of a case for which neither its header nor its suite sets any.
const (
	defaultTimeout       = time.Minute
	DefaultMemoryCeiling = 4 << 30
)

// Options say how the cases of one suite are run.
type Options struct {
	Runtime  Runtime
	Env      []string // NAME=value, under each case's own
	Inputs   []string // globs from the suite's folder
	Scrub    []casefile.Scrub
	Setup    func(*Call) error // before each run of a case, all its steps together
	PipeFile bool              // the case file is standard input
	InPlace  bool              // the case's own folder is its work folder

	// For these, 0 is the default and a negative value is no bound.
	Timeout       time.Duration
	MemoryCeiling int64
}

// A Runner runs the cases of one suite, many at once.
type Runner struct {
	opts    Options
	folders folders
}

// New returns a Runner, which the caller must close.
func New(opts Options) *Runner { return &Runner{opts: opts} }

// Close removes the work folders, but for those that were kept.
func (r *Runner) Close() error { return r.folders.close() }

// A Result is what one run of a case left. The caller must release it.
type Result struct {
	Runs []transcript.Run // scrubbed; one for each step that started
	Err  error            // if set, there is no result, and Runs is only what was seen on the way
	Findings

	attempt *attempt
}

// Release gives up the case's work folder. If keep is set and there is one, it
// stays, and Release returns its path.
func (r *Result) Release(keep bool) string {
	a := r.attempt
	if a.folder == nil {
		return ""
	}
	return a.runner.folders.release(a.folder, keep, r.Err == nil)
}

// An attempt is the state of one run of a case.
type attempt struct {
	runner *Runner
	call   Call
	result Result
	output output
	stdin  strings.Reader

	mu       sync.Mutex // a Func may use what follows from any goroutine, even after its case
	over     bool
	folder   *folder
	trees    []func() // each ends what one step left running
	cleanups []func()
	literals []replacement
}

type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("timed out after %v", time.Duration(e)) }

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// TimedOut reports whether err is the end of a case at its own time-out.
func TimedOut(err error) bool { return errors.As(err, new(timeoutError)) }

// Run runs case c of f once. The blocks function is the Call's Select.
func (r *Runner) Run(ctx context.Context, f *File, c *casefile.Case, blocks func([]string) bool) *Result {
	a := &attempt{runner: r}
	a.result.attempt = a
	a.call = Call{
		File: f, Case: c, Select: blocks, attempt: a,
		Env:           slices.Concat(r.opts.Env, c.Env),
		MemoryCeiling: max(cmp.Or(c.MemoryCeiling, r.opts.MemoryCeiling, DefaultMemoryCeiling), 0),
	}
	a.call.Stdout, a.call.Stderr = a.output.streams()

	if timeout := cmp.Or(c.Timeout, r.opts.Timeout, defaultTimeout); timeout > 0 {
		ctx, a.output.cancel = context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
	} else {
		ctx, a.output.cancel = context.WithCancel(ctx)
	}
	defer a.output.cancel()

	a.finish(a.steps(ctx))
	return &a.result
}

func (a *attempt) steps(ctx context.Context) error {
	c := a.call.Case
	if err := a.prepare(ctx); err != nil {
		return err
	}
	if len(c.Steps) == 0 {
		return a.invoke(ctx)
	}
	args, env, stdin := a.call.Args, a.call.Env, a.call.Stdin
	for i := range c.Steps {
		step := &c.Steps[i]
		a.call.Args = splice(args, step.Args)
		a.call.Env = slices.Concat(env, step.Env[len(c.Env):])
		err := a.feed(step)
		if stdin != io.Reader(&a.stdin) && step.Stdin == c.Stdin && step.StdinFile == c.StdinFile {
			a.call.Stdin = stdin // Setup's, in place of the case's
		}
		if err == nil {
			err = a.invoke(ctx)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// prepare fills in the call as Setup sees it, and calls Setup.
func (a *attempt) prepare(ctx context.Context) error {
	c := a.call.Case
	a.call.Args = slices.Clone(c.Args)
	if len(c.Steps) > 0 {
		a.call.Args = []string{argsPlace}
	}
	if err := a.feed(&c.Step); err != nil {
		return err
	}
	// A case that declares files gets them, whether or not its runtime asks.
	if len(c.Files)+len(c.Inputs)+len(a.runner.opts.Inputs) > 0 {
		if _, err := a.call.Dir(); err != nil {
			return err
		}
	}
	setup := a.runner.opts.Setup
	if setup == nil {
		return nil
	}
	_, err := Func(func(_ context.Context, call *Call) (int, error) { return 0, setup(call) }).Run(ctx, &a.call)
	if err != nil {
		return fmt.Errorf("in Setup: %w", err)
	}
	return nil
}

// feed sets the call's standard input.
func (a *attempt) feed(step *casefile.Step) error {
	text := step.Stdin
	switch {
	case a.runner.opts.PipeFile:
		text = string(a.call.File.Source)
	case step.StdinFile != "":
		data, err := a.call.File.ReadBeside(step.StdinFile)
		if err != nil {
			return a.call.Case.Errorf("stdinFile", "%v", err)
		}
		text = string(data)
	}
	a.stdin.Reset(text)
	a.call.Stdin = &a.stdin
	return nil
}

func (a *attempt) invoke(ctx context.Context) (err error) {
	if a.call.Args, err = a.call.expandEnv(a.call.Args); err != nil {
		return err
	}
	exit, err := a.runner.opts.Runtime.Run(ctx, &a.call)
	run := transcript.Run{Exit: exit}
	run.Stdout, run.Stderr = a.output.take()
	a.result.Runs = append(a.result.Runs, run)
	if ctx.Err() != nil { // whatever it returned, it did not end by itself in time
		return context.Cause(ctx)
	}
	return err
}

// finish ends all that the case started, and completes the result.
func (a *attempt) finish(err error) {
	a.mu.Lock()
	for _, end := range a.trees {
		end()
	}
	a.mu.Unlock()
	if err == nil && len(a.call.Case.Outputs) > 0 {
		a.result.Runs[len(a.result.Runs)-1].Files, err = a.collect()
	}
	if a.output.overflowed() {
		err = errOutputLimit
	}
	if cleanupErr := a.cleanUp(); cleanupErr != nil {
		if err != nil { // as text: a failed clean-up must not read as the case's hold
			cleanupErr = fmt.Errorf("%s\n%w", err.Error(), cleanupErr)
		}
		err = cleanupErr
	}
	if scrubErr := a.scrub(); err == nil {
		err = scrubErr
	}
	a.result.Err, a.result.Findings = err, a.call.Findings
}

const cleanupTimeout = 30 * time.Second

func (a *attempt) cleanUp() (err error) {
	a.mu.Lock()
	a.over = true
	cleanups := a.cleanups
	a.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		ctx, cancel := context.WithTimeoutCause(context.Background(), cleanupTimeout, timeoutError(cleanupTimeout))
		if failure := guard(ctx, func() error { cleanup(); return nil }); failure != nil {
			err = errors.Join(err, fmt.Errorf("in a Cleanup: %w", failure))
		}
		cancel()
	}
	return err
}

// Cleanup registers f to run when the case ends, before those registered earlier.
func (c *Call) Cleanup(f func()) {
	a := c.attempt
	a.mu.Lock()
	over := a.over
	if !over {
		a.cleanups = append(a.cleanups, f)
	}
	a.mu.Unlock()
	if over {
		f()
	}
}

func (a *attempt) linger(end func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.trees = append(a.trees, end)
}
