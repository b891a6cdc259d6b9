package check

import (
	"fmt"
	"strings"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// call checks a call, whatever the number of its results.
func (c *checker) call(e *syntax.Call) *Expr {
	// error(s) looks like a conversion, but is a built-in that makes a new value.
	if name, ok := e.Fun.(*syntax.Ident); ok && name.Name != "error" && literal.IsType(name.Name) {
		return c.conversion(e, ParseType(name.Name))
	}
	callee, rest := c.start(e.Fun)
	switch {
	case len(rest) > 0: // the last name is a method, of whatever the others select
		return c.method(e, c.fields(c.valueOf(callee, e.Fun), rest[:len(rest)-1]), rest[len(rest)-1])
	case callee.builtin != nil && callee.builtin.op == Must:
		return c.must(e)
	case callee.builtin != nil:
		return c.builtinCall(e, callee.builtin)
	case callee.fn != nil:
		x := c.apply(e, callee.name, &callee.fn.Signature, Call)
		x.Func = callee.fn
		return x
	case callee.bound != nil:
		x := c.apply(e, callee.name, callee.bound, Host)
		x.Text = callee.name
		return c.boxArgs(x)
	case refused(callee.value):
		return c.abandon(e)
	}
	c.refuse(e.Fun.Where(), diag.WrongUse, "found %s, want a function to call", c.describe(callee.value))
	return c.abandon(e)
}

// abandon looks for refusals in the arguments of a call that is itself refused.
func (c *checker) abandon(e *syntax.Call) *Expr {
	for _, arg := range e.Args {
		if fn, ok := arg.(*syntax.Fn); ok {
			// As a value it would be refused for being an fn, which is not the mistake.
			c.closure(fn, "")
		} else {
			c.value(arg)
		}
	}
	return &Expr{At: e.Span}
}

// counts refuses a call with too few or too many arguments.
func (c *checker) counts(e *syntax.Call, name string, least, most int) bool {
	if least <= len(e.Args) && len(e.Args) <= most {
		return true
	}
	want := diag.Counted(most, "argument")
	if least < most {
		want = fmt.Sprintf("%d to %s", least, want)
	}
	c.refuse(e.Span, diag.BadCount, "`%s` takes %s, found %d", name, want, len(e.Args))
	return false
}

func (c *checker) apply(e *syntax.Call, name string, s *Signature, op Op) *Expr {
	fixed := s.Params
	if s.Variadic {
		fixed = fixed[:len(fixed)-1]
	}
	switch {
	case s.Variadic && len(e.Args) < len(fixed):
		c.refuse(e.Span, diag.BadCount, "`%s` takes at least %s, found %d", name, diag.Counted(len(fixed), "argument"), len(e.Args))
		return c.abandon(e)
	case !s.Variadic && !c.counts(e, name, len(fixed), len(fixed)):
		return c.abandon(e)
	}
	x := newCall(op, e.Span, s.Results)
	for i, t := range fixed {
		x.Args = append(x.Args, c.to(c.value(e.Args[i]), t))
	}
	if s.Variadic {
		x.Args = append(x.Args, c.variadic(e.Args[len(fixed):], s.Params[len(fixed)], e.Span))
	}
	return x
}

// variadic returns the array that a ...T parameter takes. An array that is the
// only argument is that array, unless it is a T itself.
func (c *checker) variadic(args []syntax.Expr, param Type, at syntax.Span) *Expr {
	list := &Expr{Op: MakeArray, Type: open.Type(), At: at}
	for _, arg := range args {
		list.Args = append(list.Args, c.value(arg))
	}
	if len(list.Args) != 1 {
		return c.to(list, param)
	}
	only := list.Args[0]
	switch {
	case only.Type.Is(Dynamic): // only the run can tell whether a field is an array
		return c.to(&Expr{Op: Spread, Type: only.Type, At: only.At, Args: list.Args}, param)
	case mayHaveRank(only, max(param.Rank, 1)): // ...any is a field, with no rank
		return c.to(only, param)
	}
	return c.to(list, param)
}

// mayHaveRank reports whether x can be an array that is at least rank deep.
func mayHaveRank(x *Expr, rank uint8) bool {
	if rank == 0 || x.Op != MakeArray || !x.Type.Is(open) {
		return x.Type.Rank >= rank || x.Type.Is(Dynamic)
	}
	return len(x.Args) == 0 || mayHaveRank(x.Args[0], rank-1)
}

// must checks must(call), which has the call's results without its last, an error.
func (c *checker) must(e *syntax.Call) *Expr {
	if !c.counts(e, "must", 1, 1) {
		return c.abandon(e)
	}
	const want = "`must` takes a call whose last result is an `error`"
	inner, isCall := e.Args[0].(*syntax.Call)
	if !isCall {
		return c.refuse(e.Args[0].Where(), diag.Mismatch, want)
	}
	call := c.call(inner)
	last := len(call.Results) - 1
	switch {
	case refused(call):
		return call
	case last < 0 || !call.Results[last].Is(Error):
		return c.refuse(inner.Span, diag.Mismatch, want)
	}
	return newCall(Must, e.Span, call.Results[:last], call)
}

func newCall(op Op, at syntax.Span, results []Type, args ...*Expr) *Expr {
	x := &Expr{Op: op, At: at, Results: results, Args: args}
	if len(results) == 1 {
		x.Type = results[0]
	}
	return x
}

func (c *checker) boxArgs(x *Expr) *Expr {
	for i, arg := range x.Args {
		x.Args[i] = c.box(arg)
	}
	return x
}

func (c *checker) builtinCall(e *syntax.Call, b *builtin) *Expr {
	if !c.counts(e, b.name, len(b.Params)-b.optional, len(b.Params)) {
		return c.abandon(e)
	}
	x := newCall(b.op, e.Span, b.Results)
	x.Text = b.name
	for i, param := range b.Params {
		if i < len(e.Args) {
			x.Args = append(x.Args, c.argument(e.Args[i], param, b.name))
		} else {
			x.Args = append(x.Args, textConst("", e.Span)) // so the machine always finds every operand
		}
	}
	switch {
	case refused(x.Args...):
		return &Expr{At: e.Span}
	case b.op == AssertEq, b.op == AssertNe:
		// Typed as the two sides of ==, so that both mean the same.
		x.Args[0], x.Args[1] = c.comparands(Eq, x.Args[0], x.Args[1])
	case b.op == AssertContains:
		x.Args[0], x.Args[1] = c.wholeAndPart(x.Args[0], x.Args[1])
	case b.op == Print, b.op == Eprint:
		x.Args[0] = c.settle(x.Args[0])
	case x.Type.Is(anyInteger): // random.below gives what it is given
		x.Type, x.Results = x.Args[0].Type, []Type{x.Args[0].Type}
	}
	return c.boxArgs(x)
}

// argument checks what is given for a parameter of a built-in.
func (c *checker) argument(arg syntax.Expr, param Type, callee string) *Expr {
	if fn, ok := arg.(*syntax.Fn); ok && param.Is(Body) {
		return c.closure(fn, callee)
	}
	switch x := c.value(arg); param.Kind {
	case anyValue:
		return x
	case anyInteger:
		return c.integer(x)
	default:
		return c.to(x, param)
	}
}

// wholeAndPart types the two sides of assert_contains.
func (c *checker) wholeAndPart(whole, part *Expr) (_, _ *Expr) {
	if whole.Op == MakeArray && whole.Type.Is(open) && !part.Type.isLoose() {
		// In assert_contains([1, 2], n), the array takes the type of n.
		whole = c.to(whole, part.Type.Array())
	}
	switch t := whole.Type; {
	case refused(whole), t.Is(Dynamic), t.Is(open) && whole.Op == MakeArray:
		return whole, part
	case t.Rank > 0:
		return whole, c.to(part, t.Elem())
	case t.Is(Text), t.Is(Chest):
		return whole, c.to(part, aText)
	}
	return c.refuse(whole.At, diag.Mismatch, "found %s, want text, an array or a chest", c.describe(whole)), part
}

func (c *checker) closure(e *syntax.Fn, name string) *Expr {
	f := &Func{Name: name, File: c.unit.file, At: e.Span}
	c.inner(func() {
		// A break cannot leave an fn, even inside a loop.
		c.scope.fn, c.scope.loop = f, false
		f.Body = c.stmts(e.Body.Stmts)
	})
	return &Expr{Op: Closure, Type: Body.Type(), At: e.Span, Func: f}
}

func (c *checker) method(e *syntax.Call, receiver *Expr, name *syntax.Ident) *Expr {
	receiver = c.settle(receiver)
	if refused(receiver) {
		return c.abandon(e)
	}
	b := c.findMethod(receiver, name)
	if b == nil || !c.counts(e, b.name, len(b.Params), len(b.Params)) {
		return c.abandon(e)
	}
	var results []Type
	for _, r := range b.Results {
		results = append(results, onReceiver(r, receiver.Type))
	}
	x := newCall(b.op, e.Span, results, receiver)
	x.Text = b.name
	for i, arg := range e.Args {
		x.Args = append(x.Args, c.argument(arg, onReceiver(b.Params[i], receiver.Type), b.name))
	}
	return c.boxArgs(x)
}

func (c *checker) findMethod(receiver *Expr, name *syntax.Ident) *builtin {
	t := receiver.Type
	methods := methodsOf(t)
	b := find(methods, name.Name)
	switch {
	case methods == nil:
		c.refuse(name.Span, diag.NoMember, "%s has no methods", c.describe(receiver))
	case b == nil:
		c.refuse(name.Span, diag.NoMember, "%s has no method `%s`: its methods are %s", c.describe(receiver), name.Name, strings.Join(namesOf(methods), ", "))
	case b.op == Sort && t.Rank > 0 && !Lt.WorksOn(t.Elem()):
		c.refuse(name.Span, diag.BadOperator, "`%s` cannot be sorted, as `%s` has no order", t, t.Elem())
	default:
		return b
	}
	return nil
}

// onReceiver fills the receiver's element type into a type of its method.
func onReceiver(t, receiver Type) Type {
	switch {
	case t.Kind != element:
		return t
	case t.Rank > 0 || receiver.Is(Dynamic):
		return receiver
	}
	return receiver.Elem()
}

// conversion checks T(x).
func (c *checker) conversion(e *syntax.Call, t Type) *Expr {
	if !c.counts(e, t.String(), 1, 1) {
		return c.abandon(e)
	}
	x := c.value(e.Args[0])
	if t.Is(Text) {
		return newCall(Render, e.Span, []Type{t}, c.box(c.settle(x)))
	}
	if x.Type.Is(UntypedFloat) && t.isInteger() { // i64(2.5) cuts the fraction off, where i64 n = 2.5 is refused
		x = c.settle(x)
	} else if x.Type.isLoose() && !x.Type.Is(Dynamic) {
		x = c.to(x, t)
	}
	switch from := x.Type; {
	case refused(x):
		return x
	case from == t:
		// Nothing is converted, but a message should point at the whole T(x).
		same := *x
		same.At = e.Span
		return &same
	// chest(c.inner) converts nothing: it only says what type the field has.
	case from.Is(Dynamic) && !t.IsScalar():
		return &Expr{Op: Read, Type: t, At: e.Span, Args: []*Expr{x}}
	case from.Is(Dynamic), from.Is(Text) && t.IsScalar(), Converts(from, t):
		return &Expr{Op: Convert, Type: t, At: e.Span, Args: []*Expr{x}}
	}
	return c.refuse(e.Span, diag.BadConversion, "`%s` cannot be converted to `%s`", x.Type, t)
}

// Converts reports whether T(x) takes one scalar type to another.
func Converts(from, to Type) bool {
	return from == to || from.isNumber() && to.isNumber() ||
		from.isInteger() && to.Is(Duration) || from.Is(Duration) && to.isInteger()
}
