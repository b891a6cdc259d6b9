package interp

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"time"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

func addSigned(x, y uint64) (sum uint64, ok bool) {
	sum = x + y
	return sum, int64((sum^x)&(sum^y)) >= 0 // it overflowed if its sign is that of neither operand
}

func subSigned(x, y uint64) (rest uint64, ok bool) {
	rest = x - y
	return rest, int64((x^y)&(rest^x)) >= 0 // it overflowed if the signs differ, and that of x was lost
}

// largest returns the largest value of an integer kind.
func largest(k check.Kind) uint64 {
	if k.IsUnsigned() {
		return math.MaxUint64 >> (64 - k.Width())
	}
	return math.MaxInt64 >> (64 - k.Width())
}

// fits reports whether n, which is below zero or not, is a value of an integer kind.
func fits(n uint64, negative bool, k check.Kind) bool {
	// For a negative number, ^n is its size less one, which allows for the smallest.
	if negative {
		return !k.IsUnsigned() && ^n <= largest(k)
	}
	return n <= largest(k)
}

// arith works on two scalars of kind k; the count of a shift is an i64.
func arith(op check.Operator, k check.Kind, x, y uint64) (uint64, error) {
	var n uint64
	var ok bool
	switch {
	case k == check.F64:
		return math.Float64bits(floatArith(op, math.Float64frombits(x), math.Float64frombits(y))), nil
	case (op == check.Quo || op == check.Rem) && y == 0:
		return 0, faultf(diag.Divide, "%s divides by zero", formula(op, k, x, y))
	case (op == check.Shl || op == check.Shr) && int64(y) < 0:
		return 0, faultf(diag.Overflow, "%s shifts by less than zero", formula(op, k, x, y))
	case k.IsUnsigned():
		n, ok = unsignedArith(op, x, y)
	default:
		n, ok = signedArith(op, int64(x), int64(y))
	}
	if !ok || !fits(n, !k.IsUnsigned() && int64(n) < 0, k) {
		return 0, faultf(diag.Overflow, "%s overflows %s", formula(op, k, x, y), k)
	}
	return n, nil
}

func formula(op check.Operator, k check.Kind, x, y uint64) string {
	left, right := k, k
	switch {
	case op == check.Negate:
		return "-(" + show(scalar(k, x)) + ")"
	case k == check.Duration && op == check.Times: // which may stand on either side
		return "a product of " + show(scalar(check.I64, x)) + " and " + show(scalar(check.I64, y)) + " in nanoseconds"
	case op == check.Shl, op == check.Shr, k == check.Duration && op == check.Quo:
		right = check.I64
	}
	return show(scalar(left, x)) + " " + op.String() + " " + show(scalar(right, y))
}

func floatArith(op check.Operator, x, y float64) float64 {
	switch op {
	case check.Plus:
		return x + y
	case check.Minus:
		return x - y
	case check.Times:
		return x * y
	case check.Quo:
		return x / y
	default:
		return -x
	}
}

func unsignedArith(op check.Operator, x, y uint64) (n uint64, ok bool) {
	switch op {
	case check.Plus:
		return x + y, x+y >= x
	case check.Minus:
		return x - y, x >= y
	case check.Times:
		high, low := bits.Mul64(x, y)
		return low, high == 0
	case check.Quo:
		return x / y, true
	case check.Rem:
		return x % y, true
	case check.Shl:
		return x << y, x<<y>>y == x
	case check.Shr:
		return x >> y, true
	case check.BitAnd:
		return x & y, true
	case check.BitOr:
		return x | y, true
	case check.BitXor:
		return x ^ y, true
	default: // a negation
		return 0, x == 0
	}
}

func signedArith(op check.Operator, x, y int64) (n uint64, ok bool) {
	switch op {
	case check.Plus:
		return addSigned(uint64(x), uint64(y))
	case check.Minus:
		return subSigned(uint64(x), uint64(y))
	case check.Negate:
		return subSigned(0, uint64(x))
	case check.Times:
		// The unsigned product's high word is corrected for each negative factor. The
		// product fits if that word only repeats the sign of the low one.
		high, low := bits.Mul64(uint64(x), uint64(y))
		signedHigh := int64(high) - x>>63&y - y>>63&x
		return low, signedHigh == int64(low)>>63
	case check.Quo:
		// The only quotient that overflows.
		return uint64(x / y), x != math.MinInt64 || y != -1
	case check.Rem:
		return uint64(x % y), true
	case check.Shl:
		return uint64(x << y), x<<y>>y == x
	case check.Shr:
		return uint64(x >> y), true
	default:
		return unsignedArith(op, uint64(x), uint64(y))
	}
}

func isWhole(k check.Kind) bool {
	return k.IsInteger() || k == check.UntypedInt || k == check.UntypedNeg
}

func isFraction(k check.Kind) bool { return k == check.F64 || k == check.UntypedFloat }
func isNumber(k check.Kind) bool   { return isWhole(k) || isFraction(k) }
func isUntyped(k check.Kind) bool  { return check.UntypedInt <= k && k <= check.UntypedFloat }

// negative reports whether a boxed whole number or duration is below zero.
func (v value) negative() bool {
	k := v.kind()
	return !k.IsUnsigned() && k != check.UntypedInt && int64(v.bits) < 0
}

// float returns a boxed number.
func (v value) float() float64 {
	switch {
	case isFraction(v.kind()):
		return math.Float64frombits(v.bits)
	case v.negative():
		return float64(int64(v.bits))
	}
	return float64(v.bits)
}

// compareNumbers orders two boxed numbers, or two durations, by their exact values.
// Nothing is ordered against NaN.
func compareNumbers(x, y value) (order int, ordered bool) {
	if !isFraction(x.kind()) && !isFraction(y.kind()) {
		if x.negative() != y.negative() {
			return cmp.Compare(truth(y.negative()).bits, truth(x.negative()).bits), true
		}
		// Two numbers of one sign are in the order of their bits.
		return cmp.Compare(x.bits, y.bits), true
	}
	a, b := x.float(), y.float()
	switch {
	case math.IsNaN(a) || math.IsNaN(b):
		return 0, false
	case a == b && isFraction(x.kind()) != isFraction(y.kind()): // the integer may have been rounded
		return x.exact().Cmp(y.exact()), true
	}
	return cmp.Compare(a, b), true
}

func (v value) exact() *big.Float {
	switch {
	case isFraction(v.kind()):
		return big.NewFloat(v.float())
	case v.negative():
		return new(big.Float).SetInt64(int64(v.bits))
	}
	return new(big.Float).SetUint64(v.bits)
}

// convert is T(x), for a scalar type.
func (m *machine) convert(v value, to check.Kind) (uint64, error) {
	if t, ok := v.ref.(*text); ok {
		return parse(t.s, to)
	}
	n, ok := v.bits, true
	switch from := v.kind(); {
	case from == to:
		return n, nil
	case to == check.F64 && isNumber(from):
		n = math.Float64bits(v.float())
	case to.IsInteger() && isFraction(from):
		n, ok = truncate(v.float(), to)
	case to.IsInteger() && (isWhole(from) || from == check.Duration), to == check.Duration && from.IsInteger():
		ok = fits(n, v.negative(), to)
	default:
		return 0, faultf(diag.WrongType, "%s cannot be converted to %s", describe(v), to)
	}
	if !ok {
		return 0, faultf(diag.Overflow, "%s does not fit in %s", show(v), to)
	}
	return n, nil
}

func truncate(f float64, to check.Kind) (n uint64, ok bool) {
	f = math.Trunc(f)
	if f < 0 {
		n = uint64(int64(f))
		return n, f >= math.MinInt64 && fits(n, true, to)
	}
	return uint64(f), f < 1<<64 && fits(uint64(f), false, to)
}

func parse(s string, to check.Kind) (n uint64, err error) {
	switch {
	case to == check.Bool && (s == "true" || s == "false"):
		n = truth(s == "true").bits
	case to == check.Bool:
		err = strconv.ErrSyntax
	case to == check.F64:
		var f float64
		f, err = strconv.ParseFloat(s, 64)
		n = math.Float64bits(f)
	case to == check.Duration:
		var d time.Duration
		d, err = time.ParseDuration(s)
		n = uint64(d)
	case to.IsUnsigned():
		n, err = strconv.ParseUint(s, 10, int(to.Width()))
	default:
		var i int64
		i, err = strconv.ParseInt(s, 10, int(to.Width()))
		n = uint64(i)
	}
	if err != nil {
		return 0, faultf(diag.WrongType, "the text %s is no %s", quote(s), to)
	}
	return n, nil
}
