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
	header, errs := s.HeaderErrors()
	if len(errs) > 0 {
		return nil, errs[0]
	}
	return header, nil
}

// HeaderErrors is Header, but goes on after a faulty entry and returns every
// error. The value then has the entries that are intact, or is nil.
func (s *Scanner) HeaderErrors() (*Value, []error) {
	p := parser{scanner: *s}
	p.next()
	p.skipNewlines()
	if p.tok.Kind != HeaderOpen {
		return nil, nil
	}
	header := new(Value)
	if err := p.list(header, Chest, "}"); err != nil {
		// The brackets do not match, so the later errors may only follow from the first.
		return nil, append(p.errs, err)[:1]
	}
	*s = p.scanner
	if err := checkVersion(header); err != nil {
		// A later version may have keys that would only be reported as unknown.
		return nil, append(p.errs, err)
	}
	return header, p.errs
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
	errs    []error // of the entries that were skipped
	stopped bool    // the brackets do not match, so no entry can be skipped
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
	if p.tok.Text == "\u00a0" { // the scanner's message would show it only by its code
		return p.tok.Pos.Errorf("found a no-break space: replace it by a plain one")
	}
	if p.tok.Kind == Illegal {
		return p.tok.Pos.Errorf("%s", p.tok.Value)
	}
	return p.tok.Pos.Errorf("found %s, want %s", p.tok.Describe(), want)
}

// wantEquals returns the error for a key that no = follows.
func (p *parser) wantEquals(f *Field) error {
	if p.tok.Text == ":" { // the scanner knows no colon, but JSON and YAML make it a common slip
		return p.tok.Pos.Errorf("found `:`, want `=` after `%s`", f.Name)
	}
	return p.unexpected("`=` after `" + f.Name + "`")
}

// list = open { entry ( "," | newline ) } [ entry ] close .
func (p *parser) list(v *Value, kind Kind, closer string) error {
	v.Kind, v.Pos = kind, p.tok.Pos
	p.depth++
	if p.depth > MaxDepth {
		return p.stop(v.Pos.Errorf("nested deeper than the limit of %d", MaxDepth))
	}
	first := len(p.open)
	p.next()
	for p.skipNewlines(); !p.tok.Is(closer); p.skipNewlines() {
		if p.tok.Kind == EOF {
			return p.stop(v.Pos.Errorf("this bracket is never closed: add its `%s`", closer))
		}
		if err := p.entry(kind, closer); err != nil {
			if p.stopped || !p.skipEntry(closer) {
				return p.stop(err)
			}
			p.errs = append(p.errs, err)
		}
		if p.tok.Is(",") {
			p.next()
		}
	}
	p.depth--
	v.Fields, p.open = slices.Clone(p.open[first:]), p.open[:first]
	if kind == Chest {
		v.Fields = p.unique(v.Fields)
	}
	return nil
}

func (p *parser) stop(err error) error {
	p.stopped = true
	return err
}

func (p *parser) endsEntry(closer string) bool {
	return p.tok.Kind == Newline || p.tok.Kind == EOF || p.tok.Is(",") || p.tok.Is(closer)
}

// skipEntry moves to the end of a faulty entry, and reports whether it has one.
func (p *parser) skipEntry(closer string) bool {
	for depth := 0; depth > 0 || !p.endsEntry(closer); p.next() {
		switch {
		case p.tok.Is("[") || p.tok.Is("{"):
			depth++
		case p.tok.Is("]") || p.tok.Is("}"):
			depth--
		}
		if depth < 0 || p.tok.Kind == EOF {
			return false
		}
	}
	return true
}

// entry = value | key "=" value .
//
// Unlike the other rules, it stops on the token after its last.
func (p *parser) entry(in Kind, closer string) error {
	f := Field{Pos: p.tok.Pos}
	if in == Chest {
		if err := p.key(&f); err != nil {
			return err
		}
		p.next()
		p.skipNewlines()
	}
	errsBefore := len(p.errs)
	if err := p.value(&f.Value); err != nil {
		return err
	}
	p.next()
	if f.Type != "" {
		if err := f.blame(f.Value.Check(f.Type)); err != nil {
			return err
		}
	}
	if !p.endsEntry(closer) {
		return p.unexpected("`,`, a new line or `" + closer + "`")
	}
	// What is left of a faulty chest would be reported again, for the keys that it lost.
	intact := len(p.errs) == errsBefore
	if intact || f.Value.Kind == Array && len(f.Value.Fields) > 0 {
		p.open = append(p.open, f)
	}
	return nil
}

// key = [ type { "[" "]" } ] ( name | text ) "=" .
func (p *parser) key(f *Field) error {
	first := p.tok
	if err := p.name(f); err != nil || p.tok.Is("=") {
		return err
	}
	if first.Kind != Ident || p.tok.Kind != Ident && p.tok.Kind != TextToken && !p.tok.Is("[") {
		return p.wantEquals(f)
	}
	if !IsType(first.Text) {
		return first.Pos.Errorf("`%s` is no type: want `key = value` or `type key = value`", first.Text)
	}
	rank := 0
	for ; p.tok.Is("["); p.next() {
		p.next()
		if !p.tok.Is("]") {
			return p.unexpected("`]`")
		}
		rank++
	}
	f.Type = first.Text + strings.Repeat("[]", rank)
	if err := p.name(f); err != nil || p.tok.Is("=") {
		return err
	}
	return p.wantEquals(f)
}

// name takes the token as f's name, and moves on.
func (p *parser) name(f *Field) error {
	switch p.tok.Kind {
	case Ident:
		f.Name = p.tok.Text
	case TextToken:
		f.Name = p.tok.Value
	default:
		if p.tok.Is("/") {
			return p.unexpected("a key: a comment in a header starts with `#`")
		}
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

// unique returns the fields without those that repeat a name, which are errors.
func (p *parser) unique(fields []Field) []Field {
	seen := make(map[string]int32, len(fields))
	return slices.DeleteFunc(fields, func(f Field) bool {
		line, repeated := seen[f.Name]
		if repeated {
			p.errs = append(p.errs, f.Pos.Errorf("`%s` is already set on line %d", f.Name, line))
		} else {
			seen[f.Name] = f.Pos.Line
		}
		return repeated
	})
}
