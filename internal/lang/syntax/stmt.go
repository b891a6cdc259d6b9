package syntax

import (
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
)

// statement = function | block | if | while | repeat | foreach | "break" | "continue" | return | assert | simple .
func (p *parser) statement() Stmt {
	start := p.here()
	switch word := p.tok.Text; word {
	case "{":
		return p.block()
	case "if":
		return p.ifChain()
	case "while":
		cond, body := p.guarded()
		return &While{stmt{p.since(start)}, cond, body}
	case "repeat":
		return p.repeat()
	case "foreach":
		return p.foreach()
	case "break", "continue":
		p.next()
		return &Branch{stmt{start}, word}
	case "return":
		var values []Expr
		p.next()
		if !p.atStatementEnd() {
			values = p.values()
		}
		return &Return{stmt{p.since(start)}, values}
	case "assert", "invariant":
		return p.assert()
	}
	if p.atFunction() {
		return p.function()
	}
	return p.simple()
}

// block = "{" statements "}" .
func (p *parser) block() *Block {
	p.skipNewlines()
	start, outer := p.here(), p.bracketed
	p.deeper(&p.blocks)
	p.bracketed = false
	p.expect("{")
	stmts := p.statements()
	p.blocks--
	p.bracketed = outer
	p.close(start, "}")
	return &Block{stmt{p.since(start)}, stmts}
}

// headed = keyword "(" head ")" block .
func (p *parser) headed(head func()) *Block {
	p.next()
	p.enclosed("(", ")", head)
	return p.block()
}

// guarded = keyword "(" expr ")" block .
func (p *parser) guarded() (cond Expr, body *Block) {
	body = p.headed(func() { cond = p.expr() })
	return cond, body
}

// if = "if" "(" expr ")" block [ "else" ( if | block ) ] .
func (p *parser) ifChain() *If {
	// A loop, not recursion: a chain of else if has no bracket to limit its length.
	var chain []*If
	for {
		s := &If{stmt: stmt{p.here()}}
		if len(chain) > 0 {
			chain[len(chain)-1].Else = s
		}
		chain = append(chain, s)
		s.Cond, s.Then = p.guarded()
		// An else leads to the next if of the chain, or to the block that ends it.
		if !p.acceptElse() {
			break
		}
		if p.tok.Text != "if" {
			s.Else = p.block()
			break
		}
	}
	// Each if contains all those after it, so all end here.
	for _, s := range chain {
		s.End = p.end
	}
	return chain[0]
}

// acceptElse reads an else, also one that starts a line.
func (p *parser) acceptElse() bool {
	before := p.cursor
	p.skipNewlines()
	if p.accept("else") {
		return true
	}
	p.cursor = before
	return false
}

// repeat = "repeat" "(" expr [ "," type name "=" expr ] ")" block .
func (p *parser) repeat() *Repeat {
	s := &Repeat{stmt: stmt{p.here()}}
	s.Body = p.headed(func() {
		s.Count = p.expr()
		if p.accept(",") {
			s.Counter = Var{p.typ(), p.name()}
			p.expect("=")
			s.From = p.expr()
		}
	})
	s.End = p.end
	return s
}

// foreach = "foreach" "(" [ loopVar "," ] loopVar "in" expr ")" block .
func (p *parser) foreach() *Foreach {
	s := &Foreach{stmt: stmt{p.here()}}
	s.Body = p.headed(func() {
		s.Var = p.loopVar()
		if p.accept(",") {
			s.Index = s.Var
			s.Var = p.loopVar()
		}
		p.expect("in")
		s.In = p.expr()
	})
	s.End = p.end
	return s
}

// loopVar = [ type ] name .
func (p *parser) loopVar() (v Var) {
	namedHandle := p.tok.Text == handleType && p.peek().Text == "in"
	if p.atType() && !namedHandle {
		v.Type = p.typ()
	}
	v.Name = p.name()
	return v
}

// assert = ( "assert" | "invariant" ) "(" expr [ "," expr ] [ "," ] ")" .
func (p *parser) assert() *Assert {
	s := &Assert{stmt: stmt{p.here()}, Word: p.tok.Text}
	p.next()
	p.enclosed("(", ")", func() {
		s.Cond = p.expr()
		if p.accept(",") && !p.tok.Is(")") {
			s.Name = p.expr()
			p.accept(",")
		}
	})
	s.End = p.end
	return s
}

// atFunction looks ahead for a list of result types, or for a type, a name and a bracket.
func (p *parser) atFunction() bool {
	ahead := parser{cursor: p.cursor} // a copy, so that p stays where it is
	switch {
	case p.tok.Text == "void":
		return true
	case ahead.accept("("):
		ahead.skipNewlines()
		return ahead.atResultType()
	case !p.atType():
		return false
	}
	ahead.next()
	// The brackets of an array type come between it and the name.
	for ahead.tok.Is("[") || ahead.tok.Is("]") {
		ahead.next()
	}
	return ahead.tok.Kind == literal.Ident && ahead.peek().Is("(")
}

// atResultType looks at what follows a statement's opening bracket.
func (p *parser) atResultType() bool {
	if p.tok.Text != handleType || p.atType() {
		return p.atType()
	}
	// (handle, error) f and (handle) f are functions, but (handle).add(1) uses a variable.
	ahead := parser{cursor: p.cursor}
	ahead.next()
	ahead.skipNewlines()
	return ahead.tok.Is(",") || ahead.tok.Is(")") && ahead.peek().Kind == literal.Ident
}

// function = ( "void" | type | "(" types ")" ) name "(" [ type name { "," type name } ] ")" block .
func (p *parser) function() *Func {
	f := &Func{stmt: stmt{p.here()}}
	result := func() { f.Results = append(f.Results, p.typ()) }
	if p.tok.Is("(") {
		p.list("(", ")", result)
	} else if !p.accept("void") {
		result()
	}
	f.Name = p.name()
	p.list("(", ")", func() { f.Params = append(f.Params, Var{p.typ(), p.name()}) })
	f.Body = p.block()
	f.End = p.end
	return f
}

// simple = expr | type name | target { "," target } assignOp expr { "," expr } .
func (p *parser) simple() Stmt {
	s := &Assign{stmt: stmt{p.here()}}
	s.Targets = append(s.Targets, p.target())
	for p.tok.Is(",") {
		p.operator()
		s.Targets = append(s.Targets, p.target())
	}
	// Only what follows the targets shows whether this assigns, declares or is an
	// expression.
	first, single := s.Targets[0], len(s.Targets) == 1
	switch plain := single && first.Type == nil; {
	case p.tok.Is("="), plain && isUpdate(p.tok.Text):
		s.Op = p.operator()
		s.Values = p.values()
	case plain:
		return &ExprStmt{stmt{p.since(s.Span)}, first.X}
	// Only a single declaration may stand without a value.
	case !single || !p.atStatementEnd():
		p.unexpected("`=`")
	}
	s.End = p.end
	return s
}

func isUpdate(op string) bool {
	return op == "+=" || op == "-=" || op == "*=" || op == "/=" || op == "%="
}

// target = type name | expr .
func (p *parser) target() Target {
	if p.atType() {
		return Target{p.typ(), p.name()}
	}
	// Two names in a row, as in `int n`, are a declaration with another language's type.
	if p.tok.Kind == literal.Ident && !IsReserved(p.tok.Text) && p.peek().Kind == literal.Ident {
		p.refuse(p.here(), diag.BadSyntax, "`%s` is no type: the types are bool, i8 to i64, u8 to u64, f64, text, duration, chest and error", p.tok.Text)
		panic(abandoned{})
	}
	return Target{X: p.expr()}
}

func (p *parser) values() []Expr {
	values := []Expr{p.expr()}
	for p.tok.Is(",") {
		p.operator()
		values = append(values, p.expr())
	}
	return values
}
