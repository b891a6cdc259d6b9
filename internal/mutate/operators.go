package mutate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The operators, as reports name them.
const (
	FlipComparison = "flip-comparison"
	SwapLogic      = "swap-logic"
	SwapArithmetic = "swap-arithmetic"
	DropGuard      = "drop-guard"
	DropStep       = "drop-step"
	ReturnZero     = "return-zero"

	RemoveStatement = "remove-statement"
	ChangeLiteral   = "change-literal"
	DropNot         = "drop-not"
	SwapBranch      = "swap-branch"
	ReturnNilError  = "return-nil-error"
	ForceCondition  = "force-condition"
)

// The sets of operators.
var (
	BasicOperators = []string{FlipComparison, SwapLogic, SwapArithmetic, DropGuard, DropStep, ReturnZero}
	AllOperators   = slices.Concat(BasicOperators, []string{RemoveStatement, ChangeLiteral, DropNot, SwapBranch, ReturnNilError, ForceCondition})
)

// ParseOperators reads names that are separated by commas. The names all and basic
// stand for those sets.
func ParseOperators(list string) (operators []string, err error) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		switch {
		case name == "all":
			operators = append(operators, AllOperators...)
		case name == "basic":
			operators = append(operators, BasicOperators...)
		case slices.Contains(AllOperators, name):
			operators = append(operators, name)
		default:
			return nil, fmt.Errorf("found %q, want all, basic or some of %s", name, strings.Join(AllOperators, ", "))
		}
	}
	return operators, nil
}

// A Collector collects the mutants of one file. What Go and .tri have in common is
// here; each has its own walk of the syntax tree.
type Collector struct {
	*Source
	Mutants   []*Mutant
	Functions []string
}

// A Site is where in the file a walk is.
type Site struct {
	Function string
	Anchor   int
	Zeros    []string // the zero value of each result of the innermost function
	Table    int      // as in a Mutant
}

// An Operand is as much of an expression as decides which mutants are worth making.
type Operand struct {
	Start  int
	Number string // as written, if it is a number
	Text   bool   // it is plainly text
}

// Add makes the mutant in which text replaces the bytes from start to end.
func (c *Collector) Add(at Site, operator string, start, end int, text string) *Mutant {
	m := c.mutant(start, end, text)
	m.Operator, m.Function, m.Anchor, m.Table = operator, at.Function, at.Anchor, at.Table
	c.Mutants = append(c.Mutants, m)
	return m
}

// Binary makes the mutants of x op y, where op is at start and may assign.
func (c *Collector) Binary(at Site, x Operand, op string, start int, y Operand) {
	operator, others := replacements(op)
	arithmetic := strings.TrimSuffix(op, "=")
	if operator == SwapArithmetic {
		additive, scaling := arithmetic == "+" || arithmetic == "-", arithmetic == "*" || arithmetic == "/"
		switch {
		case x.Text, y.Text, additive && y.Number == "0", scaling && y.Number == "1":
			return // it would not compile, or would change nothing
		case additive && y.Number == "1":
			c.Add(at, DropStep, y.Start, y.Start+1, "0")
		case op == "+" && x.Number == "1":
			c.Add(at, DropStep, x.Start, x.Start+1, "0")
		}
	}
	for _, other := range others {
		if next := other + c.Text[start+len(op):][:1]; slices.Contains([]string{"<-", "--", "++", "/*", "&&"}, next) {
			other += " " // or it would join a sign that follows, as in a**p
		}
		c.Add(at, operator, start, start+len(op), other)
	}
}

// An ordering is both negated and moved by one, since tests that catch the first often miss the second.
var comparisons = map[string][]string{
	"==": {"!="}, "!=": {"=="},
	"<": {">=", "<="}, ">=": {"<", ">"},
	">": {"<=", ">="}, "<=": {">", "<"},
}

// replacements returns what op is changed to.
func replacements(op string) (operator string, others []string) {
	if others := comparisons[op]; others != nil {
		return FlipComparison, others
	}
	if other := Swap(op, "&&", "||"); other != "" {
		return SwapLogic, []string{other}
	}
	plain := strings.TrimSuffix(op, "=")
	if other := Swap(plain, "+", "-", "*", "/", "<<", ">>", "&", "|", "%", "/"); other != "" {
		return SwapArithmetic, []string{other + op[len(plain):]}
	}
	return "", nil
}

// Swap returns the partner of op in the first of pairs that has it, or "".
func Swap(op string, pairs ...string) string {
	for i, each := range pairs {
		if each == op {
			return pairs[i^1]
		}
	}
	return ""
}

// ChangedText returns the literal that replaces a text literal, in either language.
func ChangedText(isEmpty bool) string {
	if isEmpty {
		return `"x"`
	}
	return `""`
}

// ChangedInteger returns the number that replaces n, in the base of its literal.
// That is the next one, unless n may be the largest of its type.
func ChangedInteger(n uint64, literal string) string {
	mayBeLargest := n >= math.MaxInt8 && n&(n+1) == 0
	if mayBeLargest {
		n--
	} else {
		n++
	}
	base, prefix := 10, literal[:min(2, len(literal))]
	switch strings.ToLower(prefix) {
	case "0x":
		base = 16
	case "0o":
		base = 8
	case "0b":
		base = 2
	default:
		prefix = ""
	}
	return prefix + strconv.FormatUint(n, base)
}

// ChangedFloat returns a floating-point literal for another number than f.
func ChangedFloat(f float64) string {
	other := f + 1
	if f >= 1e6 { // one more could be lost in rounding
		other = f / 2
	}
	text := strconv.FormatFloat(other, 'g', 15, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
