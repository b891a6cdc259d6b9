package check

import (
	"slices"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

func (c *checker) stmts(list []syntax.Stmt) (out []Stmt) {
	for _, s := range list {
		out = c.stmt(out, s)
	}
	return out
}

func (c *checker) block(b *syntax.Block) (out []Stmt) {
	c.inner(func() { out = c.stmts(b.Stmts) })
	return out
}

// stmt appends what s does to out.
func (c *checker) stmt(out []Stmt, s syntax.Stmt) []Stmt {
	if b, ok := s.(*syntax.Block); ok {
		return append(out, &Block{Stmts: c.block(b)})
	}
	// For coverage, and for a fault that has no expression to take its place from.
	out = append(out, &Line{Line: int(s.Where().Pos.Line)})
	switch s := s.(type) {
	case *syntax.Assign:
		return append(out, c.assign(s)...)
	case *syntax.ExprStmt:
		return append(out, c.eval(s))
	case *syntax.If:
		return append(out, c.ifStmt(s))
	case *syntax.While:
		return append(out, &While{Cond: c.condition(s.Cond), Body: c.loopBody(s.Body, func() {})})
	case *syntax.Repeat:
		return append(out, c.repeat(s))
	case *syntax.Foreach:
		return append(out, c.foreach(s))
	case *syntax.Branch:
		if !c.scope.loop {
			c.refuse(s.Span, diag.Misplaced, "`%s` stands only inside a loop", s.Word)
		}
		return append(out, &Branch{Break: s.Word == "break"})
	case *syntax.Return:
		return append(out, c.returnStmt(s))
	case *syntax.Assert:
		return append(out, c.assert(s))
	case *syntax.Func:
		c.refuse(s.Name.Span, diag.Misplaced, "a function is declared only at the top level of its file")
	}
	return out
}

func (c *checker) condition(e syntax.Expr) *Expr { return c.to(c.value(e), aBool) }

// eval checks an expression that stands alone. A call that does nothing but give
// a value, such as s.trim(), is a mistake as much as x == 1 is.
func (c *checker) eval(s *syntax.ExprStmt) Stmt {
	var x *Expr
	if call, ok := s.X.(*syntax.Call); ok {
		x = c.call(call)
		if acts(x) {
			return c.discard(x)
		}
	} else {
		x = c.value(s.X)
	}
	// A value that is already refused needs no second refusal.
	if !refused(x) {
		c.refuse(s.Span, diag.Unused, "this value is not used")
	}
	return &Eval{X: x}
}

func acts(x *Expr) bool {
	return x.Op == Call || x.Op == Host || x.Op == Outside || x.Op == Add || x.Op == Remove || x.Op == Sort || x.Op == Must ||
		Print <= x.Op && x.Op <= Fail
}

func (c *checker) ifStmt(s *syntax.If) Stmt {
	out := &If{Cond: c.condition(s.Cond), Then: c.block(s.Then)}
	if s.Else != nil {
		out.Else = c.stmt(nil, s.Else)
	}
	return out
}

// loopBody checks b, with the variable that declare brings in.
func (c *checker) loopBody(b *syntax.Block, declare func()) (out []Stmt) {
	c.inner(func() {
		c.scope.loop = true
		declare()
		out = c.stmts(b.Stmts)
	})
	return out
}

func (c *checker) repeat(s *syntax.Repeat) Stmt {
	out := &Repeat{Count: c.integer(c.value(s.Count))}
	if s.From == nil {
		out.Body = c.loopBody(s.Body, func() {})
		return out
	}
	t := typeOf(s.Counter.Type)
	if !t.isInteger() {
		c.refuse(s.Counter.Type.Span, diag.Mismatch, "found `%s`, want an integer type for the counter", t)
	} else {
		out.From = c.to(c.value(s.From), t)
	}
	out.Body = c.loopBody(s.Body, func() { out.Counter = c.declare(s.Counter.Name, t) })
	return out
}

func (c *checker) foreach(s *syntax.Foreach) Stmt {
	out := &Foreach{In: c.value(s.In)}
	var elem Type
	if s.Var.Type != nil {
		elem = typeOf(s.Var.Type)
		out.In = c.to(out.In, elem.Array())
	} else {
		out.In = c.settle(out.In)
		elem = c.elementOf(out.In)
	}
	var first []Stmt
	body := c.loopBody(s.Body, func() {
		if s.Index.Name != nil {
			out.Index = &Var{Type: anI64}
			first = append(first, c.declareIndex(s.Index, out.Index))
		}
		out.Var = c.declare(s.Var.Name, elem)
	})
	out.Body = slices.Concat(first, body)
	return out
}

func (c *checker) elementOf(list *Expr) Type {
	if list.Type.Rank > 0 || list.Type.Is(Dynamic) {
		return onReceiver(element.Type(), list.Type)
	}
	if !refused(list) {
		c.refuse(list.At, diag.Mismatch, "found %s, want an array", c.describe(list))
	}
	return Type{}
}

// declareIndex gives the body its own copy of a foreach's index, in the type that it asks for.
func (c *checker) declareIndex(index syntax.Var, counter *Var) Stmt {
	value := load(counter, index.Name.Span)
	if index.Type != nil {
		t := typeOf(index.Type)
		if !t.isInteger() {
			c.refuse(index.Type.Span, diag.Mismatch, "found `%s`, want an integer type for the index", t)
		}
		value = &Expr{Op: Convert, Type: t, At: value.At, Args: []*Expr{value}}
	}
	return &Declare{Vars: []*Var{c.declare(index.Name, value.Type)}, Value: value}
}

func (c *checker) returnStmt(s *syntax.Return) Stmt {
	out, want := &Return{Pos: s.Pos}, c.scope.fn.Results
	if c.scope.fn == c.unit.top {
		c.refuse(s.Span, diag.Misplaced, "`return` stands only inside a function or an `fn`")
		return out
	}
	values, got := c.values(s.Values, len(want), s.Span)
	switch {
	case got == nil:
		for i, x := range values {
			out.Values = append(out.Values, c.to(x, want[i]))
		}
	// return f() passes the results on as they are, so their types must be the same.
	case slices.Equal(got, want):
		out.Values = values
	default:
		c.refuse(values[0].At, diag.Mismatch, "found `(%s)`, want `(%s)`", typeList(got), typeList(want))
	}
	return out
}

// values checks a list that must give n values. If it is one call with n results,
// their types are returned too. A list that is refused gives n refused values.
func (c *checker) values(list []syntax.Expr, n int, at syntax.Span) (values []*Expr, results []Type) {
	found := len(list)
	for _, e := range list {
		call, ok := e.(*syntax.Call)
		// Only a call that stands alone can give several values.
		if !ok || len(list) > 1 || n < 2 {
			values = append(values, c.value(e))
			continue
		}
		x := c.call(call)
		values = []*Expr{x}
		if len(x.Results) == n {
			return values, x.Results
		}
		if x.Type.Kind == Invalid {
			found = len(x.Results)
		}
	}
	if found == n {
		return values, nil
	}
	if !refused(values...) {
		c.refuse(at, diag.BadCount, "found %s, want %d", diag.Counted(found, "value"), n)
	}
	// The targets are still declared, so that their uses are not refused as unknown.
	return slices.Repeat([]*Expr{{At: at}}, n), nil
}

func (c *checker) assert(s *syntax.Assert) Stmt {
	out := &Assert{Pos: s.Pos, Invariant: s.Word == "invariant", Cond: c.condition(s.Cond), Source: s.Cond.Where()}
	if out.Invariant && !c.scope.top {
		c.refuse(s.Span, diag.Misplaced, "`invariant` stands only at the top level of its file: here, use `assert`")
	}
	if s.Name != nil {
		out.Name = c.to(c.value(s.Name), aText)
	}
	out.watch(out.Cond)
	return out
}

// watch marks each compared operand of a condition that is not a literal.
func (a *Assert) watch(x *Expr) {
	for i, arg := range x.Args {
		switch {
		case x.Op == And, x.Op == Or, x.Op == Not:
			a.watch(arg)
		case x.Op == Compare && !isLiteral(arg):
			x.Args[i] = &Expr{Op: Watch, Type: arg.Type, At: arg.At, Args: []*Expr{arg}}
			a.Watches = append(a.Watches, x.Args[i])
		}
	}
}

func isLiteral(x *Expr) bool {
	switch x.Op {
	case Const, TextConst, Box, MakeArray, MakeChest:
		return !slices.ContainsFunc(x.Args, func(arg *Expr) bool { return !isLiteral(arg) })
	default:
		return false
	}
}

// ends reports whether no way through list comes out at its end.
func ends(list []Stmt) bool {
	return slices.ContainsFunc(list, func(s Stmt) bool {
		switch s := s.(type) {
		case *Return:
			return true
		case *Block:
			return ends(s.Stmts)
		case *If:
			return ends(s.Then) && ends(s.Else)
		case *While: // while (true), with no way out but a return
			return s.Cond.Op == Const && s.Cond.Bits == 1 && !breaks(s.Body)
		case *Assert: // assert (false)
			return s.Cond.Op == Const && s.Cond.Bits == 0
		case *Eval:
			return s.X.Op == Hold
		}
		return false
	})
}

// breaks reports whether list can leave the loop that it is the body of.
func breaks(list []Stmt) bool {
	return slices.ContainsFunc(list, func(s Stmt) bool {
		switch s := s.(type) {
		case *Branch:
			return s.Break
		case *Block:
			return breaks(s.Stmts)
		case *If:
			return breaks(s.Then) || breaks(s.Else)
		}
		return false
	})
}
