package terminal

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// The keys that a terminal in raw mode no longer acts on by itself.
const (
	CtrlC = 0x03
	CtrlD = 0x04
)

const escape = 0x1b

// A Session is a terminal from which single keys are read. The caller must close it.
type Session struct {
	out     io.Writer
	keys    chan byte
	restore func() error
}

// IsInput reports whether r is a terminal.
func IsInput(r io.Reader) bool {
	f, ok := r.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Open puts the terminal in, for which IsInput is true, into raw mode.
func Open(in *os.File, out io.Writer) (*Session, error) {
	saved, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	s := &Session{out: out, keys: make(chan byte), restore: func() error { return term.Restore(int(in.Fd()), saved) }}
	go s.read(bufio.NewReader(in)) // a read cannot be called off, so this ends with the process
	return s, nil
}

func (s *Session) read(in *bufio.Reader) {
	defer close(s.keys)
	for {
		key, err := in.ReadByte()
		switch {
		case err != nil:
			return
		case key == escape: // an arrow key or Alt comes as several bytes at once, which may end in a letter
			_, _ = in.Discard(in.Buffered()) // what is buffered is there to discard
		default:
			s.keys <- key
		}
	}
}

// Key waits for a key. The end of the input reads as Ctrl-D.
func (s *Session) Key(ctx context.Context) (byte, error) {
	select {
	case key, open := <-s.keys:
		if !open {
			key = CtrlD
		}
		return key, nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

// Print writes text, with the carriage returns that raw mode no longer adds.
func (s *Session) Print(text string) {
	_, _ = io.WriteString(s.out, strings.ReplaceAll(text, "\n", "\r\n")) // a terminal that is gone also ends the input
}

// Close restores the terminal.
func (s *Session) Close() error { return s.restore() }
