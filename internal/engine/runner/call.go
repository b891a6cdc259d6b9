package runner

import (
	"context"
	"io"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// A Runtime runs cases, many at once.
type Runtime interface {
	Rules
	// Run makes one call. An error means that there is no result: the case
	// fails, or holds if the error carries a *verdict.HoldError. When ctx ends,
	// Run returns context.Cause(ctx) promptly.
	Run(ctx context.Context, call Call) (Result, error)
}

// Rules are what a runtime tells the engine before a case runs. Most embed Defaults.
type Rules interface {
	// Role says what a file is, given what its format has put in f.Role. An error fails the file.
	Role(f *File, opts *Options) (Role, error)
	// HasBlocks reports whether a self-judged file has tests inside it that a filter can select.
	HasBlocks(f *File) bool
	// Offers says which needs of a header's keys it meets. A key with any other is refused.
	Offers(opts *Options) keys.Offers
	// Check returns an error if c cannot be run as its header says.
	Check(f *File, c *casefile.Case) error
}

// A Call is one run of a runtime: a case, or one step of it. It is passed by
// value, so nothing that a runtime does to it reaches the next step.
type Call struct {
	File *File
	Case *casefile.Case
	Step int                  // its index in Case.Steps; 0 in a case without steps
	Work *workspace.Workspace // nil for a program that is run outside any suite

	Dir            string // where it runs, if that is not the work directory
	Args           []string
	Env            []string // NAME=value; the last of a name wins
	Stdin          io.Reader
	Stdout, Stderr io.Writer // a write past the output limit is an error, and fails the case
	MemoryCeiling  int64     // in bytes; 0 for none

	// Select says whether to run the test block with these names, outermost
	// first. If it is nil, all run.
	Select func(block []string) bool
	// Recording is what Runner.Record returned, for the run that it is to record.
	Recording Recording
	// Session is what Options.Tapes began for a case with a tape, and otherwise nil.
	Session Session

	// Rewritten is the Source of an earlier run's Rewrite, to be run in place of the file's.
	Rewritten []byte

	attempt *Attempt
}

// Keys returns the keys of the call's step, which in a case without steps are the case's own.
func (c Call) Keys() *casefile.Step { return c.Case.StepAt(c.Step) }

// EndRun makes what was written so far a run of its own, with that result. It is for a
// runtime in which one call is several commands, and which has a Referee for them. What
// Run then returns is a further run only if there is an error.
func (c Call) EndRun(result Result) { c.attempt.endCommand(result) }

// NoteSecrets masks the values that the case's secrets have in env, for a runtime
// that sets variables of its own.
func (c Call) NoteSecrets(env []string) { c.attempt.secrets.note(env) }

// NotePath passes on the PATH in env, if there is one, as an input of the run.
func (c Call) NotePath(env []string) {
	if path, ok := envvar.Lookup(env, "PATH"); ok && c.attempt.opts.NotePath != nil {
		c.attempt.opts.NotePath(path)
	}
}

// OwnStderr returns the case's stderr, even if the key normalize has made Stderr
// its stdout. It is for a runtime that merges the streams of each run itself.
func (c Call) OwnStderr() io.Writer { return &c.attempt.output.stderr }

// A Result is what a runtime has to report beside the output. Only Exit enters a
// transcript.
type Result struct {
	Title    string // of the run, in a case of several commands
	Exit     int
	Statuses Statuses
	// Ending is how the process ended, if the runtime has watched one. Otherwise the
	// runner classifies the status and stderr.
	Ending     ending.Ending
	FailedTest bool // an assertion of the program's own failed

	// The runner sets these two.
	Unrecordable *ending.Ending // of a program that crashed or did not start, if no kind declares that
	Refereed     bool           // the run is one command of several, and a Referee has applied their kind

	// Case has the keys scrub and normalize for this run, where they are not the call's.
	Case *casefile.Case
	// Command is the command line that ran, for a report. If the runtime leaves it
	// empty, it is the call's arguments.
	Command []string
	// Read has the absolute paths of the files that the runtime has read by itself, such as modules.
	Read []string

	Blocks  []outcome.Block // the outermost test blocks that ran, in order
	Notes   []string        // shown if the case does not pass, such as a structural diff
	Log     string          // what the runtime itself has to say of the run, pass or fail
	Skip    *outcome.Skip   // the case has skipped itself
	Rewrite *Rewrite        // the case file has an expectation of its own that is not met

	Blocked       bool   // the file did not compile, or its arguments do not fit
	CompileErrors string // why it did not compile
	Vacuous       bool   // it judges itself, and can only pass
	Deselected    bool   // the file has test blocks, and Select chose none that has no others inside
}

// A Rewrite is how a case file that contains expected text would have to change to pass.
type Rewrite struct {
	Mismatches []outcome.Mismatch
	Source     []byte // the whole file, as it would pass
	Err        error  // why there is no such Source
	Format     string // of its edit, if a review can divide that; change.WholeFile applies it in any case
}

// Statuses are the exit statuses to which a runtime gives a meaning of its own. A
// program that is only started has none, which is the zero value.
type Statuses struct {
	Refused int // the program did not compile
	Faulted int // it stopped at a fault
}

// Reserved reports whether the runtime has such statuses. It then interprets the
// program itself, so it also explains a failure and reports a hold by itself.
func (s Statuses) Reserved() bool { return s != Statuses{} }
