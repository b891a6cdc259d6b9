package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// ErrNoTerminal means that this host cannot give a program a terminal.
var ErrNoTerminal = errors.New("this host has no pseudo-terminal")

// A Terminal describes a pseudo-terminal. Unless it has a Seat, it has 80 columns and 24 rows,
// and gives fixed answers to queries for the cursor, the device and the colours, which Screen does not get.
type Terminal struct {
	// Screen receives what the terminal shows, with CRLF as LF; nil discards it.
	// That includes the echo of what is typed. The rules for [Spec.Stdout] apply.
	Screen io.Writer
	// Dialogue is what to type, and when; nil for nothing.
	Dialogue *Dialogue
	// Seat, if set, gives the caller the terminal's keyboard and its screen.
	Seat *Seat
}

// An Exchange waits for a text on the screen and types an answer.
type Exchange struct {
	Expect, Send string
}

// seenLimit is how much of the screen an error quotes.
const seenLimit = 1024

// A Dialogue is a list of exchanges that take place in order. Several programs may
// share one, also at once: the one that shows a text gets its answer.
type Dialogue struct {
	mu   sync.Mutex
	left []Exchange
	seen []byte // the end of what was shown since the last expected text
	cut  bool   // seen has lost its start
}

// NewDialogue returns a dialogue in which no exchange has taken place.
func NewDialogue(exchanges []Exchange) *Dialogue { return &Dialogue{left: exchanges} }

// see takes note of text on the screen, and returns the answers that are now due.
func (d *Dialogue) see(text []byte) (answers []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen = append(d.seen, text...)
	for len(d.left) > 0 {
		_, after, found := bytes.Cut(d.seen, []byte(d.left[0].Expect))
		if !found {
			break
		}
		answers = append(answers, d.left[0].Send)
		d.left, d.seen, d.cut = d.left[1:], after, false
	}
	// An expected text may come in pieces, so as much as its length is kept.
	keep := seenLimit
	if len(d.left) > 0 {
		keep = max(keep, len(d.left[0].Expect))
	}
	if len(d.seen) > keep {
		d.seen, d.cut = bytes.Clone(d.seen[len(d.seen)-keep:]), true
	}
	return answers
}

// Unfinished returns a [*PromptError] if an expected text has not been shown.
// That is no error of a run, as a later program may yet show it.
func (d *Dialogue) Unfinished() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.left) == 0 {
		return nil
	}
	seen := d.seen
	// The rest of a line that was cut could be the part of a secret that no mask knows.
	if _, wholeLines, ok := bytes.Cut(seen, []byte("\n")); ok && d.cut {
		seen = wholeLines
	}
	return &PromptError{Expect: d.left[0].Expect, Seen: string(seen), Cut: d.cut}
}

// A PromptError means that the terminal never showed an expected text.
type PromptError struct {
	Expect string
	Seen   string // what it showed since the last expected text
	Cut    bool   // Seen is only the end of that
}

func (e *PromptError) Error() string {
	seen := fmt.Sprintf("only %q", e.Seen)
	if e.Cut {
		seen = fmt.Sprintf("only text that ends %q", e.Seen)
	} else if e.Seen == "" {
		return fmt.Sprintf("the terminal never showed %q, nor anything else in its place", e.Expect)
	}
	return fmt.Sprintf("the terminal never showed %q, %s", e.Expect, seen)
}

// explainWait adds to the cause that ended a run what its dialogue was waiting for.
func (t *Terminal) explainWait(cause error) error {
	if t == nil || t.Dialogue == nil || errors.Is(cause, ErrInterrupted) {
		return cause
	}
	if waiting := t.Dialogue.Unfinished(); waiting != nil {
		return fmt.Errorf("%w: %w", cause, waiting)
	}
	return cause
}
