package lang_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

// Every operator on every integer type, against exact arithmetic, with the right
// operand as a variable and as a literal, since these compile differently.
func TestIntegersAgreeWithExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, typ := range []string{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"} {
		r := rangeOf(typ)
		var source strings.Builder
		for range 60 {
			x, y := r.pick(random), r.pick(random)
			for op := range strings.FieldsSeq("+ - * / % & | ^ << >> == != < <= > >=") {
				switch op {
				case "<<", ">>":
					y = big.NewInt(random.Int64N(70))
				case "==":
					y = []*big.Int{x, r.pick(random), r.pick(random)}[random.IntN(3)]
				}
				fmt.Fprintf(&source, "{ %s x = %s; %[1]s y = %[3]s; %s; %s }\n", typ, x, y, r.claim(op, x, y, "y"), r.claim(op, x, y, y.String()))
			}
		}
		if got := run(t, program(t, source.String())); got.exit != 0 || got.err != nil {
			t.Errorf("%s: %v\n%.2000s", typ, got.err, got.stderr)
		}
	}
}

type integerRange struct {
	width       uint
	least, most *big.Int
}

func rangeOf(typ string) integerRange {
	r := integerRange{least: new(big.Int)}
	_, _ = fmt.Sscan(typ[1:], &r.width)
	r.most = new(big.Int).Lsh(big.NewInt(1), r.width)
	if typ[0] == 'i' {
		r.least.Neg(r.most.Rsh(r.most, 1))
	}
	r.most.Sub(r.most, big.NewInt(1))
	return r
}

func (r integerRange) has(n *big.Int) bool { return n.Cmp(r.least) >= 0 && n.Cmp(r.most) <= 0 }

// pick favours the edges, zero, and numbers whose product is near an edge.
func (r integerRange) pick(random *rand.Rand) *big.Int {
	for {
		some := new(big.Int).SetUint64(random.Uint64() >> (64 - random.UintN(r.width+1)))
		around := []*big.Int{r.least, r.most, new(big.Int), some, new(big.Int).Neg(some)}[random.IntN(5)]
		if n := new(big.Int).Add(around, big.NewInt(random.Int64N(3)-1)); r.has(n) {
			return n
		}
	}
}

func (r integerRange) claim(op string, x, y *big.Int, right string) string {
	expr, label, n := "x "+op+" "+right, fmt.Sprint(x, op, y), new(big.Int)
	order := x.Cmp(y)
	if holds, compares := map[string]bool{"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[op]; compares {
		return fmt.Sprintf("assert_eq([%s, !(%[1]s)], [%v, %v], %q)", expr, holds, !holds, label)
	}
	switch {
	case (op == "/" || op == "%") && y.Sign() == 0:
		return fmt.Sprintf(`assert_fault(fn() { _ = %s }, "divide", %q)`, expr, label)
	case op == "<<":
		n.Lsh(x, uint(y.Uint64()))
	case op == ">>":
		n.Rsh(x, uint(y.Uint64()))
	default:
		map[string]func(x, y *big.Int) *big.Int{"+": n.Add, "-": n.Sub, "*": n.Mul, "/": n.Quo, "%": n.Rem, "&": n.And, "|": n.Or, "^": n.Xor}[op](x, y)
	}
	if !r.has(n) {
		return fmt.Sprintf(`assert_fault(fn() { _ = %s }, "overflow", %q)`, expr, label)
	}
	return fmt.Sprintf(`assert_eq(text(%s), "%s", %q)`, expr, n, label)
}
