package command

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"regexp"

	"github.com/trigate/trigate/internal/sys/proc"
)

// A mark is something that a language's runtime writes to stderr.
type mark uint8

const (
	raceReport mark = 1 << iota
	goPanic
	goTrace
	rustPanic
	sanitizerReport
)

// marks has a text to look for first, since most output has none of them and a
// pattern is slower.
var marks = [...]struct {
	mark    mark
	text    []byte
	pattern *regexp.Regexp // nil if the text is enough
}{
	{raceReport, []byte("==================\nWARNING: DATA RACE\n"), nil},
	{goPanic, []byte("panic: "), nil},
	{goTrace, []byte("\ngoroutine "), regexp.MustCompile(`\ngoroutine \d+ [^\n]*\[`)},
	{rustPanic, []byte(" panicked at "), nil},
	{sanitizerReport, []byte("Sanitizer"), regexp.MustCompile(`==\d+==ERROR: \w+Sanitizer`)},
}

// A Watcher reads a program's stderr on its way, so that nothing which a wrapper
// or a scrub does to the output afterwards can hide what it shows.
type Watcher struct {
	to   io.Writer
	tail []byte // the end of what was written, since a mark may span two writes
	seen mark
}

// tailSize is more than any mark is long.
const tailSize = 128

// Watch puts a Watcher in front of spec's stderr.
func Watch(spec *proc.Spec) *Watcher {
	w := &Watcher{to: spec.Stderr}
	// Streams that are one writer must stay one, which is what keeps their order.
	if spec.Stdout != nil && reflect.ValueOf(spec.Stdout).Comparable() && spec.Stdout == spec.Stderr {
		spec.Stdout = w
	}
	spec.Stderr = w
	return w
}

func (w *Watcher) Write(p []byte) (int, error) {
	w.tail = append(w.tail, p...)
	for _, m := range marks {
		if bytes.Contains(w.tail, m.text) && (m.pattern == nil || m.pattern.Match(w.tail)) {
			w.seen |= m.mark
		}
	}
	w.tail = append(w.tail[:0], w.tail[max(len(w.tail)-tailSize, 0):]...)
	if w.to == nil {
		return len(p), nil
	}
	return w.to.Write(p)
}

func (w *Watcher) saw(m mark) bool { return w.seen&m != 0 }

// Raced reports whether the race detector made a report.
func (w *Watcher) Raced() bool { return w.saw(raceReport) }

// The statuses by which others tell of a crash.
const (
	exitGoPanic     = 2
	exitRustPanic   = 101
	exitCannotRun   = 126 // a shell's
	exitNotFound    = 127 // likewise
	exitSignalsFrom = 128 // likewise, plus the signal's number
)

// crashSignals are those of a fault or of the kernel's lack of memory, by the
// numbers that Linux, macOS and the BSDs have in common.
var crashSignals = map[int]string{4: "SIGILL", 6: "SIGABRT", 8: "SIGFPE", 9: "SIGKILL", 11: "SIGSEGV"}

// Panicked reports whether a program that exited so has panicked, or has been
// stopped by its language's runtime.
func (w *Watcher) Panicked(exit int) bool {
	switch exit {
	case 0:
		return false
	case exitGoPanic: // a fatal error has only the trace, and GOTRACEBACK=none only the message
		return w.saw(goPanic | goTrace | sanitizerReport)
	case exitRustPanic:
		return w.saw(rustPanic | sanitizerReport)
	}
	// go run and scripts exit with a status of their own.
	return w.saw(goPanic) && w.saw(goTrace) || w.saw(sanitizerReport)
}

// Crash says how a program that exited so has crashed, or "" if nothing shows that.
func (w *Watcher) Crash(exit int) string {
	signal, bySignal := crashSignals[exit-exitSignalsFrom]
	switch {
	case w.Panicked(exit):
		return "the program panics"
	case exit == exitCannotRun || exit == exitNotFound:
		return fmt.Sprintf("exit=%d is how a shell says that it cannot find or start a program", exit)
	case bySignal:
		return fmt.Sprintf("exit=%d is how a shell says that a program died by %s", exit, signal)
	}
	return ""
}

// Classify returns the Watcher of a program that has ended, and wrote that to stderr.
func Classify(stderr string) *Watcher {
	w := new(Watcher)
	_, _ = io.WriteString(w, stderr) // it has nowhere to fail
	return w
}
