package ending

import (
	"fmt"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// A Ruling is what becomes of a case in which a program has ended in some way.
type Ruling uint8

// The rulings.
const (
	Allowed      Ruling = iota // the status is compared and recorded like any other
	Unrecordable               // it is compared, but no update records the case
	Forbidden                  // the case fails, whatever is stored
)

// A Check says which parts of a program's ending the stored expectation checks.
type Check uint8

// Unchecked is for a program of which nothing is stored, as in a script without a transcript.
const Unchecked Check = 0

// The parts of a Check.
const (
	// StatusCompared says that its status is part of a result that is compared.
	StatusCompared Check = 1 << iota
	// StatusStored says that the expectation has this very status for this program.
	StatusStored
	// StderrCompared says that what the program writes there is part of a result that is compared.
	StderrCompared
	// alone says that no pipeline or ! stands between the program and the case's result.
	alone

	// AllChecked is for the one program of a step, whose status and stderr are both stored.
	AllChecked = StatusCompared | StatusStored | StderrCompared | alone
)

// CheckIn returns what a command's expectation checks of the ending of one of its programs. The
// command has that status, and its output has the program's stderr or not. loose is its expected
// output if that has a wildcard, and else "".
func (e Ending) CheckIn(status int, hasStderr bool, loose string) (check Check) {
	// A !, an || or a later command puts another status in its place.
	if status == e.Status {
		check |= StatusCompared
	}
	// A wildcard declares no crash: it was written for text that does not matter, and fits one that came later.
	if hasStderr && (loose == "" || e.isNamedIn(loose)) {
		check |= StderrCompared
	}
	return check
}

// Under rules on the ending of one program, in a case, step or block of that kind.
// Whether the kind has got what it asks for is another question, which Fulfils answers.
func (e Ending) Under(kind casefile.Kind, check Check) Ruling {
	// Rule 1: an exit is a result, whatever its status.
	if e.Class == Exited {
		return Allowed
	}
	// Rule 2: a race is never one, since the next run may not have it.
	if e.Raced() {
		return Forbidden
	}
	if e.race { // a function has only passed the report on
		return Unrecordable
	}
	// Rule 3: "crash" allows every crash.
	if kind == casefile.Crash && e.Class == Crashed {
		return Allowed
	}
	// Rule 4: nothing else allows a death without a status.
	if e.proof == byWitness {
		return Forbidden
	}
	// Rule 5: "fault" makes every status an ordinary one.
	if kind == casefile.Fault {
		return Allowed
	}
	// Rule 6: what someone has stored keeps passing, if it shows the sign. But no update makes
	// it the expected result.
	if needed := e.shownBy(); check&needed == needed {
		return Unrecordable
	}
	// Rule 7: otherwise the crash could go unseen.
	return Forbidden
}

// shownBy returns what an expectation must check if this ending is to pass without a kind.
func (e Ending) shownBy() Check {
	switch {
	case e.proof == byReport:
		return AllChecked
	case e.proof == byStatus:
		return StatusStored
	case e.onStderr: // an uncaught exception has the status of any refusal
		return StderrCompared
	}
	return StatusCompared
}

// Fulfils reports whether the ending is what a kind announces. Of several commands
// under one kind, one has to fulfil it.
func (e Ending) Fulfils(kind casefile.Kind) bool {
	switch kind {
	case casefile.Run:
		return e.Status == 0
	case casefile.Refuse, casefile.Fault:
		return e.Status != 0
	case casefile.Crash:
		return e.Class == Crashed
	}
	return true
}

// Err returns the error of a case in which the ending is Forbidden. It names the kind
// that would allow it, if one would.
func (e Ending) Err() error {
	const remedy = "if that is the point, declare kind = %q"
	switch {
	case e.race:
		return usercode.ErrRace
	case e.Signal != 0:
		return fmt.Errorf("%w; "+remedy, e.cause, casefile.Crash)
	case e.cause != nil: // a panic, which ends in its stack
		return e.cause
	case e.Class == NotStarted:
		return fmt.Errorf("%s; "+remedy, e.How, casefile.Fault)
	}
	return fmt.Errorf("%s; "+remedy, e.How, casefile.Crash)
}
