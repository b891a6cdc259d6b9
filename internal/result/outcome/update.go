package outcome

import (
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/internal/result/verdict"
)

// An Update is how far a result has come on its way to being recorded.
type Update struct {
	Edits   []change.Edit // what would record it
	Refusal *Refusal      // why an update does not make them
	Pending bool          // they are saved for review
	Unsaved error         // why they could not be

	Replaced []Mismatch // what an update has put right
	Recorded string     // the file that has the result now, as the user would open it
	Pruned   string     // the orphan that was deleted

	Varying *Varying // nil unless it is a script that has something to say of that
}

// A Varying is what a script's transcript leaves unchecked since it varies, and what would help.
type Varying struct {
	Commands int      // of which only the status is recorded
	Scrub    []string // the ready-made rules that the script lacks; one may be repeated
	IsNew    bool     // this run has found it
}

// Updatable reports whether an update would make the case pass.
func (o *Outcome) Updatable() bool {
	return o.Verdict == verdict.Fail && len(o.Edits) > 0 && o.Refusal == nil
}

// A Refusal says why an update does not record a result.
type Refusal struct {
	Reason Reason
	Step   int // from 1; 0 in a case without steps

	Was, Now int  // for Flipped: the recorded status and the new one
	ByHand   bool // for Flipped: no kind can declare the new status

	Crash string // for Crashed: how; Now is then the status of the program

	Command string // for Flipped and Crashed: the command whose status it is, if the case has several

	Differences []Mismatch // for Unstable: of the second run from the first
	Proposal    *Proposal  // for Unstable: what would make them equal; may be nil

	Time *unfit.Time // for PresentTime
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
	PresentTime                   // the result has the time or the date of its run in it
	SecondRunFailed               // a second run gave none; the Outcome says why
)
