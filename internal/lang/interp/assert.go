package interp

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

// softAssert records a failure and gives false, or gives true. The last operand is
// the message.
func (m *machine) softAssert(op check.Op, args []value) (value, error) {
	m.assertions++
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
	// The message of a fail is all that there is to say.
	if op == check.Fail && lead != "" {
		line = lead
	} else if lead != "" {
		line = lead + ": " + line
	}
	line = fmt.Sprintf("%s:%d: %s", s.fn.File.Source.Name, s.at.Pos.Line, line)
	var detail string
	if op == check.AssertEq && m.unseen == "" {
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
	case check.AssertFalse:
		if got.bits != 0 {
			return "got true", nil
		}
	case check.AssertMatch:
		if found, err := m.matches(got.text(), other.text()); !found {
			return show(got) + " does not match " + show(other), err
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
	m.unseen = ""
	switch same, err := m.equal(got, other, 0); {
	case err != nil:
		return "", err
	case op == check.AssertEq && !same && got.typ().Is(check.Handle) && show(got) == show(other):
		return "got another " + show(got) + " than the one wanted: handles compare as by Go's ==", nil
	case op == check.AssertEq && m.unseen != "":
		return "got " + show(got) + ", want " + show(other) + ": " + m.unseen, nil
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
		return m.hasElement(a, part)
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

// matches reports whether a regular expression matches any part of s.
func (m *machine) matches(s, pattern string) (bool, error) {
	if m.pattern == nil || m.pattern.String() != pattern {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return false, faultf(diag.WrongType, "assert_match: %s", oneLine(err.Error()))
		}
		m.pattern = compiled
	}
	// Matching takes the product of the two lengths, so it reads through the budget.
	from := &meteredReader{m: m, s: strings.NewReader(s), cost: 1 + len(pattern)/64}
	found := m.pattern.MatchReader(from)
	return found && from.err == nil, from.err
}

// A meteredReader ends early if the case's time does.
type meteredReader struct {
	m    *machine
	s    *strings.Reader
	cost int
	err  error
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	r.err = r.m.work(r.cost)
	if r.err != nil {
		return 0, 0, io.EOF
	}
	return r.s.ReadRune()
}

func (m *machine) faulting(body *closure, part string) (string, error) {
	notes := len(m.notes)
	err := m.call(body.fn, body.cells)
	if err == nil {
		return "nothing faulted", nil
	}
	f := asFault(err)
	// A hold, a time-out or a crossed ceiling is no fault, and cannot be expected.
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
