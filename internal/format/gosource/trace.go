package gosource

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A source is a place that a string may come from, and the way from there.
type source struct {
	way
	literal *Literal       // nil if it cannot be rewritten
	value   constant.Value // of the place, before the way's calls; nil if it is not known
	at      token.Pos
	why     string // there is no literal, as the rest of a sentence about the place
}

// A way is how far a trace has come. Its slices are shared, so they are never appended to in place.
type way struct {
	// rest says which part of the expression at hand is wanted. Its last step comes first.
	rest    []step
	calls   []conversion // that the string goes through, the outermost first
	choices []choice
	fields  []*types.Var // that it has gone through
	open    []opening    // the variables that are being followed
}

// A step is into a field, or into an element.
type step struct {
	field *types.Var
	// by is what selects the element: a loop, a variable or an expression. Two ways that
	// have the same one, at the same time, are in the same row.
	by    ast.Node
	index constant.Value // if it is constant
	key   bool           // the element's key is wanted
	maybe bool           // a map may lack it
}

// A choice is one of the rows that a selector may pick, or one of the callers of a function.
type choice struct {
	at, taken ast.Node
	returns   bool // the way is through the function's result, so that call has ended
}

type opening struct {
	object types.Object
	depth  int
}

func with[T any](list []T, more T) []T { return append(slices.Clip(list), more) }

func (w way) into(s step) way { w.rest = with(w.rest, s); return w }

func (w way) choose(at, taken ast.Node) way {
	w.choices = with(w.choices, choice{at: at, taken: taken})
	return w
}

// mostSteps bounds a trace, since helpers that call helpers multiply the ways.
const mostSteps, deepestWay = 200_000, 64

type tracer struct {
	*Package
	onWay   map[ast.Expr]bool // if not nil, it gains each expression that is passed
	steps   int
	sources []source
}

// trace returns every place that an expression, or the part of it that rest names, may come from.
func (p *Package) trace(e ast.Expr, rest []step, onWay map[ast.Expr]bool) []source {
	t := tracer{Package: p, onWay: onWay}
	t.follow(e, way{rest: rest})
	return t.sources
}

const computed = "is computed"

// end enters a source that is no literal.
func (t *tracer) end(at ast.Node, w way, value constant.Value, why string) {
	t.sources = append(t.sources, source{way: w, value: value, at: at.Pos(), why: why})
}

var emptyString = constant.MakeString("")

func (t *tracer) follow(e ast.Expr, w way) {
	t.steps++
	if t.steps > mostSteps || len(w.open) > deepestWay {
		t.end(e, w, nil, "is too far to follow")
		return
	}
	if t.onWay != nil {
		t.onWay[e] = true
	}
	if l := t.fileOf(e.Pos()).byNode[e]; l != nil && len(w.rest) == 0 {
		t.sources = append(t.sources, source{way: w, literal: l, value: constant.MakeString(l.Value), at: e.Pos()})
		return
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		t.follow(e.X, w)
	case *ast.StarExpr:
		t.follow(e.X, w)
	case *ast.UnaryExpr:
		if e.Op != token.AND {
			t.computed(e, w)
			return
		}
		t.follow(e.X, w)
	case *ast.Ident:
		t.variable(e, w)
	case *ast.SelectorExpr:
		t.selector(e, w)
	case *ast.IndexExpr:
		t.follow(e.X, w.into(t.element(e)))
	case *ast.SliceExpr:
		t.slice(e, w)
	case *ast.CompositeLit:
		t.composite(e, w)
	case *ast.CallExpr:
		t.call(e, w)
	default:
		t.computed(e, w)
	}
}

func (t *tracer) computed(e ast.Expr, w way) {
	value, why := t.info.Types[e].Value, computed
	if len(w.rest) > 0 {
		value = nil
	}
	if !t.fileOf(e.Pos()).isTest() {
		why = notInTest
	}
	t.end(e, w, value, why)
}

const notInTest = "is not in a " + TestSuffix + " file of this package"

func (t *tracer) variable(e ast.Expr, w way) {
	if id, ok := e.(*ast.Ident); ok && is[*types.Nil](t.info.Uses[id]) {
		t.zero(e, w)
		return
	}
	object := t.objectOf(e)
	if object == nil || t.fileOf(object.Pos()) == nil {
		t.end(e, w, t.info.Types[e].Value, "names what "+notInTest)
		return
	}
	if t.twice[object.Name()] && object.Parent() == object.Pkg().Scope() {
		t.end(e, w, nil, "is declared in several files")
		return
	}
	// A variable that is made from itself, as by append, gains no source from that.
	this := opening{object, len(w.rest) + len(w.calls)}
	if slices.Contains(w.open, this) {
		return
	}
	w.open = with(w.open, this)
	settings, overwritten := t.settingsAt(e, object)
	given, isParameter := t.parameters[object]
	if isParameter && !overwritten {
		t.parameter(e, given, w)
	}
	if overwritten && t.mentions(settings[0].value, object) { // what it was before counts too
		settings = t.settings[object]
		if isParameter {
			t.parameter(e, given, w)
		}
	}
	if len(settings) == 0 && !isParameter {
		t.end(e, w, nil, computed)
	}
	for _, s := range settings {
		t.setting(s, w)
	}
}

func (p *Package) mentions(e ast.Expr, object types.Object) bool {
	if e == nil {
		return false
	}
	for node := range ast.Preorder(e) {
		if id, ok := node.(*ast.Ident); ok && p.info.Uses[id] == object {
			return true
		}
	}
	return false
}

func (t *tracer) setting(s setting, w way) {
	if s.element {
		if len(w.rest) == 0 || w.rest[len(w.rest)-1].key {
			t.end(s.at, w, nil, computed)
			return
		}
		w.rest = w.rest[:len(w.rest)-1]
	}
	switch {
	case s.loop != nil:
		t.follow(s.loop.X, w.into(step{by: s.loop, key: s.isKey}))
	case s.zero:
		t.zero(s.at, w)
	case s.value == nil:
		t.end(s.at, w, nil, computed)
	default:
		t.follow(s.value, w)
	}
}

// zero enters the source that a zero value is. A nil slice has no elements, and so is none.
func (t *tracer) zero(at ast.Node, w way) {
	if !slices.ContainsFunc(w.rest, func(s step) bool { return s.field == nil && !s.maybe }) {
		t.end(at, w, emptyString, `is not written out; give it the value ""`)
	}
}

func (t *tracer) parameter(use ast.Expr, given parameter, w way) {
	callers := given.of.callers
	// A trace that has come into the function by its result leaves by the same call.
	entered := slices.IndexFunc(w.choices, func(c choice) bool { return c.at == given.of.node && c.returns })
	if entered >= 0 {
		callers = []ast.Expr{w.choices[entered].taken.(ast.Expr)}
	}
	if len(callers) == 0 {
		t.end(use, w, nil, "is a parameter of a function whose callers are not known")
	}
	for _, caller := range callers {
		via := w
		if entered < 0 {
			via = w.choose(given.of.node, caller)
		}
		call, isCall := caller.(*ast.CallExpr)
		if isCall {
			caller = ast.Unparen(call.Fun)
		}
		method, isMethod := caller.(*ast.SelectorExpr)
		selection := t.info.Selections[method]
		isPlainMethod := isMethod && selection != nil && selection.Kind() == types.MethodVal && len(selection.Index()) == 1
		switch {
		case given.position == receiver && isPlainMethod:
			t.follow(method.X, via)
		case given.position == receiver || !isCall || (selection != nil && !isPlainMethod):
			t.end(caller, via, nil, "comes from a caller that is not known")
		case given.variadic && !call.Ellipsis.IsValid():
			t.elements(call, call.Args[min(given.position, len(call.Args)):], via)
		case given.position < len(call.Args):
			t.follow(call.Args[given.position], via)
		default:
			t.end(call, via, nil, computed)
		}
	}
}

func (t *tracer) selector(e *ast.SelectorExpr, w way) {
	selection := t.info.Selections[e]
	if selection == nil { // of a package, or of a type that is not known
		t.variable(e, w)
		return
	}
	field, isField := t.objectOf(e).(*types.Var)
	// The program under test may read a field of its own types, so such a one is an input.
	if !isField || t.fileOf(field.Pos()) == nil {
		t.end(e, w, nil, "is a field of the program's own, and so may be an input")
		return
	}
	w.fields = with(w.fields, field)
	this := opening{field, len(w.rest) + len(w.calls)}
	if !slices.Contains(w.open, this) {
		assigned := w
		assigned.open = with(w.open, this)
		for _, s := range t.settings[field] {
			t.setting(s, assigned)
		}
	}
	var fields []*types.Var // several, through embedded structs
	within := selection.Recv()
	for _, i := range selection.Index() {
		fields = append(fields, structOf(within).Field(i))
		within = fields[len(fields)-1].Type()
	}
	for _, field := range slices.Backward(fields) {
		w = w.into(step{field: field})
	}
	t.follow(e.X, w)
}

// structOf returns the struct that a type is or points to, or nil.
func structOf(of types.Type) *types.Struct {
	if of == nil {
		return nil
	}
	if pointer, ok := of.Underlying().(*types.Pointer); ok {
		of = pointer.Elem()
	}
	fields, _ := of.Underlying().(*types.Struct)
	return fields
}

func (t *tracer) call(e *ast.CallExpr, w way) {
	builtin := ""
	if id, ok := e.Fun.(*ast.Ident); ok && is[*types.Builtin](t.info.Uses[id]) {
		builtin = id.Name
	}
	wantsElement := len(w.rest) > 0 && w.rest[len(w.rest)-1].field == nil
	callee := t.callee(e.Fun)
	switch {
	case t.info.Types[e.Fun].IsType() && len(e.Args) == 1:
		t.follow(e.Args[0], w)
	case builtin == "make":
		t.zero(e, w)
	case builtin == "append" && wantsElement && len(e.Args) > 0:
		t.follow(e.Args[0], w.anyElement())
		if e.Ellipsis.IsValid() {
			t.follow(e.Args[len(e.Args)-1], w.anyElement())
		} else {
			t.elements(e, e.Args[1:], w.anyElement())
		}
	case callee != nil:
		t.result(e, callee, w)
	default:
		convert, known := t.conversionOf(e)
		if !known || len(w.rest) > 0 {
			t.end(e, w, nil, "is in a call of "+types.ExprString(e.Fun)+", whose result cannot be checked")
			return
		}
		w.calls = with(w.calls, convert)
		t.follow(e.Args[0], w)
	}
}

// result follows what a function of the tests returns.
func (t *tracer) result(call *ast.CallExpr, f *function, w way) {
	isEntered := slices.ContainsFunc(w.choices, func(c choice) bool { return c.at == f.node })
	isUnclear := func(r *ast.ReturnStmt) bool { return len(r.Results) != 1 }
	if isEntered || len(f.returns) == 0 || slices.ContainsFunc(f.returns, isUnclear) {
		t.computed(call, w)
		return
	}
	w.choices = with(w.choices, choice{at: f.node, taken: call, returns: true})
	for _, r := range f.returns {
		t.follow(r.Results[0], w)
	}
}
