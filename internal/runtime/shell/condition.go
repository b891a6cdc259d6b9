package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A condition is what stands in [[ ]].
type condition func(*state) bool

// A clause is one of !, && and ||, or else a test. The parser's tree gives those operators the
// wrong precedence, so only the order of its clauses is used.
type clause struct {
	operator string
	test     condition
}

func (c *compiler) condition(expr syntax.TestExpr) condition {
	clauses := c.clauses(expr)
	return func(st *state) bool {
		allTrue, negated := true, false // of the tests since the last ||
		for _, t := range clauses {
			switch {
			case t.operator == "||" && allTrue:
				return true
			case t.operator == "||":
				allTrue = true
			case t.operator == "!":
				negated = !negated
			case t.test != nil:
				allTrue, negated = allTrue && t.test(st) != negated, false
			}
		}
		return allTrue
	}
}

func (c *compiler) clauses(expr syntax.TestExpr) []clause {
	switch expr := expr.(type) {
	case *syntax.Word:
		w := c.word(expr)
		return []clause{{test: func(st *state) bool { return st.text(w) != "" }}}
	case *syntax.ParenTest:
		return []clause{{test: c.condition(expr.X)}}
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return append([]clause{{operator: "!"}}, c.clauses(expr.X)...)
		}
		test, w := unaryTests[expr.Op.String()], c.word(c.testOperand(expr.X))
		if test == nil {
			c.refuse(expr, "the test `"+expr.Op.String()+"`", "")
		}
		return []clause{{test: func(st *state) bool { return test(st, st.text(w)) }}}
	case *syntax.BinaryTest:
		if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
			return slices.Concat(c.clauses(expr.X), []clause{{operator: expr.Op.String()}}, c.clauses(expr.Y))
		}
		return []clause{{test: c.comparison(expr)}}
	}
	c.refuseText(expr)
	return nil
}

func (c *compiler) testOperand(expr syntax.TestExpr) *syntax.Word {
	w, isWord := expr.(*syntax.Word)
	if !isWord {
		c.refuseText(expr)
	}
	return w
}

func (c *compiler) comparison(expr *syntax.BinaryTest) condition {
	op, x, y := expr.Op.String(), c.word(c.testOperand(expr.X)), c.word(c.testOperand(expr.Y))
	switch {
	case op == "=" || op == "==" || op == "!=":
		return func(st *state) bool {
			text := st.text(x)
			defer func(on, parses bool) { st.ExtGlob, st.parsesGroups = on, parses }(st.ExtGlob, st.parsesGroups)
			st.ExtGlob, st.parsesGroups = true, true // always, here
			return st.pattern(y).Matches(text) != (op == "!=")
		}
	case op == "=~":
		// Between parentheses the parser leaves quotes as text.
		if slices.ContainsFunc(y, func(p part) bool { return p.kind == bare && strings.ContainsAny(p.text, `'"`) }) {
			c.refuseText(expr)
		}
		return func(st *state) bool { return st.matchRegexp(st.text(x), st.join(st.pieces(y), regexp.QuoteMeta)) }
	case numberTests[op] != nil:
		return func(st *state) bool {
			left, right := st.text(x), st.text(y)
			return numberTests[op](st.calculate(left), st.calculate(right))
		}
	case binaryTests[op] == nil:
		c.refuseText(expr)
	}
	return func(st *state) bool { return binaryTests[op](st, st.text(x), st.text(y)) }
}

// plainRegexp matches the regular expressions that mean the same to Go and to the C library.
var plainRegexp = regexp.MustCompile(`^([(|^$]|([^\\\[(|^$*+?{]|\\[\\.\[\](){}*+?|^$]|` +
	`\[\^?(\[:[a-z]+:\]|[^\\\[\]])+\])([*+?]|\{\d{1,2}(,\d{0,2})?\})?)*$`)

func (st *state) matchRegexp(text, expression string) bool {
	pattern, err := regexp.Compile("(?s)" + expression)
	isASCII := strings.IndexFunc(text, func(r rune) bool { return r > '~' }) < 0
	if err != nil || !plainRegexp.MatchString(expression) || !isASCII && strings.Contains(expression, "[") {
		st.refuse("the regular expression `%s` here", expression)
		return false
	}
	first := pattern.FindStringSubmatch(text)
	pattern.Longest()
	if !slices.Equal(first, pattern.FindStringSubmatch(text)) && pattern.NumSubexp() > 0 {
		st.refuse("the regular expression `%s`, whose groups can match in several ways", expression)
	}
	st.vars[matchVariable] = variable{kind: indexed, isSet: true, list: pattern.FindStringSubmatch(text)}
	return first != nil
}
