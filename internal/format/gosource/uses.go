package gosource

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// findMisuse settles which literals are expectations. One that the tests also read on no way to
// an Inline, as the input of a round trip, is none: to rewrite it would change what is tested.
func (p *Package) findMisuse(onWay map[ast.Expr]bool) {
	p.misused, p.compared = map[*Literal]token.Pos{}, map[*Literal]token.Pos{}
	ofField := map[*types.Var][]*Literal{}
	for _, sources := range p.calls {
		for _, s := range sources {
			for _, field := range s.fields {
				ofField[field] = append(ofField[field], s.literal)
			}
		}
	}
	p.inspect(func(node ast.Node) {
		e, isExpr := node.(ast.Expr)
		mayCarry := is[*ast.Ident](e) || is[*ast.SelectorExpr](e) || is[*ast.IndexExpr](e) ||
			is[*ast.StarExpr](e) || is[*ast.CallExpr](e)
		if !isExpr || !mayCarry || onWay[e] || !p.isRead(e) || p.isOnlyShown(e) {
			return
		}
		rest, isText := p.textIn(e)
		if !isText {
			return
		}
		reached := p.misused
		if p.isCompared(e) {
			reached = p.compared
		}
		sources := p.trace(e, rest, nil)
		literals := make([]*Literal, len(sources))
		for i, s := range sources {
			literals[i] = s.literal
		}
		// If it is not known whose field this is, it may be any row's.
		isLost := func(s source) bool { return s.literal == nil && len(s.rest) > len(rest) && s.value == nil }
		if field, ok := p.objectOf(e).(*types.Var); ok && slices.ContainsFunc(sources, isLost) {
			literals = append(literals, ofField[field]...)
		}
		for _, l := range literals {
			if l != nil && !reached[l].IsValid() {
				reached[l] = e.Pos()
			}
		}
	})
	for _, sources := range p.calls {
		for _, s := range sources {
			if s.literal != nil && !p.misused[s.literal].IsValid() {
				s.literal.File.expected[s.literal.Name] = true
			}
		}
	}
}

// textIn returns the way to the text in an expression: none for a string or for bytes, and
// each element for a table of strings that is handed to a function that is not followed.
func (p *Package) textIn(e ast.Expr) (rest []step, ok bool) {
	about := p.info.Types[e]
	if about.IsType() || about.IsBuiltin() {
		return nil, false
	}
	// The result of heredoc.Doc has no known type, and neither has a variable that takes it.
	isText := func(t types.Type) bool {
		basic, ok := t.Underlying().(*types.Basic)
		return ok && (basic.Info()&types.IsString != 0 || basic.Kind() == types.Byte || basic.Kind() == types.Invalid)
	}
	of := about.Type
	if object := p.objectOf(e); object != nil {
		of = object.Type()
	}
	if of == nil {
		return nil, false
	}
	if pointer, ok := of.Underlying().(*types.Pointer); ok {
		of = pointer.Elem()
	}
	table, isTable := of.Underlying().(interface{ Elem() types.Type })
	if !isTable || table.Elem() == types.Universe.Lookup("byte").Type() {
		return nil, isTable || isText(of)
	}
	call, isArgument := p.parents[e].(*ast.CallExpr)
	leaves := isArgument && p.callee(call.Fun) == nil && !p.info.Types[call.Fun].IsBuiltin()
	return []step{{by: e}}, leaves && isText(table.Elem())
}

// isOnlyShown reports whether an expression goes into a test's name or its messages.
func (p *Package) isOnlyShown(e ast.Expr) bool {
	call, ok := p.parents[e].(*ast.CallExpr)
	if !ok {
		return false
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !p.isTesting(method.X) {
		return false
	}
	return slices.Contains([]string{"Run", "Log", "Error", "Fatal", "Skip"}, strings.TrimSuffix(method.Sel.Name, "f"))
}

// isTesting reports whether an expression is a parameter such as t *testing.T.
func (p *Package) isTesting(e ast.Expr) bool {
	object := p.objectOf(e)
	given, isParameter := p.parameters[object]
	if !isParameter {
		return false
	}
	for _, field := range given.of.signature.Params.List {
		if field.Pos() <= object.Pos() && object.Pos() < field.End() {
			return strings.HasPrefix(strings.TrimPrefix(types.ExprString(field.Type), "*"), "testing.")
		}
	}
	return false
}

// isCompared reports whether a test only asks whether an expression is empty.
func (p *Package) isCompared(e ast.Expr) bool {
	isNothing := func(other ast.Expr) bool {
		basic, ok := other.(*ast.BasicLit)
		return ok && slices.Contains([]string{`""`, "``", "0"}, basic.Value)
	}
	if call, ok := p.parents[e].(*ast.CallExpr); ok && types.ExprString(call.Fun) == "len" {
		e = call
	}
	comparison, ok := p.parents[e].(*ast.BinaryExpr)
	if !ok || !slices.Contains([]token.Token{token.EQL, token.NEQ, token.GTR}, comparison.Op) {
		return false
	}
	return isNothing(comparison.X) || isNothing(comparison.Y)
}
