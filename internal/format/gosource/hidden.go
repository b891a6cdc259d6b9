package gosource

import (
	"go/ast"
	"go/types"
	"slices"
)

// isHidden reports whether a table or a row is put where its type no longer shows its texts, as
// into a variable or a parameter of the type any. What is read from there cannot be told.
func (p *Package) isHidden(e ast.Expr) bool {
	into, isPut := p.destination(e)
	if !isPut {
		return false
	}
	if into == nil {
		return true
	}
	inner := into
	if container, ok := into.Underlying().(interface{ Elem() types.Type }); ok {
		inner = container.Elem()
	}
	isUnknown := inner.Underlying() == types.Typ[types.Invalid] // and so it may be an interface
	return isUnknown || len(p.waysToText(e, into, nil)) == 0
}

// destination returns the type of the place in the tests that a value is put into, or nil if that is not known.
func (p *Package) destination(e ast.Expr) (into types.Type, isPut bool) {
	switch parent := p.parents[e].(type) {
	case *ast.ValueSpec:
		return p.info.TypeOf(parent.Type), parent.Type != nil
	case *ast.AssignStmt:
		return p.typeOfTarget(parent.Lhs[max(slices.Index(parent.Rhs, e), 0)])
	case *ast.RangeStmt:
		return p.typeOfElement(parent)
	case *ast.SendStmt: // no trace goes through a channel
		return nil, parent.Value == e
	case *ast.ReturnStmt:
		return p.typeInList(p.functionOf(parent).signature.Results, slices.Index(parent.Results, e)), true
	case *ast.CallExpr:
		return p.typeOfArgument(parent, slices.Index(parent.Args, e))
	case *ast.CompositeLit:
		return p.typeOfField(parent, e)
	}
	return nil, false
}

func (p *Package) typeOfTarget(target ast.Expr) (into types.Type, isPut bool) {
	if id, ok := target.(*ast.Ident); ok && id.Name == "_" {
		return nil, false
	}
	return p.info.TypeOf(target), true
}

// typeOfElement counts only a variable that the loop does not declare, since any other has the element's type.
func (p *Package) typeOfElement(loop *ast.RangeStmt) (into types.Type, isPut bool) {
	id, isName := loop.Value.(*ast.Ident)
	if loop.Value == nil || isName && p.info.Defs[id] != nil {
		return nil, false
	}
	return p.typeOfTarget(loop.Value)
}

func (p *Package) typeOfArgument(call *ast.CallExpr, position int) (into types.Type, isPut bool) {
	if position < 0 {
		return nil, false
	}
	if f := p.callee(call.Fun); f != nil { // as it is declared, since a type parameter hides as much as any
		return p.typeInList(f.signature.Params, position), true
	}
	return p.info.TypeOf(call), types.ExprString(call.Fun) == "append"
}

func (p *Package) typeOfField(literal *ast.CompositeLit, element ast.Expr) (into types.Type, isPut bool) {
	fields := structOf(p.info.TypeOf(literal))
	if fields == nil {
		return nil, false
	}
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return p.info.TypeOf(pair.Key), true
	}
	if i := slices.Index(literal.Elts, element); i >= 0 && i < fields.NumFields() {
		return fields.Field(i).Type(), true
	}
	return nil, true
}

// typeInList returns the type of the parameter or the result at a position, or nil.
func (p *Package) typeInList(list *ast.FieldList, position int) types.Type {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		if variadic, ok := field.Type.(*ast.Ellipsis); ok {
			return p.info.TypeOf(variadic.Elt)
		}
		position -= max(len(field.Names), 1)
		if position < 0 {
			return p.info.TypeOf(field.Type)
		}
	}
	return nil
}
