package literal

import (
	"slices"
	"strings"
)

// SchemaVersion is the newest version of headers and plans that this release reads.
const SchemaVersion = 1

// Header reads the `#{ ... }` that leads the source, after any blank lines and
// comments, and leaves the scanner just behind it. Where there is none it
// returns nil and leaves the scanner where it was. An error is an *Error.
func (s *Scanner) Header() (*Value, error) {
	p := parser{scanner: *s}
	p.next()
	p.skipNewlines()
	if p.tok.Kind != HeaderOpen {
		return nil, nil //nolint:nilnil // no header is no fault
	}
	header := new(Value)
	if err := p.list(header, Chest, "}"); err != nil {
		return nil, err
	}
	*s = p.scanner
	return header, checkVersion(header)
}

func checkVersion(header *Value) error {
	f := header.Field("schemaVersion")
	if f == nil {
		return nil
	}
	if err := f.Check("u16"); err != nil {
		return err
	}
	switch version := f.Value.Bits; {
	case version > SchemaVersion:
		return f.Value.Pos.Errorf("schemaVersion %d is newer than this release reads (%d): upgrade trigate", version, SchemaVersion)
	case version == 0:
		return f.Value.Pos.Errorf("there is no schemaVersion 0: the first is 1")
	}
	return nil
}

// Each parse method starts on the first token of its rule and stops on the
// last, so that nothing behind a header is read.
type parser struct {
	scanner Scanner
	tok     Token
	depth   int
	open    []Field // the entries so far of every list that is still open
}

func (p *parser) next() {
	p.scanner.scan(&p.tok)
	if p.tok.Kind == HeaderOpen && p.depth > 0 { // inside a header it only starts a comment
		comment, _, _ := strings.Cut(p.scanner.src[p.scanner.off:], "\n")
		p.scanner.advance(len(comment))
		p.scanner.scan(&p.tok)
	}
}

func (p *parser) skipNewlines() {
	for p.tok.Kind == Newline {
		p.next()
	}
}

func (p *parser) unexpected(want string) error {
	if p.tok.Kind == Illegal {
		return p.tok.Pos.Errorf("%s", p.tok.Value)
	}
	return p.tok.Pos.Errorf("found %s, want %s", p.tok.Describe(), want)
}

// list = open { entry ( "," | newline ) } [ entry ] close .
func (p *parser) list(v *Value, kind Kind, closer string) error {
	v.Kind, v.Pos = kind, p.tok.Pos
	if p.depth++; p.depth > MaxDepth {
		return v.Pos.Errorf("nested deeper than the limit of %d", MaxDepth)
	}
	first := len(p.open)
	p.next()
	for p.skipNewlines(); !p.tok.Is(closer); p.skipNewlines() {
		if p.tok.Kind == EOF {
			return v.Pos.Errorf("this bracket is never closed: add its `%s`", closer)
		}
		if err := p.entry(kind); err != nil {
			return err
		}
		switch p.next(); {
		case p.tok.Is(","):
			p.next()
		case p.tok.Kind != Newline && p.tok.Kind != EOF && !p.tok.Is(closer):
			return p.unexpected("`,`, a new line or `" + closer + "`")
		}
	}
	p.depth--
	v.Fields, p.open = slices.Clone(p.open[first:]), p.open[:first]
	if kind == Chest {
		return checkUnique(v.Fields)
	}
	return nil
}

// entry = value | key "=" value .
func (p *parser) entry(in Kind) error {
	f := Field{Pos: p.tok.Pos}
	if in == Chest {
		if err := p.key(&f); err != nil {
			return err
		}
		p.next()
		p.skipNewlines()
	}
	if err := p.value(&f.Value); err != nil {
		return err
	}
	if f.Type != "" {
		if err := f.blame(f.Value.Check(f.Type)); err != nil {
			return err
		}
	}
	p.open = append(p.open, f)
	return nil
}

// key = [ type { "[" "]" } ] ( name | text ) "=" .
func (p *parser) key(f *Field) error {
	first := p.tok
	if err := p.name(f); err != nil || p.tok.Is("=") {
		return err
	}
	if first.Kind != Ident || p.tok.Kind != Ident && p.tok.Kind != TextToken && !p.tok.Is("[") {
		return p.unexpected("`=` after `" + f.Name + "`")
	}
	if !IsType(first.Text) {
		return first.Pos.Errorf("`%s` is no type: want `key = value` or `type key = value`", first.Text)
	}
	rank := 0
	for ; p.tok.Is("["); p.next() {
		if p.next(); !p.tok.Is("]") {
			return p.unexpected("`]`")
		}
		rank++
	}
	f.Type = first.Text + strings.Repeat("[]", rank)
	if err := p.name(f); err != nil || p.tok.Is("=") {
		return err
	}
	return p.unexpected("`=` after `" + f.Name + "`")
}

// name takes the token as f's name, and moves on.
func (p *parser) name(f *Field) error {
	switch p.tok.Kind {
	case Ident:
		f.Name = p.tok.Text
	case TextToken:
		f.Name = p.tok.Value
	default:
		return p.unexpected("a key")
	}
	f.Pos = p.tok.Pos
	p.next()
	return nil
}

// value = [ "-" ] number | text | "true" | "false" | "none" | "[" list "]" | "{" list "}" .
func (p *parser) value(v *Value) error {
	v.Pos = p.tok.Pos
	if p.tok.Is("-") {
		p.next()
		v.Neg = p.tok.Bits != 0 || p.tok.Kind == FloatToken
		return p.number(v, "a number after `-`")
	}
	switch word := p.tok.Text; {
	case p.tok.Kind == TextToken:
		v.Kind, v.Text = Text, p.tok.Value
	case word == "{":
		return p.list(v, Chest, "}")
	case word == "[":
		return p.list(v, Array, "]")
	case word == "true":
		v.Kind, v.Bits = Bool, 1
	case word == "false":
		v.Kind = Bool
	case word == "none":
		v.Kind = None
	case p.tok.Kind == Ident:
		return p.unexpected("a value: text goes in quotes")
	default:
		return p.number(v, "a value")
	}
	return nil
}

func (p *parser) number(v *Value, want string) error {
	switch p.tok.Kind {
	case IntToken:
		v.Kind = Int
	case FloatToken:
		v.Kind = Float
	case DurationToken:
		v.Kind = Duration
	default:
		return p.unexpected(want)
	}
	v.Bits = p.tok.Bits
	return nil
}

func checkUnique(fields []Field) error {
	seen := make(map[string]int32, len(fields))
	for i := range fields {
		f := &fields[i]
		if line, ok := seen[f.Name]; ok {
			return f.Pos.Errorf("`%s` is already set on line %d", f.Name, line)
		}
		seen[f.Name] = f.Pos.Line
	}
	return nil
}
