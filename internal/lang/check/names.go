package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// maxModulePath bounds the directories that are searched for a dotted path.
const maxModulePath = 32

// A scope is a block.
type scope struct {
	outer   *scope
	fn      *Func
	vars    map[string]*Var
	top     bool // the file's own level, whose variables are global
	seesAll bool // in a declared function, which also sees the globals below it
	loop    bool // inside a loop of fn
}

// inner runs check in a new block.
func (c *checker) inner(check func()) {
	outer := c.scope
	c.scope = &scope{outer: outer, fn: outer.fn, seesAll: outer.seesAll, loop: outer.loop}
	check()
	c.scope = outer
}

// declare brings a variable into the current block.
func (c *checker) declare(name *syntax.Ident, t Type) *Var {
	// unitOf has declared a global already. From this line on, the top level may use it
	// too.
	if v := c.unit.globals[name.Name]; c.scope.top && v != nil && v.At == name.Span {
		v.reached = true
		return v
	}
	v := &Var{Name: name.Name, Type: t, At: name.Span, owner: c.scope.fn}
	if v.Name == "_" || c.scope.top { // at the top level it is a duplicate, which claim has refused
		return v
	}
	switch first := c.scope.vars[v.Name]; {
	case first != nil:
		c.redeclared(name, first.At)
	case c.scope.vars == nil:
		c.scope.vars = map[string]*Var{v.Name: v}
	default:
		c.scope.vars[v.Name] = v
	}
	return v
}

// variable returns the variable that a name stands for, or nil.
func (c *checker) variable(name string) *Var {
	for s := c.scope; s != nil; s = s.outer {
		if v := s.vars[name]; v != nil {
			c.capture(v)
			return v
		}
	}
	// A function may run at any time, so it sees every global. The top level runs in
	// order.
	if v := c.unit.globals[name]; v != nil && (v.reached || c.scope.seesAll) {
		return v
	}
	return nil
}

// capture hands v down through each fn between its owner and here.
func (c *checker) capture(v *Var) {
	// An fn in between does not use v itself, but must pass it on to the one that does.
	for s := c.scope; s.fn != v.owner; s = s.outer {
		v.Captured = true
		if !slices.Contains(s.fn.Captures, v) {
			s.fn.Captures = append(s.fn.Captures, v)
		}
	}
}

// A path is a name and the names that are selected from it.
type path []*syntax.Ident

// pathOf splits x into what it selects from and the names after that. If x is
// all names, the first is in the path, and there is no root.
func pathOf(x syntax.Expr) (root syntax.Expr, p path) {
	for {
		switch e := x.(type) {
		case *syntax.Select:
			x, p = e.X, append(p, e.Name)
			continue
		case *syntax.Ident:
			x, p = nil, append(p, e)
		}
		// The tree has the last selection outermost.
		slices.Reverse(p)
		return x, p
	}
}

func (p path) names() []string {
	names := make([]string, len(p))
	for i, name := range p {
		names[i] = name.Name
	}
	return names
}

func (p path) String() string { return strings.Join(p.names(), ".") }

func (p path) span() syntax.Span { return through(p[0].Span, p[len(p)-1].Span) }

func through(first, last syntax.Span) syntax.Span {
	first.End = last.End
	return first
}

// A referent is what the first names of a path stand for: one of a value, a
// function, a binding and a built-in.
type referent struct {
	value   *Expr
	fn      *Func
	bound   *Signature
	builtin *builtin
	name    string // of what is not a value
}

// resolve returns what p starts with, and the names that are left.
//
// A variable hides a function of the file, which hides a built-in, which hides a
// module. A binding replaces a built-in or a module's function of its name.
func (c *checker) resolve(p path) (referent, path) {
	first, whole := p[0].Name, p.String()
	if v := c.variable(first); v != nil {
		return referent{value: load(v, p[0].Span)}, p[1:]
	}
	if f := c.unit.funcs[whole]; f != nil {
		return c.function(f, p), nil
	}
	if b := find(functions, whole); b != nil && c.Bindings[whole] == nil {
		return referent{builtin: b, name: whole}, nil
	}
	u, rest := c.module(p)
	if u != nil {
		if len(u.file.Refusals) > 0 { // the name may be in a statement that did not parse
			return referent{value: &Expr{At: p.span()}}, nil
		}
		if v := u.globals[rest[0].Name]; v != nil {
			return referent{value: load(v, through(p[0].Span, rest[0].Span))}, rest[1:]
		}
		if f := u.funcs[rest[0].Name]; f != nil {
			return c.function(f, p[:len(p)-len(rest)+1]), rest[1:]
		}
	}
	// Last, so that a binding with the path of a module's function is checked against
	// that.
	if bound := c.Bindings[whole]; bound != nil {
		return referent{bound: bound, name: whole}, nil
	}
	return referent{value: c.unknown(p, u, rest)}, nil
}

func load(v *Var, at syntax.Span) *Expr {
	if v.Type.Kind == Invalid { // that of a loop over what was refused
		return &Expr{At: at}
	}
	v.reads++
	return &Expr{Op: Load, Type: v.Type, At: at, Var: v}
}

// function returns f, or the binding that stands in for it.
func (c *checker) function(f *Func, p path) referent {
	bound := c.Bindings[f.Name]
	switch {
	case bound == nil || c.units[f.File] == c.entry: // only a module's function can be mocked
		return referent{fn: f, name: p.String()}
	case !bound.Equal(&f.Signature):
		return referent{value: c.refuse(p.span(), diag.Mismatch,
			"the binding `%s` takes %s, but the function that it stands in for takes %s", f.Name, bound, &f.Signature)}
	}
	return referent{bound: bound, name: f.Name}
}

// module returns the module with the longest path that p starts with, and the
// names after that, of which there is at least one.
func (c *checker) module(p path) (*unit, path) {
	// The longest first: a.net.link.send is in a/net/link.tri, even if a/net.tri exists.
	for n := min(len(p)-1, maxModulePath); n > 0; n-- {
		file, err := c.Load(p[:n].names())
		if err != nil {
			c.refuse(p[:n].span(), diag.Unknown, "the module `%s` cannot be read: %v", p[:n], err)
		}
		if file != nil {
			u := c.unitOf(file, p[:n].String()+".")
			if !slices.Contains(c.unit.uses, u) {
				c.unit.uses = append(c.unit.uses, u)
			}
			return u, p[n:]
		}
	}
	return nil, nil
}

// unknown refuses a path that leads nowhere. If it got as far as a module, that is u.
func (c *checker) unknown(p path, u *unit, rest path) *Expr {
	if c.hasEnough() { // and a hint is costly
		return &Expr{At: p.span()}
	}
	if u != nil {
		module, name := p[:len(p)-len(rest)], rest[0].Name
		hint := literal.Hint(name, u.names())
		return c.refuse(rest[0].Span, diag.Unknown, "the module `%s` has no `%s`%s", module, name, hint)
	}
	first := p[0].Name
	if v := c.unit.globals[first]; v != nil {
		return c.refuse(p[0].Span, diag.Unknown, "`%s` is used before its declaration on line %d", first, v.At.Pos.Line)
	}
	known := slices.Concat(c.unit.names(), slices.Sorted(maps.Keys(c.Bindings)), namesOf(functions))
	for s := c.scope; s != nil; s = s.outer {
		// Sorted, as of two equally near names the hint must always be the same one.
		known = append(slices.Sorted(maps.Keys(s.vars)), known...)
	}
	if first == "a" && len(p) > 2 {
		return c.refuse(p.span(), diag.Unknown, "unknown name `%s`: no project above this file has %s.tri", p, strings.Join(p[:len(p)-1].names(), "/"))
	}
	// The mistake may be in any part of a dotted name, or in a variable that it starts
	// with.
	if near := literal.Hint(p.String(), known); near != "" || len(p) == 1 {
		return c.refuse(p.span(), diag.Unknown, "unknown name `%s`%s", p, near)
	}
	return c.refuse(p.span(), diag.Unknown, "unknown name `%s`%s", p, literal.Hint(first, known))
}

func (u *unit) names() []string {
	return slices.Concat(slices.Sorted(maps.Keys(u.funcs)), slices.Sorted(maps.Keys(u.globals)))
}
