package screen

import (
	"context"
	"errors"
	"regexp"
	"time"
)

// A program does not say when it has finished painting, so these times decide. Those in
// which it is known to be at work do not count, which makes them hold under load too.
// Only Linux tells that.
//
//   - A screen that becomes the expected one must stay for brief. One that was that before the
//     last key must stay for quiet, as must one of which nothing is expected.
//   - A program must wait to tell Esc from the start of a sequence, vim for a whole second. So after
//     Esc, quiet is 1.2 seconds, and the next key waits 150 ms, or that long if it is [ or O.
//   - An expected screen that does not come, or an empty one, is taken after a tenth of the time
//     that the case has left, and at least 2 seconds. Each later screen then gets at most its
//     share of half that time.
//   - The screen of a program that has ended is taken at once.
const (
	// brief is how long a screen must stay as expected. It outlasts two frames at 60 a second, and a
	// pause of 40 ms in the middle of a painting.
	brief = 45 * time.Millisecond
	// quiet is how long a screen must not change to be taken without an expectation.
	quiet = 250 * time.Millisecond
	// busyPatience is how long a program that is never idle is waited for.
	busyPatience = 2 * time.Second

	lookInterval = 4 * time.Millisecond
	// longestStep is the most of busyPatience that one look uses up. On a machine that is too
	// loaded to let us look, the program has hardly run either.
	longestStep = 5 * lookInterval
)

// A watch looks at a terminal again and again.
type watch struct {
	*Terminal
	start, last time.Time

	frame  *Frame
	isNew  bool          // there has been output since the last look
	isLast bool          // the program has ended
	idle   time.Duration // for how long it has been idle, in all
	worked time.Duration // and for how long at work
}

func (t *Terminal) watch() *watch {
	now := time.Now()
	return &watch{Terminal: t, start: now, last: now}
}

// next takes the next look.
func (w *watch) next(ctx context.Context) error {
	if w.frame != nil {
		if err := w.pause(ctx, lookInterval); err != nil {
			return err
		}
	}
	// In this order, the frame has all that an idle or ended program has written.
	now := time.Now()
	w.isLast = w.hasEnded()
	// The status of one that has left is still to come, however long that takes.
	if step := now.Sub(w.last); w.Seat.Busy() && (w.worked < busyPatience || w.Seat.Left()) {
		w.worked += min(step, longestStep)
	} else {
		w.idle += step
	}
	frame, err := w.Look()
	w.frame, w.isNew, w.last = frame, frame != w.frame, now
	return errors.Join(context.Cause(ctx), err)
}

// rest returns the screen after the program has been idle for that long, or has ended.
func (t *Terminal) rest(ctx context.Context, d time.Duration) (*Frame, error) {
	w := t.watch()
	for w.idle < d && !w.isLast {
		if err := w.next(ctx); err != nil {
			return nil, err
		}
	}
	return w.frame, nil
}

// quietTime returns how long the last input may take to show.
func (t *Terminal) quietTime() time.Duration {
	if t.afterEsc {
		return slowEscape
	}
	return quiet
}

// Settle gives the last input the time to take effect, and the program the time to finish
// what it is doing, unless they have had that.
func (t *Terminal) Settle(ctx context.Context) {
	if t.rested {
		return
	}
	d := brief
	if t.unanswered {
		d = t.quietTime()
	}
	_, _ = t.rest(ctx, d) // what has gone wrong has ended the program too
}

// Await waits until a row has a match, and returns that with its groups. It returns
// ErrEnded if the program's last screen has none.
func (t *Terminal) Await(ctx context.Context, pattern *regexp.Regexp) ([]string, error) {
	// What was there before the last input may be about to go.
	if t.unanswered && t.before.find(pattern) != nil {
		if _, err := t.rest(ctx, t.quietTime()); err != nil {
			return nil, err
		}
	}
	var match []string
	for w := t.watch(); match == nil; {
		if w.isLast {
			return nil, ErrEnded
		}
		if err := w.next(ctx); err != nil {
			return nil, err
		}
		if w.isNew {
			match = w.frame.find(pattern)
		}
	}
	t.rested = false // it may have painted since
	if pattern.NumSubexp() == 0 {
		return match, nil
	}
	// A group may have been painted only in part.
	frame, err := t.rest(ctx, brief)
	if err != nil {
		return nil, err
	}
	if whole := frame.find(pattern); whole != nil {
		return whole, nil
	}
	return match, nil
}

// A Shot says which screen to take.
type Shot struct {
	// View returns a frame as it would be stored, so without what varies.
	View func(*Frame) string
	// Fits reports whether a view is the expected one. It is nil if nothing is expected yet.
	Fits func(view string) bool
	// Patience is how long the expected screen may take to come.
	Patience time.Duration
}

// ErrRestless means that a screen of which nothing is expected did not stop changing.
var ErrRestless = errors.New("the screen keeps changing, so no moment of it is worth recording: " +
	"`await` its last state, or cover what moves by a scrub or by writing the screen with [..]")

// Take waits for the screen that shot describes. If that does not come, it returns the one that is there.
func (t *Terminal) Take(ctx context.Context, shot Shot) (*Frame, error) {
	fits := func(view string) bool { return shot.Fits != nil && shot.Fits(view) }
	// If the last input is expected to change nothing, only time can show that it does not.
	stay, still := brief, t.quietTime()
	if t.unanswered && fits(shot.View(t.before)) {
		stay = still
	}
	t.unanswered = false

	var (
		view    string
		fitting bool
		since   time.Duration // the idle time at which the view came, or began to fit
	)
	for w := t.watch(); ; {
		if err := w.next(ctx); err != nil {
			return nil, err
		}
		if w.isNew {
			oldView, wasFitting := view, fitting
			view = shot.View(w.frame)
			fitting = fits(view)
			if fitting != wasFitting || !fitting && view != oldView {
				since = w.idle
			}
		}
		steady, waited := w.idle-since, time.Since(w.start)

		// 1. The last screen of a program cannot change.
		if w.isLast {
			return w.frame, nil
		}
		// 2. The expected screen is taken once it has stayed, and never for a moment in which it fits.
		if fitting && steady >= stay {
			t.rested = true
			return w.frame, nil
		}
		if fitting {
			continue
		}
		// 3. Any other must be quiet. The expected one may still follow it, as may anything an empty one.
		mayFollow := (shot.Fits != nil || w.frame.Text() == "") && waited < shot.Patience
		if steady >= still && !mayFollow {
			return w.frame, nil
		}
		// 4. One that never is quiet can still show how it differs.
		if outOfTime := waited > shot.Patience+still && w.idle > still; !outOfTime {
			continue
		}
		if shot.Fits == nil {
			return w.frame, ErrRestless
		}
		return w.frame, nil
	}
}
