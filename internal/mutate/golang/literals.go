package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// literal changes e if it is a literal, and reports whether it did.
func (v visitor) literal(e ast.Expr) bool {
	var other string
	switch e := e.(type) {
	case *ast.Ident:
		other = mutate.Swap(e.Name, "true", "false")
	case *ast.BasicLit:
		other = changedLiteral(e)
		// Mostly -1 stands for "all" or "none", as any negative number would.
		if sign, ok := v.parent.(*ast.UnaryExpr); ok && sign.Op == token.SUB && e.Value == "1" {
			other = "0"
		}
	}
	if other == "" {
		return false
	}
	m := v.replace(mutate.ChangeLiteral, e, other)
	if strings.Contains(v.text(e), "\n") {
		m.Text += lineDirective(v.Source, m.End)
	}
	return true
}

// changedLiteral returns another literal of the same kind, or "".
func changedLiteral(e *ast.BasicLit) string {
	value := constant.MakeFromLiteral(e.Value, e.Kind, 0)
	if value.Kind() == constant.Unknown {
		return ""
	}
	switch e.Kind {
	case token.STRING:
		return mutate.ChangedText(constant.StringVal(value) == "")
	case token.INT:
		if n, exact := constant.Uint64Val(value); exact {
			return mutate.ChangedInteger(n, e.Value)
		}
	case token.CHAR:
		n, _ := constant.Int64Val(value)
		return strconv.QuoteRune(rune(n ^ 1)) // a neighbour, which fits a byte if n does
	case token.FLOAT:
		if f, _ := constant.Float64Val(value); !math.IsInf(f, 0) {
			return mutate.ChangedFloat(f)
		}
	}
	return ""
}

// constant makes the mutants of a declared constant. Each costs a build of its own,
// and all ask whether a test pins the value. So a literal is changed only where no
// other operator applies, and only the first.
func (v visitor) constant(spec *ast.ValueSpec) {
	for _, value := range spec.Values {
		before := len(v.Mutants)
		ast.Walk(v, value)
		if len(v.Mutants) > before {
			continue
		}
		for n := range ast.Preorder(value) {
			if e, ok := n.(ast.Expr); ok && v.literal(e) {
				break
			}
		}
	}
}
