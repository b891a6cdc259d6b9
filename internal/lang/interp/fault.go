package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// A faultError ends the innermost test block, or else the program.
type faultError struct {
	code  diag.Code
	msg   string
	place string // set, with trace, as the fault leaves its instruction
	trace string
}

func faultf(code diag.Code, format string, args ...any) error {
	return &faultError{code: code, msg: fmt.Sprintf(format, args...)}
}

func (f *faultError) Error() string { return "fault [" + f.code.Rule().Class + "] " + f.msg }

// report returns the whole diagnostic, without its last newline.
func (f *faultError) report() string {
	return f.place + ": " + f.Error() + "\n" + f.trace + f.code.HelpLine()
}

func asFault(err error) *faultError {
	if err == nil {
		return nil
	}
	var f *faultError
	errors.As(err, &f)
	return f
}

// A long trace shows this many of its innermost calls, and of its outermost.
const traceEnds = 5

// traced gives a new fault its place and the calls that led there.
func (m *machine) traced(err error) error {
	f := asFault(err)
	// A fault passes through each call from Go, and only the innermost knows its place.
	if f == nil || f.place != "" {
		return err
	}
	f.place = m.place()
	calls := append(slices.Clone(m.frames[1:]), m.frame) // the first is Go's
	slices.Reverse(calls)
	var b strings.Builder
	for i := 0; i < len(calls); i++ {
		// A line for one skipped call would be no shorter than the call.
		if skipped := len(calls) - 2*traceEnds; i == traceEnds && skipped > 1 {
			fmt.Fprintf(&b, "  ... %d more calls\n", skipped)
			i += skipped
		}
		s := &m.sites[calls[i].pc-1]
		fmt.Fprintf(&b, "  at %s (%s)\n", s.fn.Name, s.place())
	}
	f.trace = b.String()
	return f
}

// place says where the machine is.
func (m *machine) place() string {
	if m.pc == 0 {
		return m.entry().Source.Name
	}
	return m.site().place()
}

func (p *Program) entry() *syntax.File { return p.loads[len(p.loads)-1].File }

func (s *site) place() string { return s.fn.File.Source.Name + ":" + s.at.Pos.String() }

func (s *site) source() string { return s.excerpt(s.at) }

// excerpt returns a part of the site's file, on one line and without comments.
func (s *site) excerpt(at syntax.Span) string {
	src := s.fn.File.Source.Text[at.Start:at.End]
	if !strings.Contains(src, "\n") {
		return src
	}
	var b strings.Builder
	scanner, end := literal.NewScanner(src), 0
	for t := scanner.Next(); t.Kind != literal.EOF; t = scanner.Next() {
		if t.Kind == literal.Newline {
			continue
		}
		// Any white space or comment between two tokens becomes one space.
		if t.Offset > end {
			b.WriteByte(' ')
		}
		end = t.Offset + len(t.Text)
		if strings.Contains(t.Text, "\n") { // raw text over several lines
			t.Text = quote(t.Value)
		}
		b.WriteString(t.Text)
	}
	return b.String()
}

// oneLine keeps a name or a message of the user's from breaking its line.
func oneLine(s string) string {
	if strings.ContainsFunc(s, unicode.IsControl) {
		return strings.TrimSuffix(quote(s)[1:], `"`)
	}
	return s
}

// failedAssert returns the fault of an assert or an invariant that is false.
func (m *machine) failedAssert(in *instr, r []value) error {
	s := m.site()
	code, what := diag.Assert, "assert"
	if s.assert.Invariant {
		code, what = diag.Invariant, "invariant"
	}
	if in.b >= 0 {
		what += " '" + oneLine(r[in.b].text()) + "'"
	}
	var operands []string
	for i, watch := range s.assert.Watches {
		if v := r[int(in.a)+i]; v.ref != nil { // else && or || skipped it
			if operand := s.excerpt(watch.At) + " = " + show(v); !slices.Contains(operands, operand) {
				operands = append(operands, operand)
			}
		}
	}
	condition := s.excerpt(s.assert.Source)
	if len(operands) > 0 {
		condition += " with " + strings.Join(operands, ", ")
	}
	return faultf(code, "%s failed in %s: %s", what, s.fn.Name, condition)
}
