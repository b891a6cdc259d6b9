package gosource

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// An index has what a trace looks up: where each variable is set, and each function called.
type index struct {
	parents    map[ast.Node]ast.Node
	settings   map[types.Object][]setting // of variables, constants and fields
	parameters map[types.Object]parameter
	functions  map[types.Object]*function
	byNode     map[ast.Node]*function
	inlines    []*ast.CallExpr
	twice      map[string]bool // the names that several files declare, each for its own system
}

// A setting is a statement that gives a variable or a field its value.
type setting struct {
	at      ast.Node
	value   ast.Expr       // nil if it is not known, or is the zero value
	zero    bool           // it is declared without a value
	element bool           // it sets one element, as in x[k] = v
	loop    *ast.RangeStmt // it is a variable of this loop
	isKey   bool           // and the first of the two
}

// A function is one that is declared, or a function literal.
type function struct {
	node      ast.Node
	signature *ast.FuncType
	name      string // if it is declared
	returns   []*ast.ReturnStmt
	// callers has each mention of it: a call, or a name that hands it on.
	callers []ast.Expr
}

type parameter struct {
	of       *function
	position int // or receiver
	variadic bool
}

const receiver = -1

func (p *Package) buildIndex() {
	p.index = index{
		parents: map[ast.Node]ast.Node{}, settings: map[types.Object][]setting{},
		parameters: map[types.Object]parameter{}, functions: map[types.Object]*function{},
		byNode: map[ast.Node]*function{}, twice: map[string]bool{},
	}
	p.inspect(p.enter)
	// What the checker could not declare is no object.
	delete(p.functions, nil)
	delete(p.parameters, nil)
	p.forgetTwins()
	p.inspect(p.enterMention)
}

// forgetTwins leaves unknown each function that several files declare, each for its own system.
// The checker leads all calls to the first, which may not be the one that ran.
func (p *Package) forgetTwins() {
	type identity struct{ dir, pkg, receiver, name string }
	declared := map[identity][]types.Object{}
	for _, f := range p.files {
		for _, decl := range f.tree.Decls {
			function, ok := decl.(*ast.FuncDecl)
			if !ok {
				continue
			}
			id := identity{dir: filepath.Dir(f.Path), pkg: f.tree.Name.Name, name: function.Name.Name}
			if function.Recv != nil && len(function.Recv.List) == 1 {
				id.receiver = strings.TrimPrefix(types.ExprString(function.Recv.List[0].Type), "*")
			}
			declared[id] = append(declared[id], p.info.Defs[function.Name])
		}
	}
	for _, twins := range declared {
		if len(twins) > 1 {
			for _, twin := range twins {
				delete(p.functions, twin)
			}
		}
	}
}

// inspect visits the nodes of the tests and their helpers, in the order of files.
func (p *Package) inspect(visit func(ast.Node)) {
	for positions := range p.fset.Iterate {
		f := p.files[positions]
		if f == nil {
			continue
		}
		ast.PreorderStack(f.tree, nil, func(node ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				p.parents[node] = stack[len(stack)-1]
			}
			visit(node)
			return true
		})
	}
}

func (p *Package) enter(node ast.Node) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		f := p.enterFunction(node, node.Type)
		f.name, p.functions[p.info.Defs[node.Name]] = node.Name.Name, f
		if node.Recv != nil && len(node.Recv.List) == 1 && len(node.Recv.List[0].Names) == 1 {
			p.parameters[p.info.Defs[node.Recv.List[0].Names[0]]] = parameter{of: f, position: receiver}
		}
	case *ast.FuncLit:
		p.enterFunction(node, node.Type)
	case *ast.ReturnStmt:
		f := p.functionOf(node)
		f.returns = append(f.returns, node)
	case *ast.ValueSpec:
		for i, name := range node.Names {
			isVariable := is[*types.Var](p.info.Defs[name])
			p.set(name, setting{at: node, value: nth(node.Values, i, len(node.Names)), zero: isVariable && node.Values == nil})
		}
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			s := setting{at: node}
			if node.Tok == token.ASSIGN || node.Tok == token.DEFINE {
				s.value = nth(node.Rhs, i, len(node.Lhs))
			}
			p.set(target, s)
		}
	case *ast.RangeStmt:
		p.set(node.Key, setting{at: node, loop: node, isKey: true})
		p.set(node.Value, setting{at: node, loop: node})
	case *ast.CallExpr:
		if len(node.Args) == 3 && p.foreign(node.Fun) == goldenPath+".Inline" {
			p.inlines = append(p.inlines, node)
		}
	}
}

// nth returns the value for the i-th of n targets, or nil if they do not have one each.
func nth(values []ast.Expr, i, n int) ast.Expr {
	if len(values) != n {
		return nil
	}
	return values[i]
}

func (p *Package) enterFunction(node ast.Node, signature *ast.FuncType) *function {
	f := &function{node: node, signature: signature}
	p.byNode[node] = f
	position := 0
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			p.parameters[p.info.Defs[name]] = parameter{f, position, is[*ast.Ellipsis](field.Type)}
			position++
		}
	}
	return f
}

func (p *Package) set(target ast.Expr, s setting) {
	if indexed, ok := target.(*ast.IndexExpr); ok {
		target, s.element = indexed.X, true
	}
	if pointer, ok := target.(*ast.StarExpr); ok {
		target = pointer.X
	}
	object := p.objectOf(target)
	if object == nil {
		return
	}
	p.settings[object] = append(p.settings[object], s)
	// The checker enters only the first of two declarations into the package's scope.
	if first := object.Pkg().Scope().Lookup(object.Name()); first != nil && first != object && p.functionOf(s.at) == nil {
		p.twice[object.Name()] = true
	}
}

// objectOf returns what a name or a selector stands for, or nil.
func (p *Package) objectOf(e ast.Expr) types.Object {
	var object types.Object
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		object = p.info.ObjectOf(e)
	case *ast.SelectorExpr:
		object = p.info.ObjectOf(e.Sel)
	}
	switch object := object.(type) { // a generic type has a copy of each member for each instance
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	case *types.Const:
		if object.Pkg() != nil {
			return object
		}
	}
	return nil
}

// callee returns the function that an expression stands for, if that is certain.
func (p *Package) callee(e ast.Expr) *function {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return p.byNode[e]
	case *ast.IndexExpr: // an instance of a generic function
		return p.functions[p.objectOf(e.X)]
	}
	object := p.objectOf(e)
	if object == nil {
		return nil
	}
	_, isParameter := p.parameters[object]
	if settings := p.settings[object]; len(settings) == 1 && !isParameter && !is[*ast.SelectorExpr](e) {
		return p.byNode[settings[0].value]
	}
	return p.functions[object]
}

func (p *Package) enterMention(node ast.Node) {
	e, isExpr := node.(ast.Expr)
	if !isExpr || is[*ast.ParenExpr](e) || !p.isRead(e) {
		return
	}
	f := p.callee(e)
	if f == nil {
		return
	}
	parent := p.parents[e]
	if generic, ok := parent.(*ast.IndexExpr); ok && generic.X == e {
		return
	}
	isNamed := is[*ast.AssignStmt](parent) || is[*ast.ValueSpec](parent)
	if is[*ast.FuncLit](e) && isNamed { // the mentions of that name count
		return
	}
	if call, ok := parent.(*ast.CallExpr); ok && call.Fun == e {
		e = call
	}
	f.callers = append(f.callers, e)
}

// isRead reports whether an expression is read where it stands, and is not declared or set
// there, or a part of a selector.
func (p *Package) isRead(e ast.Expr) bool {
	if id, ok := e.(*ast.Ident); ok && p.info.Uses[id] == nil {
		return false
	}
	switch parent := p.parents[e].(type) {
	case *ast.SelectorExpr:
		return parent.Sel != e
	case *ast.AssignStmt:
		return !slices.Contains(parent.Lhs, e)
	case *ast.KeyValueExpr:
		field, ok := p.objectOf(e).(*types.Var)
		return parent.Key != e || !ok || !field.IsField() || !is[*ast.Ident](e)
	}
	return true
}

// functionOf returns the innermost function around a node, or nil.
func (p *Package) functionOf(node ast.Node) *function {
	for node = p.parents[node]; node != nil; node = p.parents[node] {
		if f := p.byNode[node]; f != nil {
			return f
		}
	}
	return nil
}

// settingsAt returns the settings of a variable that may hold where it is read. If one of
// them is a statement of the same block, and none comes between, it is that one alone.
func (p *Package) settingsAt(use ast.Expr, object types.Object) (settings []setting, overwritten bool) {
	all, here := p.settings[object], p.functionOf(use)
	isElsewhere := func(s setting) bool { return p.functionOf(s.at) != here }
	if here == nil || slices.ContainsFunc(all, isElsewhere) {
		return all, false
	}
	statement := ast.Node(use)
	for statement != here.node && !is[*ast.BlockStmt](p.parents[statement]) {
		statement = p.parents[statement]
	}
	last := -1
	for i, s := range all {
		if s.at.End() <= use.Pos() {
			last = i
		}
	}
	isPlain := is[*ast.ExprStmt](statement) || is[*ast.AssignStmt](statement) // and so no loop, and has no label
	if last < 0 || !isPlain || all[last].element || p.parents[all[last].at] != p.parents[statement] {
		return all, false
	}
	return all[last : last+1], true
}
