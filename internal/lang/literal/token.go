// Package literal is the scanner and the literal syntax that headers, plans
// and the .tri language share.
package literal

import "fmt"

// The limits on any text that this package reads.
const (
	MaxSource = 16 << 20 // bytes in a header, a .tri file or a plan
	MaxDepth  = 200      // nesting of brackets
)

// A Pos is a place in a file. Both parts count from 1, and Col counts
// characters, not bytes.
type Pos struct{ Line, Col int32 }

func (p Pos) String() string { return fmt.Sprintf("%d:%d", p.Line, p.Col) }

// An Error is a fault in the text, at a place. It prints as "line:col: message",
// for the caller to put the file's name in front.
type Error struct {
	Pos Pos
	Msg string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Msg }

// Errorf returns an *Error at p.
func (p Pos) Errorf(format string, args ...any) error {
	return &Error{Pos: p, Msg: fmt.Sprintf(format, args...)}
}

// A TokenKind is the class of a Token.
type TokenKind uint8

// The classes of token. Keywords, true, false and none are Ident tokens.
const (
	EOF           TokenKind = iota
	Illegal                 // Value says what is wrong
	Newline                 // one for each line end, also after a comment
	Ident                   // a letter or _, then letters, digits and _
	IntToken                // Bits is the magnitude, with any size suffix applied
	FloatToken              // Bits is math.Float64bits of the value
	DurationToken           // Bits is nanoseconds
	TextToken               // Value is the text, unquoted
	HeaderOpen              // #{
	Punct                   // an operator, a bracket or a separator; Text says which
)

// A Token is one word of the source.
type Token struct {
	Kind   TokenKind
	Pos    Pos
	Offset int    // of its first byte in the source as given, BOM and CRs included
	Text   string // as written
	Value  string
	Bits   uint64
}

// Is reports whether t is the given operator, bracket or separator.
func (t *Token) Is(punct string) bool { return t.Kind == Punct && t.Text == punct }

// Describe names t for a message of the form "found X, want Y".
func (t *Token) Describe() string {
	switch t.Kind {
	case EOF:
		return "the end of the file"
	case Newline:
		return "the end of the line"
	case TextToken:
		return "a text literal"
	default:
		return "`" + t.Text + "`"
	}
}
