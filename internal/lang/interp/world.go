package interp

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/lang/check"
)

var errEndOfInput = errors.New("end of input")

// ask answers a built-in outside read from the real world.
func (m *machine) ask(name string, args []Datum) ([]Datum, error) {
	switch name {
	case "clock.now":
		return []Datum{{Type: check.Duration.Type(), Bits: uint64(time.Now().UnixNano())}}, nil
	case "random.below":
		return []Datum{{Type: args[0].Type, Bits: rand.Uint64N(args[0].Bits)}}, nil
	case "env.get":
		return []Datum{TextDatum(m.getenv(args[0].Text))}, nil
	case "fs.read":
		file, err := m.Open(args[0].Text)
		if err != nil {
			return []Datum{TextDatum(""), ErrorDatum(err)}, nil
		}
		defer file.Close() //nolint:errcheck // it was only read
		return m.slurp(bufio.NewReader(file), false)
	}
	if m.stdin == nil {
		m.stdin = bufio.NewReader(m.Stdin)
	}
	return m.slurp(m.stdin, name == "stdin.line")
}

func (m *machine) getenv(name string) string {
	for _, pair := range slices.Backward(m.Env) {
		if key, val, _ := strings.Cut(pair, "="); key == name {
			return val
		}
	}
	return ""
}

// slurp reads one line without its end, or all that is left, within the memory ceiling.
func (m *machine) slurp(from *bufio.Reader, oneLine bool) ([]Datum, error) {
	var all strings.Builder
	var trouble error
	for more := true; more; {
		var part []byte
		part, trouble = from.ReadSlice('\n')
		if err := m.spend(len(part)); err != nil {
			return nil, err
		}
		all.Write(part)
		more = errors.Is(trouble, bufio.ErrBufferFull) || trouble == nil && !oneLine
	}
	s := all.String()
	switch {
	case errors.Is(trouble, io.EOF) && oneLine && s == "":
		trouble = errEndOfInput
	case errors.Is(trouble, io.EOF):
		trouble = nil
	}
	if oneLine {
		s = strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r")
	}
	return []Datum{TextDatum(s), ErrorDatum(trouble)}, m.poll() // a read that the context cut short is no answer
}
