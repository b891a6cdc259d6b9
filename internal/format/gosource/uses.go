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
	ofField := p.literalsByField()
	p.inspect(func(node ast.Node) {
		e, isExpr := node.(ast.Expr)
		mayCarry := is[*ast.Ident](e) || is[*ast.SelectorExpr](e) || is[*ast.IndexExpr](e) ||
			is[*ast.StarExpr](e) || is[*ast.CallExpr](e)
		if !isExpr || !mayCarry || onWay[e] || !p.isRead(e) || p.isOnlyShown(e) {
			return
		}
		reached := p.misused
		if p.isCompared(e) {
			reached = p.compared
		}
		for _, rest := range p.textsIn(e) {
			for _, l := range p.literalsOf(e, rest, ofField) {
				if l != nil && !reached[l].IsValid() {
					reached[l] = e.Pos()
				}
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

// literalsByField returns, for each field, the literals that reach an Inline through it.
func (p *Package) literalsByField() map[*types.Var][]*Literal {
	ofField := map[*types.Var][]*Literal{}
	for _, sources := range p.calls {
		for _, s := range sources {
			for _, field := range s.fields {
				ofField[field] = append(ofField[field], s.literal)
			}
		}
	}
	return ofField
}

// literalsOf returns the literals that a part of an expression may come from, with nil for other sources.
func (p *Package) literalsOf(e ast.Expr, rest []step, ofField map[*types.Var][]*Literal) (literals []*Literal) {
	sources := p.trace(e, rest, nil)
	for _, s := range sources {
		literals = append(literals, s.literal)
	}
	// If it is not known whose field this is, it may be any row's.
	isLost := func(s source) bool { return s.literal == nil && len(s.rest) > len(rest) && s.value == nil }
	if field, ok := p.objectOf(e).(*types.Var); ok && slices.ContainsFunc(sources, isLost) {
		literals = append(literals, ofField[field]...)
	}
	return literals
}

// textsIn returns the ways to the texts that are used where an expression stands: itself, if it
// is a string or bytes, and all that a table or a row contains, if that leaves the tests.
func (p *Package) textsIn(e ast.Expr) [][]step {
	about := p.info.Types[e]
	of := about.Type
	if object := p.objectOf(e); object != nil {
		of = object.Type()
	}
	if about.IsType() || about.IsBuiltin() || of == nil {
		return nil
	}
	ways := p.waysToText(e, of, nil)
	isText := len(ways) == 1 && len(ways[0]) == 0
	if len(ways) == 0 || isText || p.leaves(e) {
		return ways
	}
	return nil
}

// waysToText returns the steps to each text in a value of a type, which is inside the outer ones.
func (p *Package) waysToText(e ast.Expr, of types.Type, outer []types.Type) (ways [][]step) {
	if slices.Contains(outer, of) {
		return nil
	}
	through := func(s step, inner types.Type) {
		for _, rest := range p.waysToText(e, inner, with(outer, of)) {
			ways = append(ways, with(rest, s))
		}
	}
	switch shape := of.Underlying().(type) {
	case *types.Basic:
		// The result of heredoc.Doc has no known type, and neither has a variable that takes it.
		if shape.Info()&types.IsString != 0 || shape.Kind() == types.Byte || shape.Kind() == types.Invalid {
			return [][]step{nil}
		}
	case *types.Pointer:
		return p.waysToText(e, shape.Elem(), with(outer, of))
	case *types.Struct:
		for field := range shape.Fields() {
			if p.fileOf(field.Pos()) != nil { // no other is an expectation
				through(step{field: field.Origin()}, field.Type())
			}
		}
	case interface{ Elem() types.Type }:
		if shape.Elem() == types.Universe.Lookup("byte").Type() {
			return [][]step{nil}
		}
		through(step{by: e}, shape.Elem())
	}
	return ways
}

// leaves reports whether a table or a row goes where its reads cannot be seen.
func (p *Package) leaves(e ast.Expr) bool {
	if p.isHidden(e) {
		return true
	}
	switch parent := p.parents[e].(type) {
	case *ast.ParenExpr, *ast.UnaryExpr, *ast.SliceExpr, *ast.KeyValueExpr:
		return p.leaves(parent.(ast.Expr))
	case *ast.CallExpr:
		isFollowed := p.callee(parent.Fun) != nil || p.info.Types[parent.Fun].IsBuiltin()
		return !isFollowed && !p.isOnlyShown(e) && p.foreign(parent.Fun) != "maps.Keys"
	case *ast.SelectorExpr: // a table may be of a type of the program's, and so have its methods
		return structOf(p.info.TypeOf(e)) == nil && p.callee(parent) == nil
	case *ast.CompositeLit:
		of := p.info.TypeOf(parent)
		isFollowed := of != nil && !is[*types.Basic](of.Underlying()) && len(p.waysToText(e, of, nil)) > 0
		return !isFollowed || p.leaves(parent)
	case *ast.AssignStmt:
		return slices.ContainsFunc(parent.Lhs, func(target ast.Expr) bool {
			object := p.objectOf(target)
			return is[*ast.SelectorExpr](target) && (object == nil || p.fileOf(object.Pos()) == nil)
		})
	}
	return false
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
