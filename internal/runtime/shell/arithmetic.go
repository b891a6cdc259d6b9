package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/trigate/trigate/internal/runtime/shell/arith"
)

// A number is an arithmetic expression.
type number func(*state) int64

func (n number) text(st *state) string { return strconv.FormatInt(n(st), 10) }

// arithmetic takes only the text and the expansions from the parser's tree: in bash
// an expansion may bring operators, so the text is parsed when the command runs.
func (c *compiler) arithmetic(expr syntax.ArithmExpr) number {
	if expr == nil {
		return func(*state) int64 { return 0 }
	}
	w := c.flatten(expr)
	if text, isConstant := w.constant(); isConstant {
		if err := arith.Check(text); err != nil {
			c.refuse(expr, "the arithmetic `"+text+"`: "+err.Error(), "")
		}
	}
	return func(st *state) int64 { return st.calculate(st.text(w)) }
}

// flatten returns an expression as a word in double quotes.
func (c *compiler) flatten(expr syntax.ArithmExpr) (w word) {
	from := expr.Pos()
	textUpTo := func(to syntax.Pos) {
		text := c.between(from, to)
		if strings.ContainsAny(text, "'\\$`") {
			c.refuseText(expr)
		}
		w = w.appendText(strings.ReplaceAll(text, `"`, ""), quoted)
	}
	syntax.Walk(expr, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp:
			if strings.IndexAny(c.text(node), "$`") == 0 { // a[i] is a ParamExp too
				textUpTo(node.Pos())
				w, from = append(w, c.parts([]syntax.WordPart{node.(syntax.WordPart)}, inQuotes)...), node.End()
				return false
			}
		}
		return true
	})
	textUpTo(expr.End())
	return w
}

// A subscript is what stands in name[...]: a key or arithmetic, as the variable decides.
type subscript struct{ text word }

func (c *compiler) subscript(expr syntax.ArithmExpr) *subscript {
	if expr == nil {
		return nil
	}
	if !strings.HasSuffix(c.source[:expr.Pos().Offset()], "[") || !strings.HasPrefix(c.source[expr.End().Offset():], "]") {
		c.refuse(expr, "white space around an index", "remove it")
	}
	if w, _ := expr.(*syntax.Word); w != nil && len(w.Parts) == 1 {
		if key, _ := w.Parts[0].(*syntax.SglQuoted); key != nil {
			return &subscript{c.parts(w.Parts, unquoted)}
		}
	}
	return &subscript{c.flatten(expr)}
}

func (s *subscript) key(st *state) string { return st.text(s.text) }

func (st *state) calculate(text string) int64 {
	if st.halted() {
		return 0
	}
	st.depth++ // an index may name the variable that contains it
	defer func() { st.depth-- }()
	if st.depth > 2*maxDepth {
		st.refuse("the arithmetic `%s`, which has no end", text)
	}
	n, err := arith.Eval(text, operands{st})
	if err != nil {
		st.refuse("the arithmetic `%s`: %v", text, err)
	}
	return n
}

// operands are the shell's variables as arithmetic sees them.
type operands struct{ st *state }

func (operands) parameter(text string) parameter {
	name, index, isElement := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	if !isElement {
		return parameter{name: name}
	}
	return parameter{name: name, index: &subscript{word{{piece: piece{index, quoted}}}}}
}

func (o operands) Get(name string) string {
	p := o.parameter(name)
	if p.index != nil && o.st.vars[p.name].isSet { // set -u lets a missing element pass here
		return strings.Join(p.values(o.st), "")
	}
	return strings.Join(p.required(o.st), "")
}

func (o operands) Set(name, text string) {
	if strings.Contains(name, "++") || strings.Contains(name, "--") || strings.Contains(name, "=") {
		o.st.refuse("an assignment inside the index of `%s`", name) // it would be made twice
	}
	p := o.parameter(name)
	o.st.assign(p.name, value{text: text, index: p.index})
}

// calculation is the command ((...)) or let, which fails if its last value is 0.
func calculation(numbers ...number) action {
	return func(st *state) int {
		var last int64
		for _, n := range numbers {
			last = n(st)
		}
		return st.checked(statusOfTruth(last != 0))
	}
}

func (c *compiler) let(clause *syntax.LetClause) action {
	var numbers []number
	for _, expr := range clause.Exprs {
		if w, _ := expr.(*syntax.Word); w != nil && strings.IndexAny(c.text(w), `"'`) == 0 {
			text := c.word(w)
			numbers = append(numbers, func(st *state) int64 { return st.calculate(st.text(text)) })
			continue
		}
		// To bash these are ordinary arguments, which it splits and in which it finds redirections.
		if strings.ContainsAny(c.text(expr), "<>&|() ") {
			c.refuse(expr, "this argument of `let`", "write ((...))")
		}
		numbers = append(numbers, c.arithmetic(expr))
	}
	return calculation(numbers...)
}
