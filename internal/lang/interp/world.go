package interp

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/sys/envvar"
)

var errEndOfInput = errors.New("end of input")

// readLive answers a built-in outside read from the real world.
func (m *machine) readLive(name string, args []Datum) ([]Datum, error) {
	switch name {
	case "clock.now":
		return []Datum{{Type: check.Duration.Type(), Bits: uint64(time.Now().UnixNano())}}, nil
	case "random.below":
		return []Datum{{Type: args[0].Type, Bits: rand.Uint64N(args[0].Bits)}}, nil
	case "env.get":
		return []Datum{TextDatum(envvar.Get(m.Env, args[0].Text))}, nil
	case "fs.read":
		file, err := m.Open(args[0].Text)
		if err != nil {
			return []Datum{TextDatum(""), ErrorDatum(err)}, nil
		}
		defer file.Close() //nolint:errcheck // it was only read
		return m.readText(bufio.NewReader(file), false)
	}
	if m.stdin == nil {
		m.stdin = bufio.NewReader(m.Stdin)
	}
	return m.readText(m.stdin, name == "stdin.line")
}

// readText reads one line without its end, or all that is left, within the memory ceiling.
func (m *machine) readText(from *bufio.Reader, oneLine bool) ([]Datum, error) {
	var all strings.Builder
	var readErr error
	for more := true; more; {
		var part []byte
		// Part by part, so that an endless input ends at the ceiling.
		part, readErr = from.ReadSlice('\n')
		if err := m.spend(len(part)); err != nil {
			return nil, err
		}
		all.Write(part)
		more = errors.Is(readErr, bufio.ErrBufferFull) || readErr == nil && !oneLine
	}
	s := all.String()
	switch {
	case errors.Is(readErr, io.EOF) && oneLine && s == "":
		readErr = errEndOfInput
	// A last line needs no newline, and reading all that is left cannot come too late.
	case errors.Is(readErr, io.EOF):
		readErr = nil
	}
	if oneLine {
		s = strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r")
	}
	return []Datum{TextDatum(s), ErrorDatum(readErr)}, m.poll() // a read that the context cut short is no answer
}
