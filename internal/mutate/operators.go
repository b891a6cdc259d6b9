package mutate

import (
	"slices"
	"strings"
)

// The operators, as reports name them.
const (
	flipComparison = "flip-comparison"
	swapLogic      = "swap-logic"
	swapArithmetic = "swap-arithmetic"
	dropGuard      = "drop-guard"
	dropStep       = "drop-step"
	returnZero     = "return-zero"
)

// skipComment exempts its line, for a mutant that no test could tell apart.
const skipComment = "mutate:skip"

// A breeder collects the mutants of one file. What Go and .tri have in common is
// here; each has its own walk of the syntax tree.
type breeder struct {
	*original
	mutants   []Mutant
	functions []string
}

// A site is where in the file a walk is.
type site struct {
	function string
	anchor   int
	zeros    []string // the zero value of each result of the innermost function
}

// An operand is as much of an expression as decides which mutants are worth making.
type operand struct {
	start  int
	number string // as written, if it is a number
	text   bool   // it is plainly text
}

func (b *breeder) add(at site, operator string, start, end int, text string) *Mutant {
	m := b.mutant(start, end, text)
	m.Operator, m.Function, m.anchor = operator, at.function, at.anchor
	b.mutants = append(b.mutants, m)
	return &b.mutants[len(b.mutants)-1]
}

// binary makes the mutants of x op y, where op is at start and may assign.
func (b *breeder) binary(at site, x operand, op string, start int, y operand) {
	operator, others := replacements(op)
	arithmetic := strings.TrimSuffix(op, "=")
	if operator == swapArithmetic {
		additive, scaling := arithmetic == "+" || arithmetic == "-", arithmetic == "*" || arithmetic == "/"
		switch {
		case x.text, y.text, additive && y.number == "0", scaling && y.number == "1":
			return // it would not compile, or would change nothing
		case additive && y.number == "1":
			b.add(at, dropStep, y.start, y.start+1, "0")
		case op == "+" && x.number == "1":
			b.add(at, dropStep, x.start, x.start+1, "0")
		}
	}
	for _, other := range others {
		if next := other + b.source[start+len(op):][:1]; slices.Contains([]string{"<-", "--", "++", "/*", "&&"}, next) {
			other += " " // or it would join a sign that follows, as in a**p
		}
		b.add(at, operator, start, start+len(op), other)
	}
}

// replacements returns what op is changed to. An ordering is both negated and
// moved by one, since tests that catch the first often miss the second.
func replacements(op string) (operator string, others []string) {
	switch op {
	case "==":
		return flipComparison, []string{"!="}
	case "!=":
		return flipComparison, []string{"=="}
	case "<", ">=":
		return flipComparison, []string{swap(op, "<", ">="), swap(op, "<", "<=", ">=", ">")}
	case ">", "<=":
		return flipComparison, []string{swap(op, ">", "<="), swap(op, "<", "<=", ">=", ">")}
	case "&&", "||":
		return swapLogic, []string{swap(op, "&&", "||")}
	}
	plain := strings.TrimSuffix(op, "=")
	if other := swap(plain, "+", "-", "*", "/", "<<", ">>", "&", "|", "%", "/"); other != "" {
		return swapArithmetic, []string{other + op[len(plain):]}
	}
	return "", nil
}

// swap returns the partner of op in the first of pairs that has it, or "".
func swap(op string, pairs ...string) string {
	for i, each := range pairs {
		if each == op {
			return pairs[i^1]
		}
	}
	return ""
}

// exempt reports whether line n has the comment that exempts it.
func (b *breeder) exempt(n int) bool {
	start, end := b.line(n)
	leader := "#"
	if b.isGo() {
		leader = "//"
	}
	line := b.source[start:end]
	return strings.Contains(line, leader+" "+skipComment) || strings.Contains(line, leader+skipComment)
}
