package interp

import (
	"fmt"
	"hash"
	"io"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/result/verdict"
)

// builtin runs a built-in that has one result or none, on boxed operands.
func (m *machine) builtin(op check.Op, args []value) (value, error) {
	switch { // the operations are declared in groups
	case op >= check.Count:
		return m.method(op, args[0], args[1:])
	case op >= check.AssertEq:
		return m.softAssert(op, args)
	}
	switch op {
	case check.Concat:
		return m.concat(args[0].ref.(*text), args[1].text())
	case check.Render:
		return m.asText(args[0])
	case check.NewError:
		return m.newFailure(args[0].text(), nil)
	case check.Print, check.Eprint:
		return value{}, m.print(op, args[0])
	case check.Hold:
		return value{}, &verdict.HoldError{Cause: args[0].text()}
	case check.StorePut:
		return value{}, m.storePut(args[0].text(), args[1].text())
	case check.StoreDelete:
		m.storeDelete(args[0].text())
		return value{}, nil
	case check.StoreKeys:
		return m.storeKeys()
	case check.Test:
		return value{}, m.test(args[0].text(), args[1].closure())
	default:
		return value{}, m.addFixture(op, args[0])
	}
}

func (m *machine) asText(v value) (value, error) {
	if _, ok := v.ref.(*text); ok {
		return v, nil
	}
	s, err := m.render(v)
	if err == nil {
		err = m.spend(textSize)
	}
	return value{ref: &text{s: s}}, err
}

func (m *machine) print(op check.Op, v value) error {
	s, err := m.render(v)
	if err != nil {
		return err
	}
	line, to := s+"\n", m.Stdout
	if op == check.Eprint {
		to = m.Stderr
	}
	if m.output != nil {
		addToDigest(m.output.of(op), m.masked(line))
	}
	if err := write(to, line); err != nil {
		return err
	}
	return m.work(len(line) / 64)
}

func write(to io.Writer, s string) error {
	if _, err := io.WriteString(to, s); err != nil {
		return fmt.Errorf("the output cannot be written: %w", err)
	}
	return nil
}

func addToDigest(h hash.Hash, s string) { _, _ = io.WriteString(h, s) } // a hash takes all that it is given
