package mutate

import (
	"slices"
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
)

// skipComment exempts its line, for a mutant that no test could tell apart.
const skipComment = "mutate:skip"

// A Collector collects the mutants of one file. What Go and .tri have in common is
// here; each has its own walk of the syntax tree.
type Collector struct {
	*Source
	Mutants   []Mutant
	Functions []string
}

// A Site is where in the file a walk is.
type Site struct {
	Function string
	Anchor   int
	Zeros    []string // the zero value of each result of the innermost function
}

// An Operand is as much of an expression as decides which mutants are worth making.
type Operand struct {
	Start  int
	Number string // as written, if it is a number
	Text   bool   // it is plainly text
}

// Add makes the mutant in which text replaces the bytes from start to end.
func (b *Collector) Add(at Site, operator string, start, end int, text string) *Mutant {
	m := b.mutant(start, end, text)
	m.Operator, m.Function, m.Anchor = operator, at.Function, at.Anchor
	b.Mutants = append(b.Mutants, m)
	return &b.Mutants[len(b.Mutants)-1]
}

// Binary makes the mutants of x op y, where op is at start and may assign.
func (b *Collector) Binary(at Site, x Operand, op string, start int, y Operand) {
	operator, others := replacements(op)
	arithmetic := strings.TrimSuffix(op, "=")
	if operator == SwapArithmetic {
		additive, scaling := arithmetic == "+" || arithmetic == "-", arithmetic == "*" || arithmetic == "/"
		switch {
		case x.Text, y.Text, additive && y.Number == "0", scaling && y.Number == "1":
			return // it would not compile, or would change nothing
		case additive && y.Number == "1":
			b.Add(at, DropStep, y.Start, y.Start+1, "0")
		case op == "+" && x.Number == "1":
			b.Add(at, DropStep, x.Start, x.Start+1, "0")
		}
	}
	for _, other := range others {
		if next := other + b.Text[start+len(op):][:1]; slices.Contains([]string{"<-", "--", "++", "/*", "&&"}, next) {
			other += " " // or it would join a sign that follows, as in a**p
		}
		b.Add(at, operator, start, start+len(op), other)
	}
}

// replacements returns what op is changed to. An ordering is both negated and
// moved by one, since tests that catch the first often miss the second.
func replacements(op string) (operator string, others []string) {
	switch op {
	case "==":
		return FlipComparison, []string{"!="}
	case "!=":
		return FlipComparison, []string{"=="}
	case "<", ">=":
		return FlipComparison, []string{Swap(op, "<", ">="), Swap(op, "<", "<=", ">=", ">")}
	case ">", "<=":
		return FlipComparison, []string{Swap(op, ">", "<="), Swap(op, "<", "<=", ">=", ">")}
	case "&&", "||":
		return SwapLogic, []string{Swap(op, "&&", "||")}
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

// exempt reports whether line n has the comment that exempts it.
func (b *Collector) exempt(n int, leader string) bool {
	start, end := b.line(n)
	line := b.Text[start:end]
	return strings.Contains(line, leader+" "+skipComment) || strings.Contains(line, leader+skipComment)
}
