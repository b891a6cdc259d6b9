// Package ending decides how a program ended: it exited, crashed or did not start.
// It also has the one rule for which endings a case's kind allows. Every runtime
// asks here, so a program gets the same verdict by every way in.
package ending

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"
	"syscall"

	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// An Ending is how one program ended. The zero Ending is an exit with status 0.
type Ending struct {
	Class  Class
	Status int    // as a shell would give it, so 128 plus the number of a signal
	How    string // unless it exited, as in "the program panics"
	Signal int    // the signal that it was seen to die by, or 0

	// LastWords is what a function that panicked would have written to stderr, had it been a process.
	LastWords string

	proof    proof
	onStderr bool  // the status alone does not show it
	race     bool  // Go's race detector has made a report
	cause    error // the error that showed it, if one did
}

// A Class is one of the three ways to end.
type Class uint8

// The classes.
const (
	Exited Class = iota // with a status that it chose, be that a failure
	Crashed
	NotStarted
)

// A proof says what shows that a program did not simply exit. The stronger it is,
// the fewer kinds allow the ending.
type proof uint8

const (
	// A hint stops a recording, and fails no case whose transcript could show it. A sign
	// that is added to the table must be one, since stored transcripts may contain it.
	byHint proof = iota
	// The status is one that shells or Windows reserve.
	byStatus
	// The language's runtime has reported the crash, and the status agrees.
	byReport
	// The program has no status of its own: we saw the signal or the panic.
	byWitness
)

// Classify returns the ending of a process that exited with that status and that stderr.
func Classify(exit int, stderr string) Ending {
	var w Watcher
	_, _ = w.Write([]byte(stderr)) // it has nowhere to fail
	return w.Ending(exit)
}

// OfFunction is Classify for code that ran in this process. Such code may only be
// passing on what another program did, or may mean something else by its status, so
// each sign is a hint.
func OfFunction(exit int, stderr string) Ending {
	end := Classify(exit, stderr)
	end.proof = byHint
	return end
}

// OfProcess returns the ending of a process that package os has waited for.
func OfProcess(state *os.ProcessState, stderr string) Ending {
	end := Classify(state.ExitCode(), stderr)
	wait, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !wait.Signaled() {
		return end
	}
	death, _ := OfError(&proc.SignalError{Path: "the program", Signal: wait.Signal()})
	if end.race {
		end.Status, end.Signal = death.Status, death.Signal
		return end
	}
	return death
}

// OfError returns the ending that the error of a run stands for. It reports false for
// an error that is no crash, such as a time-out or a crossed limit.
func OfError(err error) (Ending, bool) {
	var death *proc.SignalError
	if errors.As(err, &death) {
		status := death.Status()
		return Ending{
			Class: Crashed, Status: status, Signal: status - exitSignalsFrom, How: death.Error(),
			proof: byWitness, cause: err,
		}, true
	}
	var panicked *usercode.PanicError
	if errors.As(err, &panicked) {
		return Ending{
			Class: Crashed, Status: exitGoPanic, How: "the function panics",
			LastWords: fmt.Sprintf("panic: %s\n", panicked.Value), proof: byWitness, cause: err,
		}, true
	}
	return Ending{}, false
}

// IsProven reports whether more than a hint shows that the program crashed or did not start.
func (e Ending) IsProven() bool { return e.proof != byHint }

// Raced reports whether Go's race detector made a report, which then fails the case.
func (e Ending) Raced() bool { return e.race && e.IsProven() }

var goTrace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(\[signal .*\n)?\n(goroutine \d+ .*\[.*\]:|runtime stack:)$`)
})

// WithoutTrace cuts the stack trace from what a Go program wrote as it crashed. Its
// addresses vary from run to run, and its lines with every edit.
func WithoutTrace(stream string) string {
	if at := goTrace().FindStringIndex(stream); at != nil {
		return stream[:at[0]]
	}
	return stream
}
