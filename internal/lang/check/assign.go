package check

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

func (c *checker) assign(s *syntax.Assign) []Stmt {
	first := s.Targets[0]
	switch {
	case s.Values == nil:
		return c.define(first, zero(typeOf(first.Type), s.Span))
	case s.Op.Text != "=":
		return []Stmt{c.update(s)}
	}
	values, results := c.values(s.Values, len(s.Targets), s.Span)
	switch {
	case len(s.Targets) > 1:
		return c.assignAll(s.Targets, values, results)
	case first.Type != nil:
		return c.define(first, values[0])
	}
	return c.assignOne(c.target(first.X), values[0])
}

// define declares one variable.
func (c *checker) define(t syntax.Target, value *Expr) []Stmt {
	value = c.to(value, typeOf(t.Type))
	v := c.declareTarget(t)
	var s Stmt = &Declare{Vars: []*Var{v}, Value: value}
	if v.Global { // it exists from the start, for the functions that run before this line
		s = &Assign{Target: place(v), Value: value}
	}
	return append([]Stmt{s}, c.drop(place(v), value, v)...)
}

// place returns v as the target of an assignment, which does not count as a read.
func place(v *Var) *Expr { return &Expr{Op: Load, Type: v.Type, At: v.At, Var: v} }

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
	if refused(x) {
		return x
	}
	_, converted := e.(*syntax.Call)
	if isPlace := x.Op == Load || x.Op == Index || x.Op == Get; converted || !isPlace {
		return c.refuse(x.At, diag.WrongUse, "this cannot be assigned")
	}
	if x.Op == Load {
		x.Var.Assigned = true
		x.Var.reads-- // c.value has counted one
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
	case target.Op == Get: // the field's type is checked when the value is stored
		return c.intoField(value)
	}
	return c.to(value, target.Type)
}

// temporary adds a nameless variable with the value of x to b, and returns it.
func (b *Block) temporary(x *Expr) *Expr {
	if refused(x) {
		return x
	}
	v := &Var{Type: x.Type}
	b.Stmts = append(b.Stmts, &Declare{Vars: []*Var{v}, Value: x})
	return load(v, x.At)
}

// temporaries is temporary for each result of a call.
func (b *Block) temporaries(call *Expr) (results []*Expr) {
	declare := &Declare{Value: call}
	for _, t := range call.Results {
		v := &Var{Type: t}
		declare.Vars, results = append(declare.Vars, v), append(results, load(v, call.At))
	}
	b.Stmts = append(b.Stmts, declare)
	return results
}

// hasEffects reports whether evaluating x may change a variable or the world.
func hasEffects(x *Expr) bool { return acts(x) || slices.ContainsFunc(x.Args, hasEffects) }

// isPath reports whether x leads from its first operand to an element or a field.
func isPath(x *Expr) bool { return x.Op == Index || x.Op == Get || x.Op == Read || x.Op == Box }

// evaluateEarly moves the calls in a target into b, from left to right, and with
// indexes set also its indexes. What is left only reads, and so can be evaluated
// after the value, which may give the target's variable another array.
func (b *Block) evaluateEarly(target *Expr, indexes bool) {
	for i, part := range target.Args {
		isIndex := i > 0
		switch {
		case !isIndex && isPath(part):
			b.evaluateEarly(part, indexes)
		case hasEffects(part), isIndex && indexes:
			target.Args[i] = b.temporary(part)
		}
	}
}

// assignOne checks target = value, where the target is nil for _.
func (c *checker) assignOne(target, value *Expr) []Stmt {
	switch {
	case target == nil:
		return []Stmt{c.discard(c.settle(value))}
	case target.Op == Load:
		return append([]Stmt{c.put(target, value)}, c.drop(target, value, target.Var)...)
	case !hasEffects(value): // so the order cannot show
		return []Stmt{c.put(target, value)}
	}
	b := new(Block)
	b.evaluateEarly(target, false)
	c.storeLast(b, target, value)
	return []Stmt{b}
}

// storeLast adds target = value to b, with the value evaluated before the target.
func (c *checker) storeLast(b *Block, target, value *Expr) {
	value = c.fit(value, target)
	if hasEffects(value) && isPath(target) {
		value = b.temporary(value)
	}
	b.Stmts = append(b.Stmts, &Assign{Target: target, Value: value})
}

// update checks x += y and its like, in which the calls and indexes of x are evaluated once.
func (c *checker) update(s *syntax.Assign) Stmt {
	b := new(Block)
	target := c.target(s.Targets[0].X)
	if target == nil {
		target = c.refuse(s.Targets[0].X.Where(), diag.WrongUse, "`_` has no value to work on")
	}
	b.evaluateEarly(target, true)
	values, _ := c.values(s.Values, 1, s.Span)
	op, by := operatorOf(strings.TrimSuffix(s.Op.Text, "=")), values[0]
	mayScaleDuration := target.Op == Get && by.Type.isInteger() && (op == Times || op == Quo)
	if mayScaleDuration { // so the field must not take the integer's type
		c.storeLast(b, target, arith(op, open.Type(), s.Span, target, by))
	} else {
		c.storeLast(b, target, c.arith(op, target, by, s.Span))
	}
	return b
}

// assignAll evaluates every value before it stores any. New variables are
// declared ahead of the block, so that they outlast it.
func (c *checker) assignAll(targets []syntax.Target, values []*Expr, results []Type) (out []Stmt) {
	places := make([]*Expr, len(targets))
	for i, t := range targets {
		if t.Type == nil {
			places[i] = c.target(t.X)
			continue
		}
		v := c.declareTarget(t)
		places[i] = place(v)
		if !v.Global {
			out = append(out, &Declare{Vars: []*Var{v}, Value: zero(v.Type, v.At)})
		}
	}
	b := new(Block)
	var saved []*Expr
	if results != nil {
		saved = b.temporaries(values[0])
		values = slices.Repeat(values, len(targets))
		for i, result := range saved {
			result.At = targets[i].X.Where() // where a mismatch is shown
		}
	} else {
		for i, x := range values {
			saved = append(saved, b.temporary(c.fit(x, places[i])))
		}
	}
	for i, target := range places {
		b.Stmts = append(b.Stmts, c.put(target, saved[i]))
		if target == nil {
			b.Stmts = append(b.Stmts, c.drop(saved[i], values[i], nil)...)
		} else if target.Op == Load {
			b.Stmts = append(b.Stmts, c.drop(saved[i], values[i], target.Var)...)
		}
	}
	return append(out, b)
}

// discard evaluates x, and uses none of its results.
func (c *checker) discard(x *Expr) Stmt {
	if !slices.Contains(x.Results, anError) {
		return &Eval{X: x}
	}
	b := new(Block)
	for _, result := range b.temporaries(x) {
		b.Stmts = append(b.Stmts, c.drop(result, x, nil)...)
	}
	return b
}

// drop returns the statement that reports result, which came from call, if it is an
// error that nothing looks at. Only the case's own file counts: what a module
// under test does with its errors is its own business.
func (c *checker) drop(result, call *Expr, into *Var) []Stmt {
	canFail := call.Op == Call || call.Op == Host || call.Op == Outside || call.Op == StoreGet
	if !canFail || !result.Type.Is(Error) || c.unit != c.entry {
		return nil
	}
	return []Stmt{&Drop{Error: result, Call: call, Into: into}}
}
