package check

import (
	"strings"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

func (c *checker) assign(s *syntax.Assign) []Stmt {
	first := s.Targets[0]
	switch {
	case s.Values == nil:
		return c.store(first, zero(typeOf(first.Type), s.Span))
	case s.Op.Text != "=":
		return []Stmt{c.update(s)}
	}
	values, results := c.values(s.Values, len(s.Targets), s.Span)
	if len(s.Targets) == 1 {
		return c.store(first, values[0])
	}
	return c.assignAll(s.Targets, values, results)
}

// store declares or assigns one target.
func (c *checker) store(t syntax.Target, value *Expr) []Stmt {
	if t.Type == nil {
		return []Stmt{c.put(c.target(t.X), value)}
	}
	value = c.to(value, typeOf(t.Type))
	v := c.declareTarget(t)
	if v.Global {
		return []Stmt{&Assign{Target: load(v, v.At), Value: value}}
	}
	return []Stmt{&Declare{Vars: []*Var{v}, Value: value}}
}

func (c *checker) declareTarget(t syntax.Target) *Var {
	name, _ := t.X.(*syntax.Ident)
	return c.declare(name, typeOf(t.Type))
}

// target checks the left side of an assignment. It returns nil for _.
func (c *checker) target(e syntax.Expr) *Expr {
	if name, ok := e.(*syntax.Ident); ok && name.Name == "_" {
		return nil
	}
	x := c.value(e)
	_, converted := e.(*syntax.Call)
	switch {
	case refused(x):
	case converted, x.Op != Load && x.Op != Index && x.Op != Get:
		return c.refuse(x.At, diag.WrongUse, "this cannot be assigned")
	case x.Op == Load:
		x.Var.Assigned = true
	}
	return x
}

func (c *checker) put(target, value *Expr) Stmt {
	if target == nil {
		return &Eval{X: c.settle(value)}
	}
	return &Assign{Target: target, Value: c.fit(value, target)}
}

func (c *checker) fit(value, target *Expr) *Expr {
	switch {
	case target == nil:
		return c.settle(value)
	case target.Op == Get:
		return c.intoField(value)
	}
	return c.to(value, target.Type)
}

// hold adds a nameless variable with the value of x to b, and returns it.
func (b *Block) hold(x *Expr) *Expr {
	if refused(x) {
		return x
	}
	v := &Var{Type: x.Type}
	b.Stmts = append(b.Stmts, &Declare{Vars: []*Var{v}, Value: x})
	return load(v, x.At)
}

// update checks x += y and its like, in which the parts of x are worked out once.
func (c *checker) update(s *syntax.Assign) Stmt {
	b := new(Block)
	target := c.target(s.Targets[0].X)
	if target == nil {
		target = c.refuse(s.Targets[0].X.Where(), diag.WrongUse, "`_` has no value to work on")
	}
	for i, part := range target.Args {
		target.Args[i] = b.hold(part)
	}
	values, _ := c.values(s.Values, 1, s.Span)
	op, by := operatorOf(strings.TrimSuffix(s.Op.Text, "=")), values[0]
	if target.Op == Get && by.Type.isInteger() && (op == Times || op == Quo) { // the field may be a duration
		b.Stmts = append(b.Stmts, c.put(target, arith(op, open.Type(), s.Span, target, by)))
	} else {
		b.Stmts = append(b.Stmts, c.put(target, c.arith(op, target, by, s.Span)))
	}
	return b
}

// assignAll works out every value before it stores any. New variables are
// declared ahead of the block, so that they outlast it.
func (c *checker) assignAll(targets []syntax.Target, values []*Expr, results []Type) (out []Stmt) {
	places := make([]*Expr, len(targets))
	for i, t := range targets {
		if t.Type == nil {
			places[i] = c.target(t.X)
			continue
		}
		v := c.declareTarget(t)
		if places[i] = load(v, v.At); !v.Global {
			out = append(out, &Declare{Vars: []*Var{v}, Value: zero(v.Type, v.At)})
		}
	}
	b := new(Block)
	held := make([]*Expr, len(targets))
	if results != nil {
		call := &Declare{Value: values[0]}
		for i, t := range results {
			call.Vars = append(call.Vars, &Var{Type: t})
			held[i] = load(call.Vars[i], targets[i].X.Where())
		}
		b.Stmts = append(b.Stmts, call)
	} else {
		for i, x := range values {
			held[i] = b.hold(c.fit(x, places[i]))
		}
	}
	for i, place := range places {
		b.Stmts = append(b.Stmts, c.put(place, held[i]))
	}
	return append(out, b)
}
