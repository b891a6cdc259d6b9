package tape

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Verdict is how a replay went. The zero Verdict is Diverged.
type Verdict uint8

// The verdicts.
const (
	Diverged          Verdict = iota // a call, the state or the result differs
	CaptureIncomplete                // the replay needs an answer that a finished tape does not have
	PrefixReproduced                 // the tape has no end record, and all that it has was reproduced
	Completed                        // every call, its state and the result were reproduced
)

func (v Verdict) String() string {
	return [...]string{"diverged", "captureIncomplete", "prefixReproduced", "completed"}[v]
}

// An Outcome is a verdict with its reason. As an error it ends a replay early.
type Outcome struct { //nolint:errname // Completed is one too
	Verdict Verdict
	Reason  string // one line, and for Diverged more below it
}

func (o *Outcome) Error() string { return o.Verdict.String() + ": " + o.Reason }

// A Replayer compares a run with a tape, one read at a time.
type Replayer struct {
	tape  *Tape
	lines *lines
	done  int   // reads that were reproduced
	last  Text  // where the run made the latest of them
	err   error // once it has stopped
}

// Replay returns a replayer at the start of t. Only the latest may be used.
func (t *Tape) Replay() (*Replayer, error) {
	if _, err := t.from.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	r := &Replayer{tape: t, lines: newLines(t.from)}
	return r, r.advance()
}

// Answer compares a read's name, arguments and state with the next on the tape, and
// returns that one. An error, which is an *Outcome unless the file fails, is final.
func (r *Replayer) Answer(asked *Read) (kept *Read, err error) {
	if r.err == nil {
		kept, r.err = r.match(asked)
	}
	return kept, r.err
}

// Spent returns the outcome if the rest of the run can no longer change it, since
// all of an unfinished tape has been reproduced. Otherwise it returns nil.
func (r *Replayer) Spent() *Outcome {
	if r.tape.Finished || r.done < r.tape.Reads {
		return nil
	}
	return &Outcome{PrefixReproduced, fmt.Sprintf("%s has no whole end record, so it proves only its %s",
		r.tape.name, Reads(r.done))}
}

// Stopped returns the error with which Answer has stopped the run, or nil.
func (r *Replayer) Stopped() error { return r.err }

// Place returns the tape and its line that was read last.
func (r *Replayer) Place() string { return r.tape.Place(r.lines.number) }

func (r *Replayer) match(asked *Read) (*Read, error) {
	if out := r.Spent(); out != nil {
		return nil, out
	}
	// The tape is finished, so no lost part can explain this read.
	if r.done == r.tape.Reads {
		return nil, &Outcome{CaptureIncomplete, fmt.Sprintf("%s: the replay calls %s, but %s ends after %s",
			asked.At, asked.call(), r.tape.name, Reads(r.done))}
	}
	kept, err := r.next()
	switch {
	case err != nil:
		return nil, err
	case kept.Name != asked.Name:
		return nil, r.diverged(fmt.Sprintf("%s: read %d is another call", asked.At, r.done+1), kept.call(), asked.call())
	case !slices.EqualFunc(kept.Args, asked.Args, equal):
		out := r.diverged(fmt.Sprintf("%s: read %d has other arguments", asked.At, r.done+1), kept.call(), asked.call())
		out.Reason += difference(kept, asked)
		return nil, out
	case kept.State != asked.State:
		return nil, r.otherState(fmt.Sprintf("%s: at read %d, %s,", asked.At, r.done+1, asked.call()), kept.State, asked.State)
	}
	r.done, r.last = r.done+1, asked.At
	return kept, nil
}

// End judges a run that has ended by itself. Messages name the program by at.
func (r *Replayer) End(at string, got End) (*Outcome, error) {
	if out := r.Spent(); out != nil {
		return out, nil
	}
	if r.done < r.tape.Reads {
		return r.leftOver(got.result())
	}
	if err := r.advance(); err != nil { // to the end record, which is the place of what follows
		return nil, err
	}
	switch want := r.tape.end; {
	case !sameResult(want, got):
		return r.diverged(fmt.Sprintf("%s: the result differs, %s", at, r.since()), want.result(), got.result()), nil
	case want.State != got.State:
		return r.otherState(at+": at the end", want.State, got.State), nil
	}
	return &Outcome{Completed, fmt.Sprintf("%s reproduced %s and the result, %s", at, Reads(r.done), got.result())}, nil
}

// EndOfReads is End for an HTTP tape, which has no result. It returns an *Outcome
// unless every read was reproduced.
func (r *Replayer) EndOfReads() error {
	if r.err != nil || r.done == r.tape.Reads {
		return r.err
	}
	out, err := r.leftOver("the end of the case")
	if err != nil {
		return err
	}
	return out
}

func (r *Replayer) leftOver(instead string) (*Outcome, error) {
	kept, err := r.next()
	if err != nil {
		return nil, err
	}
	what := fmt.Sprintf("%s: the run ended before read %d, with %s left over", kept.At, r.done+1, Reads(r.tape.Reads-r.done))
	return r.diverged(what, kept.call(), instead), nil
}

func (r *Replayer) advance() error {
	err := r.lines.next()
	if errors.Is(err, io.EOF) {
		err = errChanged
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.Place(), err)
	}
	return nil
}

var errChanged = errors.New("the tape changed while it was replayed")

// next returns a read that Open has seen to be there.
func (r *Replayer) next() (*Read, error) {
	if err := r.advance(); err != nil {
		return nil, err
	}
	e, err := r.lines.entry(&r.tape.Start)
	if err != nil || e.Read == nil {
		return nil, fmt.Errorf("%s: %w", r.Place(), errChanged)
	}
	return e.Read, nil
}

func (r *Replayer) diverged(what, kept, got string) *Outcome {
	return &Outcome{Diverged, fmt.Sprintf("%s (%s)\n  tape:   %s\n  replay: %s", what, r.Place(), kept, got)}
}

func (r *Replayer) otherState(where, kept, got string) *Outcome {
	return r.diverged(where+" the state differs: something else was stored or printed "+r.since(), "state "+kept, "state "+got)
}

func (r *Replayer) since() string {
	if r.done == 0 {
		return "before any read"
	}
	return fmt.Sprintf("after read %d at %s", r.done, r.last)
}

// equal leaves out the causes of errors, which a tape of version 1 lacks.
func equal(a, b Value) bool {
	return a.Name == b.Name && a.Type == b.Type && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, equal)
}

func sameResult(a, b End) bool {
	// Beside a hold, the status means nothing.
	if a.Hold != nil || b.Hold != nil {
		return a.Hold != nil && b.Hold != nil && *a.Hold == *b.Hold
	}
	return a.Exit == b.Exit && a.Fault == b.Fault
}
