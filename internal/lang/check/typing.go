package check

import (
	"go/constant"
	"math"
	"strconv"

	"github.com/trigate/trigate/internal/lang/diag"
)

// to returns x as a value of t, the type that its place asks for.
func (c *checker) to(x *Expr, t Type) *Expr {
	switch {
	case refused(x), x.Type == t:
		return x
	case t.Kind == Invalid: // the place itself was refused
		return &Expr{At: x.At}
	case t.Is(Dynamic):
		return c.box(x)
	case x.exact != nil:
		return c.literalTo(x, t)
	case t.Is(Body): // only an fn will do, and that has the type already
		return c.mismatch(x, t)
	case t.Is(Handle) && isNone(x):
		return noneAs(t, x.At)
	// c.wait * n took n's type for want of another, but its place now asks for a duration.
	case t.Is(Duration) && scalesField(x):
		return c.scaledField(x)
	case x.Type.Is(Dynamic):
		// A field's type is known only at run time, so that is when it is checked.
		return &Expr{Op: Read, Type: t, At: x.At, Args: []*Expr{x}}
	case x.Type.Is(open) && x.Op == Arith:
		return c.to(c.arithTo(x, t), t) // again, since the result may still be of another type
	case x.Type.Is(open) && t.Rank > 0:
		return c.arrayTo(x, t, t.Elem())
	}
	return c.mismatch(x, t)
}

func (c *checker) mismatch(x *Expr, want Type) *Expr {
	return c.refuse(x.At, diag.Mismatch, "found %s, want `%s`", c.describe(x), want)
}

func (c *checker) describe(x *Expr) string {
	switch {
	case x.exact != nil:
		return "the number " + inFull(x.exact)
	case x.Op == MakeArray && x.Type.Is(open):
		return "an array"
	case x.Type.Is(open):
		return "arithmetic"
	case x.Type.Is(Dynamic):
		return "a field"
	}
	return "`" + x.Type.String() + "`"
}

func (c *checker) arrayTo(x *Expr, t, elem Type) *Expr {
	typed := &Expr{Op: MakeArray, Type: t, At: x.At, Args: make([]*Expr, len(x.Args))}
	for i, arg := range x.Args {
		typed.Args[i] = c.to(arg, elem)
	}
	return typed
}

// literalTo gives a number its type.
func (c *checker) literalTo(x *Expr, t Type) *Expr {
	bits, code := uint64(0), diag.OutOfRange
	var fits bool
	switch {
	case t.Is(Duration):
		// No bare number fits, but this mistake is common enough to have its own advice.
		code = diag.Unsuffixed
	case t.Is(F64):
		f, _ := constant.Float64Val(x.exact)
		bits, fits = math.Float64bits(f), !math.IsInf(f, 0)
	case t.isInteger():
		bits, fits = wholeBits(constant.ToInt(x.exact), t.Kind)
	default:
		return c.mismatch(x, t)
	}
	if !fits {
		return c.refuse(x.At, code, "invalid literal at its destination's type `%s`: %s", t, inFull(x.exact))
	}
	return &Expr{Op: Const, Type: t, At: x.At, Bits: bits}
}

// inFull shows a number, of which go/constant would round a fraction to six digits.
func inFull(v constant.Value) string {
	if v.Kind() == constant.Int {
		return v.ExactString()
	}
	f, _ := constant.Float64Val(v)
	return FractionText(f)
}

// FractionText gives the fewest digits that tell f from every other f64.
func FractionText(f float64) string {
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	return strconv.FormatFloat(f, format, -1, 64)
}

func wholeBits(v constant.Value, k Kind) (bits uint64, fits bool) {
	if v.Kind() != constant.Int {
		return 0, false
	}
	spare := 64 - k.Width() // a number fits if shifting these bits out and back in leaves it as it was
	if k.IsUnsigned() {
		n, exact := constant.Uint64Val(v)
		return n, exact && constant.Sign(v) >= 0 && n<<spare>>spare == n
	}
	n, exact := constant.Int64Val(v)
	return uint64(n), exact && n<<spare>>spare == n
}

func tooLarge(v constant.Value) bool {
	if v.Kind() == constant.Int {
		return constant.BitLen(v) > maxConstantBits
	}
	f, _ := constant.Float64Val(v)
	return v.Kind() == constant.Unknown || math.IsInf(f, 0)
}

// box makes x Dynamic. A number stays untyped, for whatever reads it.
func (c *checker) box(x *Expr) *Expr {
	switch {
	case refused(x), x.Type.Is(Dynamic):
		return x
	case x.exact != nil:
		x = c.untyped(x)
	case x.Type.Is(open) && x.Op == MakeArray:
		// It gets its type when it is first read as one, so its elements stay untyped too.
		return c.arrayTo(x, Dynamic.Type(), Dynamic.Type())
	case x.Type.Is(open):
		x = c.settle(x)
	}
	if refused(x) {
		return x
	}
	return &Expr{Op: Box, Type: Dynamic.Type(), At: x.At, Args: []*Expr{x}}
}

// untyped cuts a number down to the 64 bits in which it is kept at run time.
func (c *checker) untyped(x *Expr) *Expr {
	// With the sign in the kind, every u64 and every i64 fits.
	holder, kind := U64, UntypedInt
	if x.Type.Is(UntypedFloat) {
		holder, kind = F64, UntypedFloat
	} else if constant.Sign(x.exact) < 0 {
		holder, kind = I64, UntypedNeg
	}
	x = c.literalTo(x, holder.Type())
	if !refused(x) {
		x.Type = kind.Type()
	}
	return x
}

// settle gives x the type that it has where no place asks for one.
func (c *checker) settle(x *Expr) *Expr {
	if refused(x) || !x.Type.isLoose() {
		return x
	}
	return c.to(x, c.defaultType(x))
}

func (c *checker) defaultType(x *Expr) Type {
	t := literalType(x)
	if t.Is(Dynamic) && x.Op == Arith {
		c.refuse(x.At, diag.UntypedField, "nothing here says what type the fields in this arithmetic have")
		return Type{}
	}
	return t
}

// literalType returns the type that the literals in a loose x suggest, or Dynamic.
func literalType(x *Expr) Type {
	switch {
	case x.Type.Is(UntypedInt):
		return anI64
	case x.Type.Is(UntypedFloat):
		return F64.Type()
	case !x.Type.Is(open):
		return x.Type
	case x.Op == MakeArray:
		return arrayType(x)
	}
	t := literalType(x.Args[0])
	// A shift's count says nothing about the type of its result.
	if x.Operator == Negate || x.Operator.shifts() {
		return t
	}
	// A field takes the type of the literal beside it, and one fraction makes all f64.
	if right := literalType(x.Args[1]); t.Is(Dynamic) || right.Is(F64) {
		return right
	}
	return t
}

func arrayType(x *Expr) Type {
	elem := anI64
	for i, arg := range x.Args {
		t := literalType(arg)
		// With a field in it, or elements of different depths, only the run can tell its
		// type.
		if t.Is(Dynamic) || i > 0 && t.Rank != elem.Rank {
			return Dynamic.Type()
		}
		if i == 0 || t.Kind == F64 {
			elem = t
		}
	}
	return elem.Array()
}

// integer checks a value that may be of any integer type.
func (c *checker) integer(x *Expr) *Expr {
	switch {
	case refused(x), x.Type.isInteger():
		return x
	case x.Type.Is(Dynamic):
		return &Expr{Op: ReadInteger, Type: anI64, At: x.At, Args: []*Expr{x}}
	case x.Type.isLoose():
		return c.to(x, anI64)
	}
	return c.refuse(x.At, diag.Mismatch, "found %s, want an integer", c.describe(x))
}

// asI64 converts an integer of any type.
func (c *checker) asI64(x *Expr) *Expr {
	x = c.integer(x)
	if refused(x) || x.Type.Is(I64) {
		return x
	}
	return &Expr{Op: Convert, Type: anI64, At: x.At, Args: []*Expr{x}}
}

// intoField boxes what is assigned to a field. Arithmetic on fields and literals
// alone is done in the type that the fields have at run time.
func (c *checker) intoField(x *Expr) *Expr {
	if !x.Type.Is(open) || x.Op != Arith {
		return c.box(x)
	}
	late := arith(x.Operator, Dynamic.Type(), x.At)
	for _, arg := range x.Args {
		late.Args = append(late.Args, c.intoField(arg))
	}
	return late
}
