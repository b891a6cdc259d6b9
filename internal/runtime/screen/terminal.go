package screen

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// Env has what a program needs to know of the terminal. Without LANG most would not write UTF-8.
var Env = []string{"TERM=xterm-256color", "LANG=C.UTF-8"}

// ErrEnded means that there is no program left to take the input.
var ErrEnded = errors.New("the program has ended")

// A Terminal is the screen and the keyboard of one program. One goroutine at a time may give
// it input or wait for it. The caller must close it.
type Terminal struct {
	// Seat goes into the program's proc.Terminal.
	Seat *proc.Seat

	ended       <-chan struct{}
	interrupted atomic.Bool

	before     *Frame // what it showed at the last input; nil before any
	afterEsc   bool   // the last key was Esc
	neverIdle  bool   // the last wait to type was in vain
	rested     bool   // since the last input it has shown what was expected, and kept it
	unanswered bool   // nothing has waited for the effect of the last input

	mu       sync.Mutex
	emulator *emulator
	frame    *Frame // nil if there has been output since
}

// Open returns an empty terminal. The caller closes ended once the program has ended, and
// all its output is shown. The error is a *verdict.HoldError if the host lacks something.
func Open(ctx context.Context, size Size, ended <-chan struct{}) (*Terminal, error) {
	if err := proc.CheckTerminal(); errors.Is(err, proc.ErrNoTerminal) {
		return nil, &verdict.HoldError{Cause: "`term`: " + err.Error()}
	}
	e, err := startEmulator(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := e.ask(request{Size: size}); err != nil {
		return nil, err
	}
	t := &Terminal{emulator: e, ended: ended}
	t.Seat = proc.NewSeat(size.Columns, size.Rows, func(output []byte) ([]byte, error) {
		return t.change(request{Output: output})
	})
	return t, nil
}

// Close ends the emulator.
func (t *Terminal) Close() { _ = t.emulator.stop() } // a failure has been some request's error

func (t *Terminal) change(req request) (replies []byte, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frame = nil
	resp, err := t.emulator.ask(req)
	return resp.Replies, err
}

// Look returns what the terminal shows now. That is the same pointer until there is more output.
func (t *Terminal) Look() (*Frame, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.frame != nil {
		return t.frame, nil
	}
	resp, err := t.emulator.ask(request{Look: true})
	t.frame = resp.Frame
	return t.frame, err
}

// Interrupted reports whether Ctrl-C has been typed.
func (t *Terminal) Interrupted() bool { return t.interrupted.Load() }

const (
	// escapeGap is longer than most programs wait before they take an Esc for a key of
	// its own, and not for the start of a sequence.
	escapeGap = 150 * time.Millisecond
	// slowEscape is longer than the rest wait: vim without its defaults, and ncurses, take a second.
	slowEscape = 1200 * time.Millisecond
	// hurriedGap is the time between two keys for a program that is never idle.
	hurriedGap = 20 * time.Millisecond
)

// readyAfter returns how long a program must do nothing to be ready for input. Right after
// its prompt it may still be turning the echo off. Only Linux tells whether it is at work.
func readyAfter() time.Duration {
	if runtime.GOOS == "linux" {
		return 6 * time.Millisecond
	}
	return 100 * time.Millisecond
}

// Press types keys, each once the program has dealt with the one before. Several keys in
// one read would be a paste to some programs, and a sequence to others.
func (t *Terminal) Press(ctx context.Context, keys []Key) error {
	gap := readyAfter()
	for _, key := range keys {
		if err := t.finishEscape(ctx, key.code == "[" || key.code == "O"); err != nil {
			return err
		}
		if err := t.prepare(ctx, gap); err != nil {
			return err
		}
		code := key.code
		if t.before.ApplicationKeys && key.application != "" {
			code = key.application
		}
		if code == "\x03" {
			t.interrupted.Store(true)
		}
		if err := t.Seat.Type(ctx, []byte(code)); err != nil {
			return orEnded(err)
		}
		t.afterEsc, gap = code == esc, 0
		if isControl := code[0] < ' '; isControl { // after Enter, a program may have much to set up
			gap = readyAfter()
		}
	}
	// So that the next command finds what the keys did, such as a file that they saved.
	return t.awaitIdle(ctx, 0)
}

// Resize gives the terminal another size.
func (t *Terminal) Resize(ctx context.Context, size Size) error {
	if err := t.finishEscape(ctx, true); err != nil {
		return err
	}
	if err := t.prepare(ctx, readyAfter()); err != nil {
		return err
	}
	// The screen comes first, since the program may paint as soon as it is told.
	replies, err := t.change(request{Size: size})
	if err == nil {
		err = t.Seat.Resize(size.Columns, size.Rows)
	}
	if err == nil && len(replies) > 0 {
		err = t.Seat.Type(ctx, replies)
	}
	return orEnded(err)
}

func orEnded(err error) error {
	if errors.Is(err, os.ErrProcessDone) {
		return ErrEnded
	}
	return err
}

// finishEscape keeps the next input apart from an Esc before it. A slow program needs all
// its time unless that input is a key which shows it that no sequence has begun.
func (t *Terminal) finishEscape(ctx context.Context, inFull bool) error {
	if !t.afterEsc {
		return nil
	}
	t.afterEsc = false
	gap := escapeGap
	if inFull {
		gap = slowEscape
	}
	_, err := t.rest(ctx, gap)
	return err
}

// prepare waits until the program is ready for the next input.
func (t *Terminal) prepare(ctx context.Context, gap time.Duration) (err error) {
	if t.rested {
		gap = 0
	}
	if err := t.awaitIdle(ctx, gap); err != nil {
		return err
	}
	t.unanswered, t.rested = true, false
	t.before, err = t.Look()
	return err
}

// awaitIdle waits until the program has done nothing for that long without a break, or has ended.
func (t *Terminal) awaitIdle(ctx context.Context, gap time.Duration) error {
	patience := busyPatience
	if t.neverIdle {
		patience = hurriedGap
	}
	start := time.Now()
	for idleSince := start; !t.hasEnded(); {
		if err := t.pause(ctx, time.Millisecond); err != nil {
			return err
		}
		busy := t.Seat.Busy()
		if busy {
			idleSince = time.Now()
		}
		idle := !busy && time.Since(idleSince) >= gap
		if idle || time.Since(start) > max(patience, gap) {
			t.neverIdle = !idle
			break
		}
	}
	return nil
}

func (t *Terminal) hasEnded() bool {
	select {
	case <-t.ended:
		return true
	default:
		return false
	}
}

func (t *Terminal) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-t.ended:
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
