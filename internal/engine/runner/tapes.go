package runner

import (
	"context"

	"github.com/trigate/trigate/casefile"
)

// Tapes serves the cases that have a `tape`, for all their steps together and
// whatever their runtime. Without one, a suite refuses `http`.
type Tapes interface {
	// Check returns an error if c cannot have the tape that it names.
	Check(f *File, c *casefile.Case) error
	// Record returns a draft for c's new tape, or nil if none is asked for.
	Record(ctx context.Context, f *File, c *casefile.Case) (Recording, error)
	// Begin is called before Setup. It returns the call with its Session, and with
	// the variables that the tape adds.
	Begin(ctx context.Context, call Call) (Call, error)
}

// A Session is one run of a case with a tape.
type Session interface {
	// Ready is called after Setup, with the call as that left it.
	Ready(Call) (Call, error)
	// End is called once no process of the case is left. It returns the case's error,
	// given the one that it has so far.
	End(err error) error
}

// A Recording is the draft of a new tape.
type Recording interface {
	// Finish replaces the tape if keep is set, and returns a line that says so. Otherwise
	// it leaves the old one.
	Finish(keep bool) (string, error)
	// Name returns the tape's file, as the user would open it.
	Name() string
}

// A NotRecordedError is how Record says that a case keeps the tape that it has, and why.
// The case is judged as usual.
type NotRecordedError string

func (e NotRecordedError) Error() string { return string(e) }

// A DivergenceError says that a replay differs from its recording. The run
// has no status, but its output may show what changed.
type DivergenceError struct {
	Err    error
	Advice string
}

func (e *DivergenceError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *DivergenceError) Unwrap() error { return e.Err }

// Record begins to record what c reads from outside, if that is asked for and c has a
// place for it. Otherwise it returns nil.
func (r *Runner) Record(ctx context.Context, f *File, c *casefile.Case) (Recording, error) {
	if r.opts.Tapes == nil || c.Tape == "" {
		return nil, nil //nolint:nilnil // there is nothing to record, and that is no error
	}
	return r.opts.Tapes.Record(ctx, f, c)
}

func (a *Attempt) beginTape(ctx context.Context, call Call) (Call, error) {
	if call.Case.Tape == "" {
		return call, nil
	}
	if a.opts.Tapes == nil { // or the case would ask the real world
		return call, call.Case.Errorf("tape", "this suite replays no tapes")
	}
	call, err := a.opts.Tapes.Begin(ctx, call)
	a.session = call.Session
	return call, err
}

// ReplaceLiterals scrubs the case's directories from a text that is not its output,
// and whatever else it has asked to be replaced so far.
func (c Call) ReplaceLiterals(text string) string {
	return replaceLiterals(text, c.Work.Literals(text))
}

// ReplacePatterns applies the suite's scrubs and then the header's to one text by itself.
func (c Call) ReplacePatterns(text string) string {
	rules, _ := c.attempt.rules(c.Case) // an error fails the case when its output is scrubbed
	return rules.Apply(text)
}
