// Package runner runs one case in any runtime: its set-up, its steps and its
// clean-up, within its bounds. It compares nothing and prints nothing.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/sys/proc"
)

// defaultTimeout bounds a case for which neither its header nor its suite sets one.
const defaultTimeout = time.Minute

// Options say how the cases of one suite are run.
type Options struct {
	Runtime  Runtime
	Tapes    Tapes    // may be nil
	Env      []string // NAME=value, under each case's own
	Inputs   []string // globs from the suite's directory
	PipeFile bool     // the case file is standard input
	InPlace  bool     // the case's own directory is its work directory

	// Setup is called before each run of a case, all its steps together. It returns
	// the call with whatever it has changed.
	Setup func(Call) (Call, error)

	// NotePath, if set, is told of each PATH that a case sets for its programs.
	NotePath func(path string)

	// For these, 0 is the default and a negative value is no bound.
	MemoryCeiling int64
	ForceTimeout  time.Duration // outranks every case's own

	Keep bool // the work directories of failed cases are going to be kept
}

// A Runner runs the cases of one suite, many at once.
type Runner struct {
	opts   Options
	pool   workspace.Pool
	offers func() keys.Offers
}

// New returns a Runner, which the caller must close.
func New(opts Options) *Runner {
	r := &Runner{opts: opts}
	r.offers = sync.OnceValue(r.suiteOffers)
	return r
}

// Close removes the work directories, but for those that were kept.
func (r *Runner) Close() error { return r.pool.Close() }

// A Request says which case to run. Select, Recording and Rewritten go into its Call.
type Request struct {
	File      *File
	Case      *casefile.Case
	Select    func(block []string) bool
	Recording Recording
	Rewritten []byte
}

// Run runs a case once. The caller must release the Attempt, or keep it.
func (r *Runner) Run(ctx context.Context, req Request) *Attempt {
	c := req.Case
	a := &Attempt{Started: time.Now(), opts: &r.opts, verbatim: req.File.Verbatim}
	a.work = r.pool.New(workspace.Spec{
		File: &req.File.File, Case: c, Inputs: r.opts.Inputs, InPlace: r.opts.InPlace, Keeping: r.opts.Keep,
	})
	call := Call{
		File: req.File, Case: c, Work: a.work, Select: req.Select, Recording: req.Recording, attempt: a,
		Rewritten:     req.Rewritten,
		Env:           slices.Concat(a.secrets.inherit(c), r.opts.Env, c.Env),
		MemoryCeiling: max(cmp.Or(c.MemoryCeiling, r.opts.MemoryCeiling, proc.DefaultMemoryCeiling), 0),
	}
	a.secrets.note(call.Env)
	call.Stdout, call.Stderr = a.output.streams()
	if c.Normalize.Has(normalize.Merge) {
		a.merged = true
		call.Stderr = call.Stdout // a process then gets one pipe, which keeps the order
	}

	if timeout := cmp.Or(r.opts.ForceTimeout, c.Timeout, defaultTimeout); timeout > 0 {
		ctx, a.output.cancel = context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
	} else {
		ctx, a.output.cancel = context.WithCancel(ctx)
	}
	defer a.output.cancel()

	a.finish(c, a.steps(ctx, call))
	return a
}

type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("timed out after %v", time.Duration(e)) }

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// TimedOut reports whether err is the end of a case at its own time-out.
func TimedOut(err error) bool { return errors.As(err, new(timeoutError)) }
