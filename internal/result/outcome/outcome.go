// Package outcome is the result of judging a case, as data. Package render turns
// it into words, and package change applies its edit.
package outcome

import (
	"cmp"
	"fmt"
	"time"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// An ID names a case, or the place of a fault in the suite itself.
type ID struct {
	Path  string // the slash path from the suite's directory
	Case  string // "" in a file without named cases
	Fault bool   // it is no case, but a bad header, an orphan or the like
	Deep  bool   // only the deep profile selects it
}

// String returns PATH/CASE, or PATH alone: the name that filters see.
func (id ID) String() string {
	if id.Case == "" {
		return id.Path
	}
	return id.Path + "/" + id.Case
}

// CaseName returns the case's name, which is "default" if it has none.
func (id ID) CaseName() string { return cmp.Or(id.Case, "default") }

// An Outcome is the verdict on one case, and its reasons. The zero Outcome is a fail.
type Outcome struct {
	Verdict verdict.Verdict
	Elapsed time.Duration
	Blocks  []Block // of a source test
	Vacuous bool    // a source test whose main can only pass
	// Skip is set for a case that neither passes nor fails. Its Verdict is a Pass,
	// which leaves that of its suite as it is.
	Skip *Skip

	// Why it is no pass. Several may be set.
	Hold       string          // the cause of a hold
	Err        error           // there is no result, or the suite itself is at fault
	Status     *WrongStatus    // a status that the case may not have
	Output     *transcript.Run // what was written, where no mismatch shows it
	Mismatches []Mismatch
	Unmet      []Unmet

	SharedErr     bool   // Err is the suite's, so other cases have it too
	TimedOut      bool   // Err is the case's own time-out
	Blocked       bool   // a source test that does not compile
	CompileErrors string // set for any case that does not compile

	Ran []Command // what gave the result, if that is wrong

	Edits   []change.Edit // what would record the result
	Refusal *Refusal      // why an update does not make them
	Pending bool          // they are saved for review
	Unsaved error         // why they could not be

	ScrubbedAll bool // the case wrote something, and its scrubs left none of it

	Replaced []Mismatch // what an update has put right
	Recorded string     // the file that has the result now, as the user would open it
	Pruned   string     // the orphan that was deleted
	Preface  []string   // what happened before the case ran, such as a recording
	Notes    []string   // the runtime's advice on a failure
	Kept     string     // the work directory, if it is kept
	Script   string     // what reruns the case in it
}

// Failure returns the outcome of a case that has no result because of err.
func Failure(err error) Outcome { return Outcome{Verdict: verdict.Fail, Err: err} }

// Held returns the outcome of a case that this host cannot run.
func Held(cause string) Outcome { return Outcome{Verdict: verdict.Hold, Hold: cause} }

// A Skip says why a case is a counted skip.
type Skip struct {
	Kind  SkipKind
	Cause string
}

// A SkipKind is the header key that makes a case a skip, as reports name it.
type SkipKind string

// The kinds of skip.
const (
	NotHere  SkipKind = "only"  // the case does not apply to this host
	KnownBug SkipKind = "known" // it shows its bug
)

// Skipped returns the outcome of a case that is a counted skip.
func Skipped(kind SkipKind, cause string) Outcome {
	return Outcome{Verdict: verdict.Pass, Skip: &Skip{kind, cause}}
}

// An Unmet is an expectation in a case file's comments that the result does not meet.
type Unmet struct {
	Path string
	Line int // 0 for output that no comment expects
	Msg  string
}

// Updatable reports whether an update would make the case pass.
func (o *Outcome) Updatable() bool {
	return o.Verdict == verdict.Fail && len(o.Edits) > 0 && o.Refusal == nil
}

// A Block is the result of one test(...) block.
type Block struct {
	Name     string // as written; no two beside each other map to the same subtest name
	Verdict  verdict.Verdict
	Messages []string // its own failure lines, or the cause of its hold
	Elapsed  time.Duration
	Vacuous  bool // it passed with no assertion
	Blocks   []Block
}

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

// A Refusal says why an update does not record a result.
type Refusal struct {
	Reason Reason
	Step   int // from 1; 0 in a case without steps

	Was, Now int  // for Flipped: the recorded status and the new one
	ByHand   bool // for Flipped: no kind can declare the new status

	Crash string // for Crashed: how

	Command string // for Flipped: the command whose status it is, if the case has several

	Differences []Mismatch // for Unstable: of the second run from the first
	Proposal    *Proposal  // for Unstable: what would make them equal; may be nil
}

// A Proposal has the ready-made rules and the modes that a header lacks.
type Proposal struct {
	Scrub, Normalize []string
	Keys             []string // those that the case has
}

// A Reason is the kind of a Refusal.
type Reason uint8

// The reasons.
const (
	NoUpdate        Reason = iota // the suite only compares
	Refused                       // the program does not compile, and no kind says so
	Faulted                       // it faults, and no kind says so
	TestFailed                    // an assertion of the program's own failed, and no kind says so
	Crashed                       // the program crashed, and no kind says so
	Flipped                       // a status went from zero to another, or back
	Commented                     // the file's comments expect another result
	Unstable                      // a second run gave another result
	SecondRunFailed               // a second run gave none; the Outcome says why
)
