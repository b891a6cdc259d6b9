package golang

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/trigate/trigate/internal/mutate"
)

// A goWatch follows the events of go test -json, to keep a clock that runs only
// while some package's tests do. Building, which a mutant needs more of than the
// baseline did, is then no part of the time-out.
type goWatch struct {
	timeout time.Duration // 0 for none
	alarm   *time.Timer
	partial []byte // of a line

	running int       // packages
	since   time.Time // the last of them started
	longest time.Duration
	started bool
	failed  []string // packages
}

func newGoWatch(timeout time.Duration, expire func(error)) *goWatch {
	w := &goWatch{timeout: timeout, alarm: time.AfterFunc(time.Hour, func() { expire(mutate.TimeoutError(timeout)) })}
	w.stop()
	return w
}

func (w *goWatch) stop() { w.alarm.Stop() }

func (w *goWatch) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if w.partial = append(w.partial, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			w.line(w.partial)
			w.partial = w.partial[:0]
		}
	}
	return len(data), nil
}

func (w *goWatch) line(text []byte) {
	var event struct{ Action, Package, Test string }
	if json.Unmarshal(text, &event) != nil || event.Test != "" {
		return
	}
	switch event.Action {
	case "start":
		w.running, w.since, w.started = w.running+1, time.Now(), true
		if w.timeout > 0 {
			w.alarm.Reset(w.timeout)
		}
	case "fail":
		w.failed = append(w.failed, event.Package)
		fallthrough
	case "pass", "skip":
		w.longest = max(w.longest, time.Since(w.since))
		if w.running--; w.running == 0 {
			w.stop()
		}
	}
}
