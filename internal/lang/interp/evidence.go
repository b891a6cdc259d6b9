package interp

import (
	"errors"
	"fmt"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// This file finds the tests that pass without evidence: those that ran no
// assertion, and those that dropped an error.

// noAssertion deals with the current block, which has ended without an assertion
// or a block inside it, and reports whether it passes all the same.
func (m *machine) noAssertion(body *function) (vacuous bool, err error) {
	s := m.site()
	at := fmt.Sprintf("%s:%d: ", s.fn.File.Source.Name, s.at.Pos.Line)
	switch {
	case len(body.Body) == 0 && m.SourceTest: // in any other case, the transcript is the evidence
		return false, m.record(at+"the test is empty", "")
	case m.Strict:
		return false, m.strictFailure(at + "strict: the test ran no assertion")
	}
	return true, nil
}

// mainProvesNothing reports whether a source test passed by a main that could only
// have returned true.
func (m *machine) mainProvesNothing() bool {
	return m.mainAlwaysTrue && m.assertions == 0 && m.root.declared == nil
}

// mainReturnsOnlyTrue reports whether every return in a file's main is `return true`.
func mainReturnsOnlyTrue(file *syntax.File) bool {
	alwaysTrue := true
	for _, s := range file.Stmts {
		if f, ok := s.(*syntax.Func); !ok || f.Name.Name != "main" {
			continue
		}
		syntax.Inspect(s, func(n syntax.Node) bool {
			if r, ok := n.(*syntax.Return); ok && len(r.Values) == 1 {
				result, isLiteral := r.Values[0].(*syntax.Literal)
				alwaysTrue = alwaysTrue && isLiteral && result.Token.Text == "true"
			}
			return alwaysTrue
		})
	}
	return alwaysTrue
}

// drop is reached with each error that a call gave and nothing will read.
func (m *machine) drop(err value) error {
	if !m.Strict || err.isNone() {
		return nil
	}
	s := m.site()
	return m.strictFailure(fmt.Sprintf("%s:%d: strict: %s gave %s, which is dropped", s.fn.File.Source.Name, s.at.Pos.Line, s.source(), show(err)))
}

// strictFailure fails the current block. In a transcript case it ends the run with
// no result instead, since an update would record a failure line as expected.
func (m *machine) strictFailure(line string) error {
	if !m.SourceTest {
		return errors.New(line)
	}
	return m.record(line, "")
}

// must faults unless the error of a call is none.
func (m *machine) must(x *check.Expr, err value) error {
	m.assertions++
	if err.isNone() {
		return nil
	}
	s := m.site()
	return faultf(diag.Must, "must failed in %s: %s gave %s", s.fn.Name, s.excerpt(x.Args[0].At), show(err))
}
