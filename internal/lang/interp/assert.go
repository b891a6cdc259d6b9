package interp

import (
	"fmt"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

// softAssert records a failure and gives false, or gives true. The last operand is
// the message.
func (m *machine) softAssert(op check.Op, args []value) (value, error) {
	got, lead := args[0], args[len(args)-1].text()
	var other value
	if len(args) == 3 {
		other = args[1]
	}
	complaint, err := m.complaint(op, got, other) // from here on, args may have moved
	if complaint == "" || err != nil {
		return truth(true), err
	}
	s := m.site()
	line := s.expr.Text + ": " + complaint
	if op == check.Fail && lead != "" {
		line = lead
	} else if lead != "" {
		line = lead + ": " + line
	}
	line = fmt.Sprintf("%s:%d: %s", s.fn.File.Source.Name, s.at.Pos.Line, line)
	var detail string
	if op == check.AssertEq {
		detail = m.difference(got, other)
	}
	return truth(false), m.record(line, detail)
}

// complaint returns what is wrong, or "".
func (m *machine) complaint(op check.Op, got, other value) (string, error) {
	switch op {
	case check.AssertEq, check.AssertNe:
		return m.equality(op, got, other)
	case check.AssertTrue:
		if got.bits == 0 {
			return "got false", nil
		}
	case check.AssertContains:
		if found, err := m.contains(got, other); !found {
			return show(got) + " does not contain " + show(other), err
		}
	case check.AssertOK:
		if !got.isNone() {
			return "got " + show(got), nil
		}
	case check.AssertErr:
		if got.isNone() {
			return "got none, want an error", nil
		}
		if !strings.Contains(got.ref.(*failure).s, other.text()) {
			return lacking(show(got), other.text()), nil
		}
	case check.AssertFault:
		return m.faulting(got.closure(), other.text())
	default:
		return "no reason was given", nil
	}
	return "", nil
}

func (m *machine) equality(op check.Op, got, other value) (string, error) {
	switch same, err := m.equal(got, other, 0); {
	case err != nil:
		return "", err
	case op == check.AssertEq && !same:
		return "got " + show(got) + ", want " + show(other), nil
	case op == check.AssertNe && same:
		return "both are " + show(got), nil
	}
	return "", nil
}

func lacking(got, part string) string {
	return "got " + got + ", want one that contains " + quote(part)
}

func (m *machine) contains(in, part value) (bool, error) {
	if a, ok := in.ref.(*array); ok {
		return m.holds(a, part)
	}
	if _, err := m.read(part, check.Text.Type()); err != nil {
		return false, err
	}
	switch ref := in.ref.(type) {
	case *text:
		return strings.Contains(ref.s, part.text()), m.work(len(ref.s) / 64)
	case *chest:
		return ref.find(part.text()) >= 0, nil
	}
	return false, m.wrongType(in, "text, an array or a chest")
}

func (m *machine) faulting(body *closure, part string) (string, error) {
	notes := len(m.notes)
	err := m.call(body.fn, body.cells)
	if err == nil {
		return "nothing faulted", nil
	}
	f := asFault(err)
	if f == nil {
		return "", err
	}
	if !strings.Contains(f.Error(), part) {
		return lacking(f.Error(), part), nil
	}
	if f.code == diag.Host { // an expected panic's stack is of no interest
		m.notes = m.notes[:notes]
	}
	return "", nil
}
