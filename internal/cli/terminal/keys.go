package terminal

import (
	"bufio"
	"context"
	"fmt"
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

// The keys that come as escape sequences. Each has a byte that UTF-8 never does.
const (
	Up byte = 0xf8 + iota
	Down
	PageUp
	PageDown
	Home
	End
)

const escape = 0x1b

// sequences has what terminals send for those keys, after ESC and [ or O.
var sequences = map[string]byte{
	"A": Up, "B": Down, "5~": PageUp, "6~": PageDown, "H": Home, "1~": Home, "F": End, "4~": End,
}

// readSequence reads what follows an ESC, and returns its key or 0. The bytes of a key come
// at once and may end in a letter, which must not pass for that letter's key.
func readSequence(in *bufio.Reader) byte {
	var sequence []byte
	for in.Buffered() > 0 {
		b, _ := in.ReadByte() // it is buffered
		sequence = append(sequence, b)
		if isAlt := sequence[0] != '[' && sequence[0] != 'O'; isAlt {
			return 0
		}
		if isLast := len(sequence) > 1 && b >= '@'; isLast {
			return sequences[string(sequence[1:])]
		}
	}
	return 0
}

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
		case key == escape:
			s.keys <- readSequence(in)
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

// Erase removes the line of the cursor, and so many above it. A dumb terminal keeps them.
func (s *Session) Erase(above int) {
	if os.Getenv("TERM") == "dumb" {
		s.Print("\n")
		return
	}
	s.Print(fmt.Sprintf("\r\x1b[%dA\x1b[J", above))
}

// Close restores the terminal.
func (s *Session) Close() error { return s.restore() }
