package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// A StartError means that the program never ran.
type StartError struct {
	Path string // as in the Spec
	Err  error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot start %s: %v", e.Path, e.Err) }

// Unwrap returns the cause.
func (e *StartError) Unwrap() error { return e.Err }

// A SignalError means that the program died by a signal that the caller did not send.
type SignalError struct {
	Path   string // as in the Spec
	Signal os.Signal
}

func (e *SignalError) Error() string {
	return fmt.Sprintf("%s died by signal %s", e.Path, signalName(e.Signal))
}

// Status returns the status that a shell would report: 128 plus the signal's number.
func (e *SignalError) Status() int { return signalStatus(e.Signal) }

// A CeilingError means that a process of the tree used more memory than allowed.
type CeilingError struct {
	Name string
	// PID is 0 if the peak was learned only at the end. Name is then the program,
	// and the peak its own or that of a process that it waited for.
	PID           int
	Size, Ceiling int64
}

func (e *CeilingError) Error() string {
	who := fmt.Sprintf("%s (pid %d)", e.Name, e.PID)
	if e.PID == 0 {
		who = e.Name + " or a process that it started"
	}
	return fmt.Sprintf("%s used %s of memory, past the memory ceiling of %s", who, size(e.Size), size(e.Ceiling))
}

// A CPUError means that the program used more processor time than allowed.
type CPUError struct {
	Limit time.Duration
}

func (e *CPUError) Error() string {
	return fmt.Sprintf("the program used more than %v of processor time", e.Limit)
}

// An OutputError means that the tree wrote more than allowed. The writers have
// received the output up to the limit.
type OutputError struct {
	Limit int64
}

func (e *OutputError) Error() string {
	return "the program wrote more than the output limit of " + size(e.Limit)
}

// size spells a number of bytes in the largest unit that it fills.
func size(bytes int64) string {
	n, unit := float64(bytes), "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if n < 1024 {
			break
		}
		n, unit = n/1024, larger
	}
	digits := strconv.FormatFloat(n, 'f', 2, 64)
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + " " + unit
}
