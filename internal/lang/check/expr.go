package check

import (
	"go/constant"
	"go/token"
	"math"
	"slices"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// value checks an expression that must be one value. Its type may still be loose.
func (c *checker) value(e syntax.Expr) *Expr {
	switch e := e.(type) {
	case *syntax.Literal:
		return literalOf(e)
	case *syntax.Paren:
		return c.value(e.X)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.Binary:
		return c.binary(e)
	case *syntax.Index:
		return c.index(e)
	case *syntax.Array:
		return c.array(e)
	case *syntax.Chest:
		return c.chest(e)
	case *syntax.Call:
		return c.single(c.call(e))
	// Those calls check their fn themselves, so here it stands somewhere else.
	case *syntax.Fn:
		return c.refuse(e.Span, diag.Misplaced, "`fn` stands only as the argument of test, before_each, after_each or assert_fault")
	default:
		first, rest := c.start(e)
		return c.fields(c.valueOf(first, e), rest)
	}
}

// single refuses a call that has no result, or several.
func (c *checker) single(x *Expr) *Expr {
	// A call has a type only if it has exactly one result.
	if refused(x) || x.Type.Kind != Invalid {
		return x
	}
	return c.refuse(x.At, diag.BadCount, "this call gives %s, want 1", diag.Counted(len(x.Results), "value"))
}

// start returns what a chain of selections starts with, and the names that are left.
func (c *checker) start(e syntax.Expr) (referent, path) {
	root, p := pathOf(e)
	if root != nil {
		x := *c.value(root)
		x.At = root.Where() // with any brackets round it
		return referent{value: &x}, p
	}
	return c.resolve(p)
}

func (c *checker) valueOf(r referent, e syntax.Expr) *Expr {
	if r.value == nil {
		return c.refuse(e.Where(), diag.WrongUse, "`%s` is a function: call it with `( )`", r.name)
	}
	return r.value
}

// fields selects each of names in turn.
func (c *checker) fields(x *Expr, names path) *Expr {
	for _, name := range names {
		switch {
		case refused(x):
			return x
		case !x.Type.Is(Chest) && !x.Type.Is(Dynamic):
			if slices.Contains(namesOf(methodsOf(x.Type)), name.Name) {
				return c.refuse(name.Span, diag.WrongUse, "`%s` is a method: call it with `( )`", name.Name)
			}
			return c.refuse(name.Span, diag.NoMember, "%s has no field `%s`", c.describe(x), name.Name)
		}
		x = c.get(x, textConst(name.Name, name.Span), through(x.At, name.Span))
	}
	return x
}

func (c *checker) get(from, key *Expr, at syntax.Span) *Expr {
	return c.boxArgs(&Expr{Op: Get, Type: Dynamic.Type(), At: at, Args: []*Expr{from, key}})
}

func (c *checker) index(e *syntax.Index) *Expr {
	x, key := c.settle(c.value(e.X)), c.value(e.Index)
	switch {
	case refused(x, key):
		return &Expr{At: e.Span}
	case x.Type.Rank > 0:
		return &Expr{Op: Index, Type: x.Type.Elem(), At: e.Span, Args: []*Expr{x, c.integer(key)}}
	case x.Type.Is(Chest):
		return c.get(x, c.to(key, aText), e.Span)
	case !x.Type.Is(Dynamic):
		return c.refuse(e.Span, diag.NoMember, "%s has no elements", c.describe(x))
	// A field may be a chest or an array, so it takes a name as well as an index.
	case key.Type.Is(Text), key.Type.Is(Dynamic):
		return c.get(x, key, e.Span)
	}
	return c.get(x, c.integer(key), e.Span)
}

func literalOf(e *syntax.Literal) *Expr {
	x := &Expr{Op: Const, At: e.Span}
	switch t := &e.Token; t.Kind {
	case literal.TextToken:
		return textConst(t.Value, e.Span)
	case literal.IntToken:
		x.Type, x.exact = UntypedInt.Type(), constant.MakeUint64(t.Bits)
	case literal.FloatToken:
		x.Type, x.exact = UntypedFloat.Type(), constant.MakeFloat64(math.Float64frombits(t.Bits))
		if t.Bits != 0 && len(t.Text) < maxConstantBits { // else it would be costly to be exact
			x.exact = constant.MakeFromLiteral(t.Text, token.FLOAT, 0)
		}
	case literal.DurationToken:
		x.Type, x.Bits = Duration.Type(), t.Bits
	default:
		x.Type = aBool
		switch t.Text {
		case "none":
			x.Type = anError
		case "true":
			x.Bits = 1
		}
	}
	return x
}

func textConst(text string, at syntax.Span) *Expr {
	return &Expr{Op: TextConst, Type: aText, At: at, Text: text}
}

// zero is the value of a variable that is declared without one.
func zero(t Type, at syntax.Span) *Expr {
	switch {
	case t.Rank > 0:
		return &Expr{Op: MakeArray, Type: t, At: at}
	case t.Kind == Chest:
		return &Expr{Op: MakeChest, Type: t, At: at}
	case t.Kind == Text:
		return textConst("", at)
	case t.Kind == Handle:
		return noneAs(t, at)
	}
	return &Expr{Op: Const, Type: t, At: at}
}

// noneAs returns none as a handle, which has the same form at run time.
func noneAs(t Type, at syntax.Span) *Expr {
	return &Expr{Op: Box, Type: t, At: at, Args: []*Expr{zero(anError, at)}}
}

func isNone(x *Expr) bool { return x.Op == Const && x.Type.Is(Error) }

// array takes its type from the first element that has one, else from its place.
func (c *checker) array(e *syntax.Array) *Expr {
	x := &Expr{Op: MakeArray, Type: open.Type(), At: e.Span}
	for _, elem := range e.Elems {
		x.Args = append(x.Args, c.value(elem))
	}
	if refused(x.Args...) {
		return &Expr{At: e.Span}
	}
	if slices.ContainsFunc(x.Args, func(elem *Expr) bool { return elem.Type.Is(Handle) }) {
		return c.to(x, Handle.Type().Array()) // also if none, which is otherwise an error, comes first
	}
	for _, elem := range x.Args {
		// The parser has limited the brackets, but a variable inside them adds its own.
		if elem.Type.Rank >= literal.MaxDepth {
			return c.refuse(e.Span, diag.Limit, "nested deeper than the limit of %d", literal.MaxDepth)
		}
		if !elem.Type.isLoose() {
			return c.to(x, elem.Type.Array())
		}
	}
	return x
}

func (c *checker) chest(e *syntax.Chest) *Expr {
	x := &Expr{Op: MakeChest, Type: Chest.Type(), At: e.Span}
	seen := make(map[string]syntax.Span, len(e.Fields))
	for _, f := range e.Fields {
		if first, ok := seen[f.Name.Name]; ok {
			c.redeclared(f.Name, first)
		}
		seen[f.Name.Name] = f.Name.Span
		value := c.value(f.Value)
		if f.Type != nil {
			value = c.to(value, typeOf(f.Type))
		}
		x.Args = append(x.Args, textConst(f.Name.Name, f.Name.Span), c.box(value))
	}
	return x
}
