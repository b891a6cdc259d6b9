package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/usercode"
	"github.com/trigate/trigate/transcript"
)

// An Attempt is one run of a case, and what it left.
type Attempt struct {
	Runs    []transcript.Run // scrubbed; one for each step that started
	Plain   []transcript.Run // the same with $HOME for both <$HOME> and $\HOME; nil if there is neither
	Results []Result         // one for each of Runs
	Err     error            // if set, there is no result, and Runs is only what was seen on the way
	Started time.Time

	opts     *Options
	work     *workspace.Workspace
	output   output
	session  Session          // of its tape, or nil
	stdins   []strings.Reader // by the index of the run
	wrote    []*casefile.Case // its writers, before the output was scrubbed
	merged   bool             // stderr is part of stdout
	verbatim bool             // as its File is

	refereed     bool                          // the runtime runs several commands, and has a Referee for them
	unrecordable atomic.Pointer[ending.Ending] // what a Referee has found since the last run ended

	secrets    secrets
	mask       *secret.Mask // of the secrets, once the case is over; nil if it has none
	misbehaved bool         // Err is the doing of the program under test
}

// Release gives up the case's directories.
func (a *Attempt) Release() { a.work.Release(a.Err == nil) }

// Keep leaves the case's directories on the disk, and returns the work directory
// and the path of rerun.sh. Either may be "".
func (a *Attempt) Keep() (dir, rerun string, err error) {
	dir, rerun, err = a.work.Keep(a.secrets.inEnvironment())
	if a.mask != nil {
		err = errors.Join(maskError(err, a.mask.Report), a.work.Mask(a.mask.Output))
	}
	return dir, rerun, err
}

// Stdin returns what the case gave to its i-th run as input. That of a Setup is not known.
func (a *Attempt) Stdin(i int) string {
	if i >= len(a.stdins) {
		return ""
	}
	var text strings.Builder
	stdin := a.stdins[i]
	_, _ = stdin.WriteTo(&text) // from memory to memory
	return a.mask.Output(text.String())
}

// Findings returns what the runtime reported for all steps together.
func (a *Attempt) Findings() (all Result) {
	for _, result := range a.Results {
		all = all.Then(result)
	}
	return all
}

// Then returns the result of r's run followed by next's.
func (r Result) Then(next Result) Result {
	// Every run has the same test blocks, so the first that went wrong are those to show.
	if outcome.Worst(r.Blocks) != verdict.Pass {
		next.Blocks = r.Blocks
	}
	if r.Blocked {
		next.Blocked, next.CompileErrors = true, r.CompileErrors
	}
	next.Log = r.Log + next.Log
	next.Skip, next.Rewrite = cmp.Or(next.Skip, r.Skip), cmp.Or(next.Rewrite, r.Rewrite)
	next.Notes = slices.Concat(r.Notes, next.Notes)
	return next
}

func (a *Attempt) steps(ctx context.Context, call Call) error {
	c := call.Case
	call, ownStdin, err := a.prepare(ctx, call)
	if err != nil {
		return err
	}
	if len(c.Steps) == 0 {
		return a.invoke(ctx, call)
	}
	for i := range c.Steps {
		step, stepCall := &c.Steps[i], call
		stepCall.Step = i
		stepCall.Args = splice(call.Args, step.Args)
		stepCall.Env = slices.Concat(call.Env, step.Env[len(c.Env):])
		// An input that Setup has set stands in for the case's, but not for a step's own.
		inherits := step.Stdin == c.Stdin && step.StdinFile == c.StdinFile
		if !inherits || call.Stdin == ownStdin {
			stepCall.Stdin, err = a.stdin(call, step)
		}
		if err == nil {
			err = a.invoke(ctx, stepCall)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// prepare fills in the call, and returns it as Setup left it, with the input that
// it had before.
func (a *Attempt) prepare(ctx context.Context, call Call) (_ Call, ownStdin io.Reader, err error) {
	c := call.Case
	call.Args = slices.Clone(c.Args)
	if len(c.Steps) > 0 {
		call.Args = []string{ArgsPlace}
	}
	ownStdin, err = a.stdin(call, &c.Step)
	if err != nil && len(c.Steps) > 0 { // an earlier step may yet write the file; if not, its own step fails
		ownStdin, err = new(strings.Reader), nil
	}
	if err != nil {
		return call, nil, err
	}
	call.Stdin = ownStdin
	// A case that declares files gets them, whether or not its runtime asks.
	if len(c.Files)+len(c.Inputs)+len(a.opts.Inputs) > 0 {
		if _, err := a.work.Dir(); err != nil {
			return call, nil, err
		}
	}
	call, err = a.beginTape(ctx, call)
	if err == nil && a.opts.Setup != nil {
		call, err = a.setup(ctx, call)
	}
	if err == nil && a.session != nil {
		call, err = a.session.Ready(call)
	}
	return call, ownStdin, err
}

func (a *Attempt) setup(ctx context.Context, call Call) (Call, error) {
	var changed Call // an abandoned Setup may write to it later, so it is read only after a return
	err := usercode.Call(ctx, func() (err error) {
		changed, err = a.opts.Setup(call)
		return err
	})
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else {
		a.secrets.note(changed.Env)
	}
	if err != nil {
		return call, fmt.Errorf("in Setup: %w", err)
	}
	return changed, nil
}

// stdin returns a step's standard input.
func (a *Attempt) stdin(call Call, step *casefile.Step) (io.Reader, error) {
	text := step.Stdin
	switch {
	case a.opts.PipeFile:
		text = string(call.File.Source)
	case step.StdinFile != "":
		data, err := a.work.ReadInput(step.StdinFile)
		if err != nil {
			return nil, call.Case.Errorf("stdinFile", "%v", err)
		}
		text = string(data)
	}
	return strings.NewReader(text), nil
}

func (a *Attempt) invoke(ctx context.Context, call Call) (err error) {
	a.secrets.note(call.Env)
	call.NotePath(call.Env)
	if err := call.enterDir(); err != nil {
		return err
	}
	call.Args, err = call.expandEnv(call.Args)
	if err != nil {
		return err
	}
	before := len(a.Runs)
	var stdin strings.Reader // a copy, which the run does not use up
	if own, ok := call.Stdin.(*strings.Reader); ok {
		stdin = *own
	}
	result, err := a.opts.Runtime.Run(ctx, call)
	if result.Command == nil {
		result.Command = call.Args
	}
	a.stdins = append(append(a.stdins, make([]strings.Reader, before-len(a.stdins))...), stdin)
	// Whatever it returned, it did not end by itself in time. It may say what it was waiting for.
	if cause := context.Cause(ctx); cause != nil && !isExplained(cause, err) {
		err = cause
	}
	switch {
	case !a.refereed:
		err = a.endStep(call, result, err)
	case len(a.Runs) == before || err != nil:
		a.endCommand(result) // the one that was cut short
	default: // what is about the whole call goes with its last command
		last := &a.Results[len(a.Results)-1]
		whole := last.Then(result)
		last.Log, last.Skip, last.Rewrite, last.Notes = whole.Log, whole.Skip, whole.Rewrite, whole.Notes
	}
	a.misbehaved = err != nil && isMisbehaviour(err)
	return err
}

// isExplained reports whether err is cause with more words, and no hold.
func isExplained(cause, err error) bool {
	_, held := verdict.Held(err)
	return errors.Is(err, cause) && !held
}

// endCommand ends the run of one command among several, which a Referee has judged.
func (a *Attempt) endCommand(result Result) {
	result.Refereed, result.Unrecordable = true, a.unrecordable.Swap(nil)
	a.Runs, a.Results = append(a.Runs, a.takeRun(result)), append(a.Results, result)
}

// takeRun returns what was written since the last run, with the result's status.
func (a *Attempt) takeRun(result Result) transcript.Run {
	run := transcript.Run{Title: result.Title, Exit: result.Exit}
	run.Stdout, run.Stderr = a.output.take()
	return run
}

// finish ends all that the case started, and completes the attempt.
func (a *Attempt) finish(c *casefile.Case, err error) {
	// First, so that no process still writes to the files that are read next.
	a.work.EndProcesses()
	// A job may have outlasted the last command.
	if end := a.unrecordable.Load(); end != nil && len(a.Results) > 0 {
		a.Results[len(a.Results)-1].Unrecordable = end
	}
	if a.session != nil {
		err = a.session.End(err)
		a.misbehaved = a.misbehaved || errors.As(err, new(*DivergenceError))
	}
	if err == nil && len(c.Outputs)+len(c.Tree) > 0 {
		a.Runs[len(a.Runs)-1].Files, err = a.files(c)
		a.misbehaved = err != nil
	}
	if a.output.overflowed() {
		err, a.misbehaved = errOutputLimit, true
	}
	cleanups, literals := a.work.End(a.mentions)
	if cleanupErr := cleanUp(cleanups); cleanupErr != nil {
		if err != nil { // as text: a failed clean-up must not read as the case's hold
			cleanupErr = fmt.Errorf("%s\n%w", err.Error(), cleanupErr)
		}
		err, a.misbehaved = cleanupErr, false
	}
	a.wrote = a.writers(c, literals)
	a.mask = a.secrets.mask()
	scrubErr := a.scrubAndSpell(c, literals)
	a.Err = cmp.Or(err, scrubErr)
	a.maskReports()
}

// files returns what the case's keys outputs and tree record.
func (a *Attempt) files(c *casefile.Case) (files []transcript.File, err error) {
	if len(c.Outputs) > 0 {
		files, err = a.work.Outputs(a.output.reserve)
		if err != nil {
			return nil, err
		}
	}
	trees, err := a.work.Trees(a.output.reserve)
	files = append(files, trees...)
	// A file may be named twice. Its order also decides which numbers a scrub gives.
	slices.SortFunc(files, func(a, b transcript.File) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(files), err
}

// mentions reports whether any of the output contains text.
func (a *Attempt) mentions(text string) bool {
	inFile := func(f transcript.File) bool {
		return strings.Contains(f.Name, text) || strings.Contains(f.Content, text)
	}
	return slices.ContainsFunc(a.Runs, func(run transcript.Run) bool {
		inStream := strings.Contains(run.Stdout, text) || strings.Contains(run.Stderr, text)
		return inStream || slices.ContainsFunc(run.Files, inFile)
	})
}

const cleanupTimeout = 30 * time.Second

func cleanUp(cleanups []func()) (err error) {
	for _, cleanup := range cleanups {
		ctx, cancel := context.WithTimeoutCause(context.Background(), cleanupTimeout, timeoutError(cleanupTimeout))
		if failure := usercode.Call(ctx, func() error { cleanup(); return nil }); failure != nil {
			err = errors.Join(err, fmt.Errorf("in a Cleanup: %w", failure))
		}
		cancel()
	}
	return err
}
