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
	Finished bool   // it has its end record
	Digest   string // SHA-256 in hex, of the tape as the recorder wrote it
}

// A Tape has been read through once and found sound. It keeps none of its reads.
type Tape struct {
	Start Start
	Summary

	name string
	from io.ReadSeeker
	end  End
}

// Open checks all of a tape, which messages call name. If pin is not empty, it
// must be the tape's digest. A last line without its newline is one that the
// recorder did not finish, and does not count.
func Open(ctx context.Context, name string, from io.ReadSeeker, pin string) (*Tape, error) {
	t := &Tape{name: name, from: from}
	l := newLines(from)
	if err := t.scan(ctx, l); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, l.number, err)
	}
	t.Digest = hex.EncodeToString(l.digest.Sum(nil))
	if pin != "" && !strings.EqualFold(pin, t.Digest) {
		return nil, fmt.Errorf("%s is not the tape that is pinned: its SHA-256 is %s, want %s", name, t.Digest, pin)
	}
	return t, nil
}

func (t *Tape) scan(ctx context.Context, l *lines) (err error) {
	if t.Start, err = l.start(); err != nil {
		return err
	}
	for ctx.Err() == nil {
		switch err := l.next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case t.Finished:
			return damaged(errors.New("a line follows the end record"))
		case !l.whole:
			return nil
		}
		switch e, err := l.entry(); {
		case err != nil:
			return err
		case e.End == nil:
			t.Reads++
		case e.End.Reads != t.Reads:
			return damaged(fmt.Errorf("the end record counts %s, but the tape holds %d", Reads(e.End.Reads), t.Reads))
		default:
			t.end, t.Finished = e.End.End, true
		}
	}
	return nil
}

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
	switch err := json.Unmarshal(l.text, &first); {
	case first.Tape > version:
		return start, fmt.Errorf("the tape has format version %d, and this trigate reads only up to %d: upgrade it", first.Tape, version)
	case err != nil && bytes.HasPrefix(l.text, []byte(`{"tape":`)): // decode names the cause
	case first.Tape < 1:
		return start, fmt.Errorf(`this is no tape: one is UTF-8 text that starts {"tape":%d,`, version)
	}
	if err := decode(l.text, &start); err != nil {
		return start, damaged(err)
	}
	return start, nil
}

// entry parses the current line, which is not the first.
func (l *lines) entry() (e entry, err error) {
	if err = decode(l.text, &e); err == nil {
		err = e.check()
	}
	if err != nil {
		return e, damaged(err)
	}
	return e, nil
}

func (e *entry) check() error {
	switch r := e.Read; {
	case (r == nil) == (e.End == nil):
		return errors.New("want either a read or the end record")
	case r == nil:
		return checkState(e.End.State)
	case r.Name == "":
		return errors.New("the read has no name")
	case r.Hold != nil && r.Fault != nil, (r.Hold != nil || r.Fault != nil) && r.Values != nil:
		return errors.New("a read has only one of answer, hold and fault")
	default:
		return checkState(r.State)
	}
}

func checkState(state string) error {
	if _, err := hex.DecodeString(state); err != nil || len(state) != 64 {
		return fmt.Errorf("found the state %q, want 64 hex digits", clip(state))
	}
	return nil
}
