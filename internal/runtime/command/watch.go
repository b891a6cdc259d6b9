package command

import (
	"bytes"
	"io"
	"reflect"

	"github.com/trigate/trigate/internal/proc"
)

// raceReport starts what the race detector adds to a program's stderr.
const raceReport = "==================\nWARNING: DATA RACE\n"

// A Watcher reads a program's stderr on its way, so that nothing which a wrapper
// or a scrub does to the output afterwards can hide what it shows.
type Watcher struct {
	to    io.Writer
	tail  []byte // the end of what was written, since a mark may span two writes
	raced bool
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
	w.raced = w.raced || bytes.Contains(w.tail, []byte(raceReport))
	w.tail = append(w.tail[:0], w.tail[max(len(w.tail)-tailSize, 0):]...)
	if w.to == nil {
		return len(p), nil
	}
	return w.to.Write(p)
}

// Raced reports whether the race detector made a report.
func (w *Watcher) Raced() bool { return w.raced }
