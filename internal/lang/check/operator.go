package check

import (
	"go/constant"
	"go/token"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// maxConstantBits bounds what arithmetic on literals may build on its way.
const maxConstantBits = 512

func operatorOf(text string) Operator {
	op := Plus
	for op.String() != text {
		op++
	}
	return op
}

// WorksOn reports whether op takes two operands of type t.
func (op Operator) WorksOn(t Type) bool {
	switch op {
	case Eq, Ne:
		return true
	case Plus, Lt, Le, Gt, Ge:
		return t.isNumber() || t.Is(Duration) || t.Is(Text)
	case Minus, Negate:
		return t.isNumber() || t.Is(Duration)
	case Times, Quo:
		return t.isNumber()
	default:
		return t.isInteger()
	}
}

func (op Operator) shifts() bool { return op == Shl || op == Shr }

func (c *checker) unary(e *syntax.Unary) *Expr {
	x := c.value(e.X)
	if e.Op.Text == "!" {
		return &Expr{Op: Not, Type: aBool, At: e.Span, Args: []*Expr{c.to(x, aBool)}}
	}
	return c.negate(x, e.Span)
}

func (c *checker) negate(x *Expr, at syntax.Span) *Expr {
	switch {
	case refused(x):
		return x
	// A literal is negated exactly, so that the smallest i64 can be written.
	case x.exact != nil:
		return &Expr{Op: Const, Type: x.Type, At: at, exact: constant.UnaryOp(token.SUB, x.exact, 0)}
	case x.Op == Const && x.Type.Is(Duration):
		return &Expr{Op: Const, Type: x.Type, At: at, Bits: -x.Bits}
	case x.Type.isLoose() && x.Op != MakeArray:
		return arith(Negate, open.Type(), at, x)
	case !Negate.WorksOn(x.Type):
		return c.badOperator(Negate, x, at)
	}
	return arith(Negate, x.Type, at, x)
}

func arith(op Operator, t Type, at syntax.Span, args ...*Expr) *Expr {
	return &Expr{Op: Arith, Operator: op, Type: t, At: at, Args: args}
}

func (c *checker) badOperator(op Operator, x *Expr, at syntax.Span) *Expr {
	return c.refuse(at, diag.BadOperator, "`%s` does not work on %s", op, c.describe(x))
}

func (c *checker) binary(e *syntax.Binary) *Expr {
	x, y := c.value(e.X), c.value(e.Y)
	switch e.Op.Text {
	case "&&":
		return &Expr{Op: And, Type: aBool, At: e.Span, Args: []*Expr{c.to(x, aBool), c.to(y, aBool)}}
	case "||":
		return &Expr{Op: Or, Type: aBool, At: e.Span, Args: []*Expr{c.to(x, aBool), c.to(y, aBool)}}
	}
	op := operatorOf(e.Op.Text)
	// The comparisons are declared last.
	if op < Eq {
		return c.arith(op, x, y, e.Span)
	}
	x, y = c.comparands(op, x, y)
	if refused(x, y) {
		return &Expr{At: e.Span}
	}
	// Whether two fields have an order is found at run time.
	if !x.Type.Is(Dynamic) && !op.WorksOn(x.Type) {
		return c.badOperator(op, x, e.Span)
	}
	return &Expr{Op: Compare, Operator: op, Type: aBool, At: e.Span, Args: []*Expr{x, y}}
}

// comparands gives two operands one type. Where neither has a type to give,
// they are compared as whatever they are at run time.
func (c *checker) comparands(op Operator, x, y *Expr) (_, _ *Expr) {
	if refused(x, y) {
		return x, y
	}
	bothLoose := x.Type.isLoose() && y.Type.isLoose()
	if bothLoose && (x.Op == Arith || y.Op == Arith) { // arithmetic needs a type, which its literals suggest
		t := c.defaultType(arith(Plus, open.Type(), x.At, x, y))
		return c.to(x, t), c.to(y, t)
	}
	// A field may be none or something else, and a comparison must not fix the type of its array.
	asIs := func(field, other *Expr) bool {
		return field.Type.Is(Dynamic) && (op == Eq || op == Ne) && (other.Type.Rank > 0 || other.Type.Is(Error))
	}
	if bothLoose || asIs(x, y) || asIs(y, x) {
		return c.box(x), c.box(y)
	}
	return c.unify(x, y)
}

// unify gives both operands the type of the first that has one.
func (c *checker) unify(x, y *Expr) (_, _ *Expr) {
	takesOthersType := x.Type.isLoose() || y.Type.Is(Duration) && scalesField(x) || y.Type.Is(Handle) && isNone(x)
	if takesOthersType {
		return c.to(x, y.Type), y
	}
	return x, c.to(y, x.Type)
}

func (c *checker) arith(op Operator, x, y *Expr, at syntax.Span) *Expr {
	switch {
	case refused(x, y):
		return &Expr{At: at}
	case x.Op == MakeArray:
		return c.badOperator(op, x, at)
	case x.exact != nil && y.exact != nil:
		return c.fold(op, x, y, at)
	case x.Type.isLoose() && (y.Type.isLoose() || op.shifts()): // a shift's count gives no type, so the place must
		return arith(op, open.Type(), at, x, y)
	// Scaling a duration and shifting are the only operations on two different types.
	case x.Type.Is(Duration) && (op == Times || op == Quo):
		return arith(op, x.Type, at, x, c.asI64(y))
	case y.Type.Is(Duration) && op == Times:
		return arith(op, y.Type, at, c.asI64(x), y)
	case !x.Type.isLoose() && !op.WorksOn(x.Type):
		return c.badOperator(op, x, at)
	case op.shifts():
		return arith(op, x.Type, at, x, c.asI64(y))
	case y.Type.Is(Duration) && op == Quo:
		return c.refuse(at, diag.BadOperator, "nothing can be divided by a `duration`")
	case x.Type.isLoose() && !op.WorksOn(y.Type):
		return c.badOperator(op, y, at)
	}
	x, y = c.unify(x, y)
	if refused(x, y) {
		return &Expr{At: at}
	}
	if x.Type.Is(Text) {
		// Joining texts allocates, so it is a built-in and no arithmetic.
		return c.boxArgs(newCall(Concat, at, []Type{aText}, x, y))
	}
	return arith(op, x.Type, at, x, y)
}

// arithTo gives open arithmetic the type that its place asks for.
func (c *checker) arithTo(x *Expr, t Type) *Expr {
	op, left := x.Operator, x.Args[0]
	if op == Negate {
		return c.negate(c.to(left, t), x.At)
	}
	right := x.Args[1]
	if t.Is(Duration) && op == Times && left.exact != nil { // in 2 * c.wait, the duration is on the right
		return c.arith(op, left, c.to(right, t), x.At)
	}
	// Once the left operand has a type, the usual rules give the right one its own.
	return c.arith(op, c.to(left, t), right, x.At)
}

// scalesField reports whether x is a field times or by an integer. The field has
// been given that integer's type, but is a duration if the place of x asks for one.
func scalesField(x *Expr) bool {
	return x.Op == Arith && x.Type.isInteger() && (x.Operator == Times || x.Operator == Quo) &&
		(x.Args[0].Op == Read || x.Operator == Times && x.Args[1].Op == Read)
}

// scaledField checks such an x again, with its field read as a duration.
func (c *checker) scaledField(x *Expr) *Expr {
	field, by := x.Args[0], x.Args[1]
	if field.Op != Read {
		field, by = by, field
	}
	return c.arith(x.Operator, c.to(field.Args[0], Duration.Type()), by, x.At)
}

// fold does arithmetic on two literals, exactly.
func (c *checker) fold(op Operator, x, y *Expr, at syntax.Span) *Expr {
	t := x.Type
	if y.Type.Is(UntypedFloat) {
		t = y.Type
	}
	var result constant.Value
	switch tok := [...]token.Token{token.ADD, token.SUB, token.MUL, token.QUO, token.REM, token.SHL, token.SHR, token.AND, token.OR, token.XOR}[op]; {
	case t.Is(UntypedFloat) && !op.WorksOn(F64.Type()):
		return c.refuse(at, diag.BadOperator, "`%s` does not work on a fraction", op)
	case (op == Quo || op == Rem) && constant.Sign(y.exact) == 0:
		return c.refuse(at, diag.BadConstant, "division by zero")
	case op.shifts():
		// The count is checked first, as go/constant would build a number of any size.
		by, ok := constant.Uint64Val(y.exact)
		if !ok || constant.Sign(y.exact) < 0 || by > maxConstantBits {
			return c.refuse(y.At, diag.BadConstant, "a literal is shifted by 0 to %d bits, not by %s", maxConstantBits, y.exact)
		}
		result = constant.Shift(x.exact, tok, uint(by))
	case op == Quo && t.Is(UntypedInt):
		result = constant.BinaryOp(x.exact, token.QUO_ASSIGN, y.exact) // which is go/constant's whole division
	default:
		result = constant.BinaryOp(x.exact, tok, y.exact)
	}
	if tooLarge(result) {
		return c.refuse(at, diag.BadConstant, "the result is too large for any type")
	}
	return &Expr{Op: Const, Type: t, At: at, exact: result}
}
