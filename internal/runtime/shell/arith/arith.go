// Package arith evaluates bash's arithmetic. Like bash it reads text, after the shell's expansions.
package arith

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Variables are what the names of an expression stand for. A name may have an index, as in a[i].
type Variables interface {
	Get(name string) string
	Set(name, value string)
}

var token = regexp.MustCompile(`[A-Za-z_]\w*(\[[^\[\]]+\])?|\d[\w#]*|` +
	`<<=|>>=|\*\*|<<|>>|&&|\|\||\+\+|--|[-+*/%&|^<>=!]=|[^ \t\n]`)

// levels are the binary operators, those that bind least first.
var levels = [][]string{
	{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
	{"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}, {"**"},
}

var assignments = []string{"=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="}

// maxDepth bounds variables whose values name each other.
const maxDepth = 32

type parser struct {
	vars   Variables
	tokens []string
	depth  int
	idle   bool // it reads an operand whose value is not needed, and which must have no effect
	err    error
}

// Check returns the error that an expression has whatever its variables are, or nil.
func Check(text string) error {
	_, err := eval(text, nil, 0)
	return err
}

// Eval returns the value of an expression.
func Eval(text string, vars Variables) (int64, error) { return eval(text, vars, 0) }

func eval(text string, vars Variables, depth int) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return n, nil
	}
	if depth > maxDepth {
		return 0, errors.New("the variables name each other")
	}
	p := &parser{vars: vars, tokens: token.FindAllString(text, -1), depth: depth}
	p.idle = vars == nil && slices.ContainsFunc(p.tokens, isName)
	if len(p.tokens) == 0 {
		return 0, nil
	}
	value := p.list()
	if len(p.tokens) > 0 {
		p.failf("found `%s`, want an operator", p.tokens[0])
	}
	return value, p.err
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.tokens = nil
}

// take returns the next token if it is one of those wanted, and else "".
func (p *parser) take(wanted ...string) string {
	if len(p.tokens) == 0 || !slices.Contains(wanted, p.tokens[0]) {
		return ""
	}
	return p.next()
}

func (p *parser) next() (first string) {
	if len(p.tokens) == 0 {
		p.failf("an operand is missing")
		return "0"
	}
	first, p.tokens = p.tokens[0], p.tokens[1:]
	return first
}

func (p *parser) need(wanted string) {
	if p.take(wanted) == "" {
		p.failf("a `%s` is missing", wanted)
	}
}

// list = assignment { "," assignment } .
func (p *parser) list() int64 {
	value := p.assignment()
	for p.take(",") != "" {
		value = p.assignment()
	}
	return value
}

// assignment = name operator assignment | choice .
func (p *parser) assignment() int64 {
	if len(p.tokens) < 2 || !isName(p.tokens[0]) || !slices.Contains(assignments, p.tokens[1]) {
		return p.choice()
	}
	name := p.next()
	op := strings.TrimSuffix(p.next(), "=")
	if op == "" {
		return p.set(name, p.assignment())
	}
	old := p.get(name)
	return p.set(name, p.apply(old, op, p.assignment()))
}

// choice = binary [ "?" list ":" choice ] .
func (p *parser) choice() int64 {
	condition := p.binary(0)
	if p.take("?") == "" {
		return condition
	}
	yes := p.onlyIf(condition != 0, p.list)
	p.need(":")
	no := p.onlyIf(condition == 0, p.choice)
	if condition != 0 {
		return yes
	}
	return no
}

func (p *parser) onlyIf(needed bool, operand func() int64) int64 {
	defer func(idle bool) { p.idle = idle }(p.idle)
	p.idle = p.idle || !needed
	return operand()
}

func (p *parser) binary(level int) int64 {
	if level == len(levels) {
		return p.unary()
	}
	x := p.binary(level + 1)
	for {
		op, right := p.take(levels[level]...), level+1
		if op == "" {
			return x
		}
		if op == "**" {
			right = level
		}
		decided := op == "&&" && x == 0 || op == "||" && x != 0
		x = p.apply(x, op, p.onlyIf(!decided, func() int64 { return p.binary(right) }))
	}
}

var steps = map[string]int64{"++": 1, "--": -1}

// unary = sign unary | step name | name [ step ] | number | "(" list ")" .
func (p *parser) unary() int64 {
	first := p.next()
	switch {
	case first == "+":
		return p.unary()
	case first == "-":
		return -p.unary()
	case first == "~":
		return ^p.unary()
	case first == "!":
		return truth(p.unary() == 0)
	case first == "(":
		defer p.need(")")
		return p.list()
	case steps[first] != 0 && len(p.tokens) > 0 && isName(p.tokens[0]):
		name := p.next()
		return p.set(name, p.get(name)+steps[first])
	case !isName(first):
		return p.number(first)
	}
	value := p.get(first)
	if step := p.take("++", "--"); step != "" {
		p.set(first, value+steps[step])
	}
	return value
}

func isName(text string) bool {
	return text[0] == '_' || 'a' <= text[0] && text[0] <= 'z' || 'A' <= text[0] && text[0] <= 'Z'
}

func (p *parser) number(text string) int64 {
	digits, base := text, 10
	before, after, hasBase := strings.Cut(text, "#")
	switch {
	case hasBase:
		digits = after
		base, _ = strconv.Atoi(before) // 0 is refused below
	case strings.HasPrefix(strings.ToLower(text), "0x"):
		digits, base = text[2:], 16
	case text[0] == '0':
		base = 8
	}
	n, err := strconv.ParseInt(digits, base, 64)
	if err != nil || base == 0 || hasBase && text[0] == '0' {
		p.failf("found `%s`, want a number", text)
	}
	return n
}

func (p *parser) get(name string) int64 {
	if p.idle || p.err != nil {
		return 0
	}
	value, err := eval(p.vars.Get(name), p.vars, p.depth+1)
	if err != nil {
		p.err, p.tokens = err, nil
	}
	return value
}

func (p *parser) set(name string, value int64) int64 {
	if !p.idle && p.err == nil {
		p.vars.Set(name, strconv.FormatInt(value, 10))
	}
	return value
}

func truth(is bool) int64 {
	if is {
		return 1
	}
	return 0
}

var operators = map[string]func(x, y int64) int64{
	"+":  func(x, y int64) int64 { return x + y },
	"-":  func(x, y int64) int64 { return x - y },
	"*":  func(x, y int64) int64 { return x * y },
	"/":  func(x, y int64) int64 { return x / y },
	"%":  func(x, y int64) int64 { return x % y },
	"&":  func(x, y int64) int64 { return x & y },
	"|":  func(x, y int64) int64 { return x | y },
	"^":  func(x, y int64) int64 { return x ^ y },
	"<<": func(x, y int64) int64 { return x << y },
	">>": func(x, y int64) int64 { return x >> y },
	"==": func(x, y int64) int64 { return truth(x == y) },
	"!=": func(x, y int64) int64 { return truth(x != y) },
	"<":  func(x, y int64) int64 { return truth(x < y) },
	">":  func(x, y int64) int64 { return truth(x > y) },
	"<=": func(x, y int64) int64 { return truth(x <= y) },
	">=": func(x, y int64) int64 { return truth(x >= y) },
	"&&": func(x, y int64) int64 { return truth(x != 0 && y != 0) },
	"||": func(x, y int64) int64 { return truth(x != 0 || y != 0) },
	"**": power,
}

func (p *parser) apply(x int64, op string, y int64) int64 {
	switch {
	case op == "**" && y < 0: // bash objects even where the value is not needed
		p.failf("the exponent is negative")
	case p.idle:
		return 0
	case (op == "/" || op == "%") && y == 0:
		p.failf("division by zero")
	case (op == "<<" || op == ">>") && (y < 0 || y > 63): // the result depends on the processor
		p.failf("a shift by %d", y)
	default:
		return operators[op](x, y)
	}
	return 0
}

func power(x, y int64) int64 {
	result := int64(1)
	for ; y > 0; x, y = x*x, y>>1 {
		if y&1 == 1 {
			result *= x
		}
	}
	return result
}
