package syntax

import (
	"fmt"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
)

// maxHeight bounds the tree, which a chain such as a + b + c makes taller
// without a bracket. All that walks a tree may therefore recurse.
const maxHeight = 10_000

// Parse reads src, of which it skips the header.
func Parse(src *diag.Source) *File {
	p := &parser{file: &File{Source: src}}
	if len(src.Text) > literal.MaxSource {
		p.refuse(Span{Pos: literal.Pos{Line: 1, Col: 1}}, diag.Limit, "the file is larger than the limit of %d MiB", literal.MaxSource>>20)
		return p.file
	}
	p.scanner = *literal.NewScanner(src.Text)
	p.scanner.SkipHeader()
	p.next()
	for _, s := range p.statements() {
		// A statement that is too tall is left out, so that no later pass recurses through
		// it.
		if p.fitsHeight(s, 0) {
			p.file.Stmts = append(p.file.Stmts, s)
		}
	}
	return p.file
}

// A cursor is a parser's place. A copy of it is a place to come back to.
type cursor struct {
	scanner   literal.Scanner
	tok       literal.Token
	end       int  // of the token before tok
	lineStart bool // a skipped line end stands before tok
	bracketed bool // the innermost open bracket is not a block's, so line ends are skipped
	brackets  int  // open in expressions
	blocks    int
}

// Each parse method starts on the first token of its rule and stops behind the last.
type parser struct {
	cursor
	file    *File
	stopped bool // nothing more is read
}

// abandoned is the panic by which a refusal leaves its statement.
type abandoned struct{}

func (p *parser) next() {
	p.end, p.lineStart = p.tok.Offset+len(p.tok.Text), false
	p.tok = p.scanner.Next()
	if p.bracketed {
		p.skipNewlines()
	}
}

func (p *parser) skipNewlines() {
	for p.tok.Kind == literal.Newline {
		p.tok, p.lineStart = p.scanner.Next(), true
	}
}

// peek returns the token after the current one.
func (p *parser) peek() *literal.Token {
	ahead := parser{cursor: p.cursor}
	ahead.next()
	return &ahead.tok
}

// here is the span of the current token.
func (p *parser) here() Span { return Span{p.tok.Pos, p.tok.Offset, p.tok.Offset + len(p.tok.Text)} }

// since is the span from start to the last token read.
func (p *parser) since(start Span) Span { return Span{start.Pos, start.Start, p.end} }

// accept reads the given word or punctuation, if that is what comes.
func (p *parser) accept(text string) bool {
	if p.tok.Text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("`" + text + "`")
	}
}

// operator reads the current token, after which a line end ends no statement.
func (p *parser) operator() Operator {
	op := Operator{p.here(), p.tok.Text}
	p.next()
	p.skipNewlines()
	return op
}

// enclosed reads open, what inside reads, and closer.
func (p *parser) enclosed(open, closer string, inside func()) {
	opener, outer := p.here(), p.bracketed
	p.deeper(&p.brackets)
	p.bracketed = true
	p.expect(open)
	inside()
	p.brackets--
	p.bracketed = outer // before the closer is read, as a line end after it may end the statement
	p.close(opener, closer)
}

func (p *parser) close(opener Span, closer string) {
	if p.tok.Kind == literal.EOF {
		p.refuse(opener, diag.BadSyntax, "this bracket is never closed: add its `%s`", closer)
		p.stop() // each bracket around this one would be refused too
	}
	p.expect(closer)
}

// list = open [ item { "," item } [ "," ] ] closer . In a chest, a line end also separates items.
func (p *parser) list(open, closer string, item func()) {
	p.enclosed(open, closer, func() {
		for !p.tok.Is(closer) && p.tok.Kind != literal.EOF {
			item()
			separated := p.accept(",") || p.lineStart && open == "{"
			if !separated && !p.tok.Is(closer) && p.tok.Kind != literal.EOF {
				p.unexpected("`,` or `" + closer + "`")
			}
		}
	})
}

func (p *parser) deeper(depth *int) {
	*depth++
	if *depth > literal.MaxDepth {
		p.refuse(p.here(), diag.Limit, "nested deeper than the limit of %d", literal.MaxDepth)
		p.stop()
	}
}

func (p *parser) fitsHeight(n Node, height int) bool {
	if height > maxHeight {
		p.refuse(Span{Pos: n.Where().Pos}, diag.Limit, "a chain of operators, calls or `else if` is longer than the limit of %d", maxHeight)
		return false
	}
	// An ExprStmt only wraps its expression, so it does not count.
	if _, plain := n.(*ExprStmt); !plain {
		height++
	}
	fits := true
	children(n, func(child Node) { fits = fits && p.fitsHeight(child, height) })
	return fits
}

func (p *parser) refuse(at Span, code diag.Code, format string, args ...any) {
	if p.stopped {
		return
	}
	p.file.Refusals = append(p.file.Refusals, diag.Refusal{
		Source: p.file.Source, Pos: at.Pos, Size: at.End - at.Start, Code: code, Msg: fmt.Sprintf(format, args...),
	})
	// One more than is shown, so that the report can say that there are more.
	p.stopped = len(p.file.Refusals) > diag.MaxRefusals
}

func (p *parser) stop() {
	p.stopped = true
	panic(abandoned{})
}

// unexpected refuses the current token and abandons the statement.
func (p *parser) unexpected(want string) {
	switch p.tok.Kind {
	case literal.Illegal:
		p.refuse(p.here(), diag.BadToken, "%s", p.tok.Value)
	case literal.HeaderOpen:
		p.refuse(p.here(), diag.LateHeader, "`#{` opens a header, and none can stand here")
	default:
		p.refuse(p.here(), diag.BadSyntax, "found %s, want %s", p.tok.Describe(), want)
	}
	panic(abandoned{})
}

// statements = { statement ( newline | ";" ) } .
func (p *parser) statements() (list []Stmt) {
	for !p.stopped && p.tok.Kind != literal.EOF && (p.blocks == 0 || !p.tok.Is("}")) {
		if p.tok.Kind == literal.Newline || p.tok.Is(";") {
			p.next()
		} else if s := p.recovering(); s != nil {
			list = append(list, s)
		}
	}
	return list
}

// recovering reads a statement, or skips one that is refused and returns nil.
func (p *parser) recovering() Stmt {
	start := p.cursor
	defer func() {
		// A refusal leaves by a panic, so that no rule has to check for one after each
		// token.
		switch r := recover(); r {
		case nil:
		case abandoned{}:
			// Back to the statement's start, from where its brackets can be counted.
			refused := p.tok.Offset
			p.cursor = start
			p.skipStatement(refused)
		default:
			panic(r)
		}
	}()
	s := p.statement()
	if !p.atStatementEnd() {
		p.unexpected("the end of the statement")
	}
	return s
}

func (p *parser) atStatementEnd() bool {
	return p.tok.Kind == literal.Newline || p.tok.Kind == literal.EOF || p.tok.Is(";") || p.tok.Is("}")
}

// skipStatement goes from a statement's start to its end, past the given offset.
func (p *parser) skipStatement(past int) {
	for braces, others := 0, 0; !p.stopped && p.tok.Kind != literal.EOF; p.next() {
		switch {
		case p.tok.Is("{"), p.tok.Kind == literal.HeaderOpen:
			braces++
		case p.tok.Is("}") && braces == 0 && p.blocks > 0: // it closes the enclosing block
			return
		case p.tok.Is("}"):
			braces = max(0, braces-1)
		case p.tok.Is("("), p.tok.Is("["):
			others++
		case p.tok.Is(")"), p.tok.Is("]"):
			others--
		// A line end inside brackets, or before the refused token, is not the statement's.
		case p.atStatementEnd() && braces == 0 && others <= 0 && p.tok.Offset >= past:
			return
		}
	}
}
