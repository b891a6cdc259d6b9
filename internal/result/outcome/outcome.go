// Package outcome is the result of judging a case, as data. Package render turns
// it into words, and package change applies its edit.
package outcome

import (
	"cmp"
	"fmt"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// An ID names a case, or the place of a fault in the suite itself.
type ID struct {
	Path  string // the slash path from the suite's directory
	Name  string // stands for Path in String, if it is set
	Case  string // "" in a file without named cases
	Fault bool   // it is no case, but a bad header, an orphan or the like
	Deep  bool   // only the deep profile selects it
}

// String returns PATH/CASE, or PATH alone: the name that filters see.
func (id ID) String() string {
	file := cmp.Or(id.Name, id.Path)
	if id.Case == "" {
		return file
	}
	return file + "/" + id.Case
}

// CaseName returns the case's name, which is "default" if it has none.
func (id ID) CaseName() string { return cmp.Or(id.Case, "default") }

// An Outcome is the verdict on one case, and its reasons. The zero Outcome is a fail.
type Outcome struct {
	Verdict verdict.Verdict
	Blocks  []Block // of a source test
	Vacuous bool    // a source test whose main can only pass
	// Skip is set for a case that neither passes nor fails. Its Verdict is a Pass,
	// which leaves that of its suite as it is, unless the Skip says Hold.
	Skip *Skip

	// Why it is no pass. Several may be set.
	Hold       string       // the cause of a hold
	Err        error        // there is no result, or the suite itself is at fault
	Status     *WrongStatus // a status that the case may not have
	Mismatches []Mismatch
	Unmet      []Unmet

	TimedOut      bool   // Err is the case's own time-out
	Blocked       bool   // a source test that does not compile
	CompileErrors string // set for any case that does not compile

	Update
	Presentation
}

// A Presentation is what a report says beside the verdict, which rests on none of it.
type Presentation struct {
	Elapsed   time.Duration
	Preface   []string        // what happened before the case ran, such as a recording
	Log       string          // the runtime's own account of the run
	Output    *transcript.Run // what was written, where no mismatch shows it
	Notes     []string        // advice on a failure
	Ran       []Command       // what gave the result, if that is wrong
	SharedErr bool            // the error is the suite's, so other cases have it too
	Kept      string          // the work directory, if it is kept
	Rerun     string          // the shell file that reruns the case in it
}

// Failure returns the outcome of a case that has no result because of err.
func Failure(err error) Outcome { return Outcome{Verdict: verdict.Fail, Err: err} }

// Compared returns the outcome of a comparison that found these mismatches.
func Compared(mismatches []Mismatch) Outcome {
	if len(mismatches) == 0 {
		return Outcome{Verdict: verdict.Pass}
	}
	return Outcome{Verdict: verdict.Fail, Mismatches: mismatches}
}

// Held returns the outcome of a case that this host cannot run.
func Held(cause string) Outcome { return Outcome{Verdict: verdict.Hold, Hold: cause} }

// A Skip says why a case is a counted skip.
type Skip struct {
	Kind  SkipKind
	Cause string
	Hold  bool // it is for want of a program, so it counts as a hold, though it fails no test
}

// A SkipKind is what makes a case a skip, as reports name it.
type SkipKind string

// The kinds of skip.
const (
	NotHere  SkipKind = "only"  // the case does not apply to this host
	KnownBug SkipKind = "known" // it shows its bug
	BySelf   SkipKind = "self"  // it has skipped itself, which no header key declares
)

// Skipped returns the outcome of a case that is a counted skip.
func Skipped(kind SkipKind, cause string) Outcome {
	return Outcome{Verdict: verdict.Pass, Skip: &Skip{Kind: kind, Cause: cause}}
}

// An Unmet is an expectation in a case file's comments that the result does not meet.
type Unmet struct {
	Path string
	Line int // 0 for output that no comment expects
	Msg  string
}

// A Block is the result of one test(...) block.
type Block = verdict.Block

// Worst returns the verdict of the blocks together, those inside them included.
func Worst(blocks []Block) verdict.Verdict {
	v := verdict.Pass
	for _, b := range blocks {
		v = verdict.Worse(v, verdict.Worse(b.Verdict, Worst(b.Blocks)))
	}
	return v
}

// A Place is a position in a file, which is named as the user would open it.
type Place struct {
	Path      string
	Line, Col int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Col) }

// A Command is one run of a case, as it was started.
type Command struct {
	Case  Place
	Step  int      // from 1; 0 in a case without steps
	Words []string // its command line; for a runtime in this process, its arguments
	Stdin string
}

// A WrongStatus is an exit status that a case may not have, whatever is recorded.
type WrongStatus struct {
	Step int // from 1; 0 in a case without steps
	Exit int

	// Kind is what the header declares, at that place. If it is "", the case is a
	// source test, which must exit 0.
	Kind string
	At   Place
	Want int // the status that Kind asks for, or AnyFailure

	Explained bool // the output says what failed, so the status adds nothing
}

// What a kind may ask for in place of one status.
const (
	AnyFailure = -1 // every status but 0
	AnyCrash   = -2 // a death by a signal or a panic
)

// NotRun counts what a suite of Markdown files has that is no test.
type NotRun struct {
	Files  int // without a command
	Blocks int // of commands that are only shown
}
