package syntax

import "github.com/trigate/trigate/internal/lang/literal"

// IsReserved reports whether a word cannot name a variable or a function.
func IsReserved(word string) bool {
	switch word {
	case "assert", "break", "continue", "else", "false", "fn", "foreach", "if", "invariant",
		"none", "repeat", "return", "true", "void", "while":
		return true
	}
	return literal.IsType(word)
}

// precedence is Go's, and 0 for what is no binary operator.
func precedence(op string) int {
	switch op {
	case "*", "/", "%", "<<", ">>", "&":
		return 5
	case "+", "-", "|", "^":
		return 4
	case "==", "!=", "<", "<=", ">", ">=":
		return 3
	case "&&":
		return 2
	case "||":
		return 1
	}
	return 0
}

// expr = unary { operator unary } .
func (p *parser) expr() Expr { return p.binary(1) }

func (p *parser) binary(least int) Expr {
	x := p.unary()
	for precedence(p.tok.Text) >= least {
		op := p.operator()
		y := p.binary(precedence(op.Text) + 1) // one higher, so that a - b - c groups to the left
		x = &Binary{expr{p.since(x.Where())}, op, x, y}
	}
	return x
}

// unary = ( "!" | "-" ) unary | postfix .
func (p *parser) unary() Expr {
	if !p.tok.Is("!") && !p.tok.Is("-") {
		return p.postfix()
	}
	p.deeper(&p.brackets) // a chain of signs recurses as brackets do
	op := p.operator()
	x := p.unary()
	p.brackets--
	return &Unary{expr{p.since(op.Span)}, op, x}
}

// postfix = operand { "(" exprs ")" | "[" expr "]" | "." word } .
func (p *parser) postfix() Expr {
	x := p.operand()
	for start := x.Where(); ; {
		switch p.tok.Text {
		case "(":
			args := p.exprs("(", ")")
			x = &Call{expr{p.since(start)}, x, args}
		case "[":
			var index Expr
			p.enclosed("[", "]", func() { index = p.expr() })
			x = &Index{expr{p.since(start)}, x, index}
		case ".":
			p.operator()
			name := p.word("a name after `.`")
			x = &Select{expr{p.since(start)}, x, name}
		default:
			return x
		}
	}
}

func (p *parser) exprs(open, closer string) (list []Expr) {
	p.list(open, closer, func() { list = append(list, p.expr()) })
	return list
}

// operand = literal | name | typeName | "(" expr ")" | "[" exprs "]" | "{" fields "}" | "fn" "(" ")" block .
func (p *parser) operand() Expr {
	start := p.here()
	switch word := p.tok.Text; {
	case isLiteral(&p.tok):
		x := &Literal{expr{start}, p.tok}
		p.next()
		return x
	case word == "(":
		var x Expr
		p.enclosed("(", ")", func() { x = p.expr() })
		return &Paren{expr{p.since(start)}, x}
	case word == "[":
		elems := p.exprs("[", "]")
		return &Array{expr{p.since(start)}, elems}
	case word == "{":
		var fields []Field
		p.list("{", "}", func() { fields = append(fields, p.field()) })
		return &Chest{expr{p.since(start)}, fields}
	case p.accept("fn"):
		p.expect("(")
		p.expect(")")
		body := p.block()
		return &Fn{expr{p.since(start)}, body}
	case IsReserved(word) && !p.atConversion(): // u8 in u8(x) is read as a name, and the checker tells it apart
		p.unexpected("a value")
	}
	return p.word("a value")
}

func isLiteral(t *literal.Token) bool {
	switch t.Kind {
	case literal.IntToken, literal.FloatToken, literal.DurationToken, literal.TextToken:
		return true
	default:
		return t.Text == "true" || t.Text == "false" || t.Text == "none"
	}
}

func (p *parser) atConversion() bool { return literal.IsType(p.tok.Text) && p.peek().Is("(") }

// handleType names the type of opaque Go values. It is not reserved: it is a type
// only where a variable or a function of that name could not stand.
const handleType = "handle"

func (p *parser) atType() bool {
	if p.tok.Text != handleType {
		return literal.IsType(p.tok.Text) && !p.peek().Is("(")
	}
	ahead := parser{cursor: p.cursor}
	ahead.next()
	namesNext := ahead.tok.Kind == literal.Ident || ahead.tok.Kind == literal.TextToken
	return namesNext || ahead.tok.Is("[") && ahead.peek().Is("]")
}

// field = [ type ] ( word | text ) "=" expr .
func (p *parser) field() (f Field) {
	if p.atType() && !p.peek().Is("=") { // in { text = "x" }, the type's name is the field's
		f.Type = p.typ()
	}
	if p.tok.Kind == literal.TextToken {
		f.Name = &Ident{expr{p.here()}, p.tok.Value}
		p.next()
	} else {
		f.Name = p.word("a field's name")
	}
	p.expect("=")
	f.Value = p.expr()
	return f
}

// type = typeName { "[" "]" } .
func (p *parser) typ() *Type {
	if !literal.IsType(p.tok.Text) && p.tok.Text != handleType {
		p.unexpected("a type")
	}
	t := &Type{Span: p.here(), Name: p.tok.Text}
	p.next()
	for p.tok.Is("[") {
		p.deeper(&t.Rank)
		p.next()
		p.expect("]")
	}
	t.End = p.end
	return t
}

// word reads any name, reserved or not.
func (p *parser) word(want string) *Ident {
	if p.tok.Kind != literal.Ident {
		p.unexpected(want)
	}
	name := &Ident{expr{p.here()}, p.tok.Text}
	p.next()
	return name
}

// name reads a name that is being declared.
func (p *parser) name() *Ident {
	if IsReserved(p.tok.Text) {
		p.unexpected("a name that is no reserved word")
	}
	return p.word("a name")
}
