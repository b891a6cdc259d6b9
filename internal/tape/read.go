package tape

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Summary describes a tape as a whole.
type Summary struct {
	Reads    int
	Requests int
	Finished bool   // it has its end record
	Digest   string // SHA-256 in hex, of the tape as the recorder wrote it
}

// A Tape has been read through once and found sound. It keeps none of its reads.
type Tape struct {
	Start Start
	Summary
	Exchanges []Exchange

	name string
	from io.ReadSeeker
	end  End
}

// Open checks all of a tape, which messages call name. If pin is not empty, it
// must be the tape's digest. A last line without its newline is one that the
// recorder did not finish, and does not count, unless it is a whole end record.
func Open(ctx context.Context, name string, from io.ReadSeeker, pin string) (*Tape, error) {
	t := &Tape{name: name, from: from}
	l := newLines(from)
	err := t.scan(ctx, l)
	// The scan has stopped early, so nothing is known about the tape.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, l.number, err)
	}
	t.Digest = hex.EncodeToString(l.digest.Sum(nil))
	if pin != "" && !strings.EqualFold(pin, t.Digest) {
		return nil, fmt.Errorf("%s is not the tape that is pinned: its SHA-256 is %s, want %s", name, t.Digest, pin)
	}
	return t, nil
}

func (t *Tape) scan(ctx context.Context, l *lines) (err error) {
	t.Start, err = l.start()
	if err != nil {
		return err
	}
	var traffic exchangeReader
	defer func() { t.Exchanges, t.Requests = traffic.exchanges, len(traffic.exchanges) }()
	for ctx.Err() == nil {
		switch err := l.next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case t.Finished:
			return damaged(errors.New("a line follows the end record"))
		// The recorder was stopped in the middle of this line, so the tape is a prefix.
		case !l.whole:
			return nil
		}
		// A body's lines are bare texts, which only their record's count tells from
		// damage.
		if traffic.linesLeft > 0 {
			err = traffic.bodyLine(l.text)
		} else {
			err = t.add(l, &traffic)
		}
		if err != nil {
			return damaged(err)
		}
	}
	return nil
}

// add takes in the record on the current line.
func (t *Tape) add(l *lines, traffic *exchangeReader) error {
	e, err := l.entry(&t.Start)
	switch {
	case err != nil:
		return err
	case e.Response != nil:
		return traffic.response(e.Response)
	case traffic.awaitsResponse:
		return errors.New("want the response to the request above")
	case e.Request != nil:
		return traffic.request(e.Request, l.number, t.Start.HTTP)
	case e.Read != nil && len(traffic.exchanges) > 0: // a Replayer reads on from the first line
		return errors.New("a read follows a request")
	case e.Read != nil:
		t.Reads++
		return nil
	case e.End.Reads != t.Reads:
		return fmt.Errorf("the end record counts %s, but the tape has %d", Reads(e.End.Reads), t.Reads)
	case e.End.Requests != len(traffic.exchanges):
		return fmt.Errorf("the end record counts %s, but the tape has %d", Requests(e.End.Requests), len(traffic.exchanges))
	case e.End.End != nil:
		t.end = *e.End.End
	}
	t.Finished = true
	return nil
}

// Place returns a line of the tape as messages name it.
func (t *Tape) Place(line int) string { return fmt.Sprintf("%s:%d", t.name, line) }

// Name returns the tape as messages name it.
func (t *Tape) Name() string { return t.name }

func damaged(cause error) error { return fmt.Errorf("the tape is damaged: %w", cause) }

// start reads the first line.
func (l *lines) start() (start Start, err error) {
	if err := l.next(); errors.Is(err, io.EOF) {
		l.number = 1
		return start, errors.New("this is no tape: the file is empty")
	} else if err != nil {
		return start, err
	}
	var first struct{ Tape int } // a later version may have changed all the rest
	err = json.Unmarshal(l.text, &first)
	if first.Tape > Version3 {
		const format = "the tape has format version %d, and this trigate reads only up to %d: upgrade it"
		return start, fmt.Errorf(format, first.Tape, Version3)
	}
	isDamaged := err != nil && bytes.HasPrefix(l.text, []byte(`{"tape":`)) // decode names the cause
	if first.Tape < 1 && !isDamaged {
		return start, errors.New(`this is no tape: one is UTF-8 text that starts {"tape": and its version`)
	}
	if err := decode(l.text, &start); err != nil {
		return start, damaged(err)
	}
	if start.HTTP != nil && start.Version < Version2 {
		return start, damaged(errors.New("version 1 has no `http`"))
	}
	if (start.Secrets != nil || start.Issued != nil) && start.Version < Version3 {
		return start, damaged(fmt.Errorf("version %d has no `secrets` and no `issued`", start.Version))
	}
	for _, v := range start.Secrets { // which a replay puts into the program's environment
		if v.Name == "" || strings.Contains(v.Name, "=") || !strings.Contains(string(v.StandIn), "trigate-") {
			return start, damaged(fmt.Errorf("the secret %q lacks its name or its stand-in", clip(v.Name)))
		}
	}
	return start, nil
}

// entry parses the current line, which is not the first.
func (l *lines) entry(start *Start) (e entry, err error) {
	if err := decode(l.text, &e); err != nil {
		return e, err
	}
	return e, e.check(start.HTTP != nil)
}

func (e *entry) check(isHTTP bool) error {
	kinds := 0
	for _, is := range []bool{e.Read != nil, e.Request != nil, e.Response != nil, e.End != nil} {
		if is {
			kinds++
		}
	}
	switch {
	case !isHTTP && (kinds != 1 || e.Request != nil || e.Response != nil):
		return errors.New("want either a read or the end record")
	case kinds != 1:
		return errors.New("want one of a read, a request, a response and the end record")
	case e.Read != nil:
		return e.Read.check(isHTTP)
	case isHTTP:
		return nil
	case e.End.End == nil:
		return checkState("")
	}
	return checkState(e.End.State)
}

func (r *Read) check(isHTTP bool) error {
	hasNoValues := r.Hold != nil || r.Fault != nil
	switch {
	case r.Name == "":
		return errors.New("the read has no name")
	case r.Hold != nil && r.Fault != nil, hasNoValues && r.Values != nil:
		return errors.New("a read has only one of answer, hold and fault")
	case isHTTP:
		return nil
	}
	return checkState(r.State)
}

func checkState(state string) error {
	if _, err := hex.DecodeString(state); err != nil || len(state) != 64 {
		return fmt.Errorf("found the state %q, want 64 hex digits", clip(state))
	}
	return nil
}
