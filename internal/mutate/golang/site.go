package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// A site is the statement or expression around a mutant that is written twice, with
// and without it, for a switch to choose from. Mutants may share one.
type site struct {
	start, end int
	form       form
	typeName   string // of a value
}

// A form is a way to write the choice. Switches that come first enclose later ones
// that have the same extent.
type form int

const (
	noSwitch        form = iota // the mutant must be built alone
	statementForm               // if on { mutant } else { original }
	simpleStatement             // the same in a function literal, for the head of an if, for or switch
	conditionForm               // on && mutant || !on && original
	valueForm                   // func() T { if on { return mutant }; return original }()
)

// longStatement is the size from which a statement is too long to repeat for each
// of its mutants, as a table would be.
const longStatement = 1000

// siteOf returns the site of the mutant whose enclosing nodes are path.
func (p *checkedPackage) siteOf(x *syntax, m *mutate.Mutant, path []ast.Node) site {
	if slices.ContainsFunc(path, isConstantDecl) {
		return site{}
	}
	statement := statementSite(x, path)
	i := len(path) - 1
	if !is[ast.Expr](path[i]) || m.Operator == mutate.RemoveStatement {
		return statement
	}
	i = p.wholeExpression(path, i)
	// Go leaves open whether a variable is read before or after the calls in its
	// statement, and a switch is a call. Repeating the statement keeps the order.
	isConstant := p.isConstant(path[i])
	if !isConstant && statement.form != noSwitch && statement.end-statement.start < longStatement {
		return statement
	}
	for ; ; i-- {
		if s := p.expressionSite(x, path[:i+1]); s.form != noSwitch {
			return s
		}
		if !isOperation(path[i-1]) {
			return statement
		}
	}
}

func isConstantDecl(n ast.Node) bool {
	decl, ok := n.(*ast.GenDecl)
	return ok && decl.Tok == token.CONST
}

func (p *checkedPackage) isConstant(n ast.Node) bool {
	e, ok := n.(ast.Expr)
	return ok && p.info.Types[e].Value != nil
}

func isOperation(n ast.Node) bool {
	return is[*ast.BinaryExpr](n) || is[*ast.UnaryExpr](n) || is[*ast.ParenExpr](n)
}

// wholeExpression returns the index in path of the smallest expression that means
// the same by itself as in place, with and without a change to path[i].
func (p *checkedPackage) wholeExpression(path []ast.Node, i int) int {
	// The other operator of these pairs binds differently, which regroups the whole chain.
	if e, ok := path[i].(*ast.BinaryExpr); ok && slices.Contains([]token.Token{token.LAND, token.LOR, token.AND, token.OR}, e.Op) {
		for is[*ast.BinaryExpr](path[i-1]) {
			i--
		}
	}
	// Constants are computed exactly, and get their type only at the end.
	for p.isConstant(path[i-1]) {
		i--
	}
	return i
}

// statementSite returns the site that is the innermost statement of path, if that
// declares nothing and contains no other.
func statementSite(x *syntax, path []ast.Node) site {
	for i, n := range slices.Backward(path) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE {
				return site{}
			}
		case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.ReturnStmt, *ast.BranchStmt:
		case ast.Stmt:
			return site{}
		default:
			continue
		}
		s := site{start: x.start(n), end: x.end(n)}
		switch parent := path[i-1].(type) {
		case *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt:
			if !callsRecover(n) {
				s.form = simpleStatement
			}
		default:
			if is[*ast.LabeledStmt](parent) || isListed(n, parent) {
				s.form = statementForm
			}
		}
		return s
	}
	return site{}
}

// expressionSite returns the site that is the last of path, if it can be one.
func (p *checkedPackage) expressionSite(x *syntax, path []ast.Node) site {
	e := path[len(path)-1].(ast.Expr)
	typed := p.info.Types[e]
	if typed.Type == nil || !typed.IsValue() || p.isIndexInLiteral(path) {
		return site{}
	}
	s := site{start: x.start(e), end: x.end(e)}
	t := types.Default(typed.Type)
	if types.Identical(t, types.Typ[types.Bool]) {
		s.form = conditionForm
	} else if name, ok := p.spell(x, t, e.Pos()); ok && !callsRecover(e) {
		s.form, s.typeName = valueForm, name
	}
	return s
}

// isIndexInLiteral reports whether the last of path is the 2 of []T{2: x}, which
// must be a constant.
func (p *checkedPackage) isIndexInLiteral(path []ast.Node) bool {
	last := len(path) - 1
	pair, ok := path[last-1].(*ast.KeyValueExpr)
	if !ok || pair.Key != path[last] {
		return false
	}
	t := p.info.TypeOf(path[last-2].(ast.Expr))
	if t == nil {
		return true
	}
	_, isMap := t.Underlying().(*types.Map)
	return !isMap
}

// callsRecover reports whether n may call recover, which would do nothing from
// inside one more function.
func callsRecover(n ast.Node) bool {
	for each := range ast.Preorder(n) {
		if name, ok := each.(*ast.Ident); ok && name.Name == "recover" {
			return true
		}
	}
	return false
}

// spell returns a name for t that means it at pos. There is none if it is not
// exported, or its package is not imported, or a variable hides it.
func (p *checkedPackage) spell(x *syntax, t types.Type, pos token.Pos) (string, bool) {
	name := types.TypeString(t, func(other *types.Package) string {
		if other == p.types {
			return ""
		}
		for _, spec := range x.tree.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); path == other.Path() && spec.Name != nil {
				return strings.TrimPrefix(spec.Name.Name, ".")
			}
		}
		return other.Name()
	})
	meant, err := types.Eval(p.files, p.types, pos, name)
	return name, err == nil && meant.IsType() && types.Identical(meant.Type, t)
}
