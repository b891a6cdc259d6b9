package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// isEquivalent reports whether m, which is in the last of path, can be shown to do what the original does.
func (p *checkedPackage) isEquivalent(m *mutate.Mutant, path []ast.Node) bool {
	if p.changesNothing(m, path) || movesClamp(m, path) {
		return true
	}
	guard := openedGuard(m, path)
	return guard != nil && (p.guardsNoOp(guard) || p.guardsLastError(guard, path[len(path)-3]))
}

// openedGuard returns the if, of one statement and no else, that m has always taken. It is nil for any other mutant.
func openedGuard(m *mutate.Mutant, path []ast.Node) *ast.IfStmt {
	test, _ := path[len(path)-1].(*ast.BinaryExpr)
	if test == nil {
		return nil
	}
	guard, _ := path[len(path)-2].(*ast.IfStmt)
	if guard == nil || guard.Else != nil || len(guard.Body.List) != 1 {
		return nil
	}
	isForced := m.Operator == mutate.ForceCondition && strings.HasPrefix(m.Text, "true")
	admitsEmpty := m.Operator == mutate.FlipComparison && m.Text == ">=" && notEmpty(test) != ""
	if !isForced && !admitsEmpty {
		return nil
	}
	return guard
}

// notEmpty returns the x of len(x) > 0, len(x) != 0 or x != "", or else "".
func notEmpty(test ast.Expr) string {
	text := types.ExprString(test)
	for _, form := range [][2]string{{"len(", ") > 0"}, {"len(", ") != 0"}, {"", ` != ""`}} {
		rest, starts := strings.CutPrefix(text, form[0])
		name, ends := strings.CutSuffix(rest, form[1])
		if starts && ends && token.IsIdentifier(name) {
			return name
		}
	}
	return ""
}

// guardsNoOp reports whether guard only spares an empty value a loop over it, an append or a write to a buffer.
func (p *checkedPackage) guardsNoOp(guard *ast.IfStmt) bool {
	name := notEmpty(guard.Cond)
	switch s := guard.Body.List[0].(type) {
	case *ast.RangeStmt:
		typ := p.info.TypeOf(s.X)
		if types.ExprString(s.X) != name || typ == nil {
			return false
		}
		switch typ.Underlying().(type) {
		case *types.Slice, *types.Map, *types.Basic: // an empty channel would block
			return true
		}
	case *ast.AssignStmt:
		list, isName := s.Lhs[0].(*ast.Ident)
		return isName && types.ExprString(s.Rhs[0]) == "append("+list.Name+", "+name+"...)"
	case *ast.ExprStmt:
		call, _ := s.X.(*ast.CallExpr)
		if call == nil || len(call.Args) != 1 || types.ExprString(call.Args[0]) != name {
			return false
		}
		method, _ := call.Fun.(*ast.SelectorExpr)
		writes := method != nil && (method.Sel.Name == "Write" || method.Sel.Name == "WriteString")
		return writes && is[*ast.Ident](method.X) && p.isBuffer(method.X)
	}
	return false
}

// guardsLastError reports whether guard is if err != nil { return err }, and return nil follows it.
func (p *checkedPackage) guardsLastError(guard *ast.IfStmt, parent ast.Node) bool {
	block, _ := parent.(*ast.BlockStmt)
	if block == nil {
		return false
	}
	rest := block.List[slices.Index(block.List, ast.Stmt(guard))+1:]
	err, _ := onlyResult(guard.Body.List[0]).(*ast.Ident)
	if err == nil || len(rest) == 0 || !p.info.Types[onlyResult(rest[0])].IsNil() {
		return false
	}
	return types.ExprString(guard.Cond) == err.Name+" != nil" && p.isError(err) // a nil pointer is no nil error
}

// onlyResult returns the x of return x, or nil.
func onlyResult(s ast.Stmt) ast.Expr {
	if s, ok := s.(*ast.ReturnStmt); ok && len(s.Results) == 1 {
		return s.Results[0]
	}
	return nil
}

// movesClamp reports whether m only changes what if a < b { a = b } does when a equals b.
func movesClamp(m *mutate.Mutant, path []ast.Node) bool {
	test, _ := path[len(path)-1].(*ast.BinaryExpr)
	if m.Operator != mutate.FlipComparison || test == nil {
		return false
	}
	isOrdering := strings.ContainsAny(test.Op.String(), "<>")
	clamp, _ := path[len(path)-2].(*ast.IfStmt)
	if !isOrdering || m.Text[0] != test.Op.String()[0] || clamp == nil || clamp.Else != nil || len(clamp.Body.List) != 1 {
		return false
	}
	set, _ := clamp.Body.List[0].(*ast.AssignStmt)
	if set == nil || set.Tok != token.ASSIGN || len(set.Lhs) != 1 || !isPlain(test.X) || !isPlain(test.Y) {
		return false
	}
	x, y := types.ExprString(test.X), types.ExprString(test.Y)
	to, from := types.ExprString(set.Lhs[0]), types.ExprString(set.Rhs[0])
	return to == x && from == y || to == y && from == x
}

// isPlain reports whether e gives the same each time, and assigning to it adds no key to a map.
func isPlain(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident, *ast.BasicLit:
		return true
	case *ast.SelectorExpr:
		return isPlain(e.X)
	case *ast.CallExpr:
		return types.ExprString(e.Fun) == "len" && isPlain(e.Args[0])
	}
	return false
}
