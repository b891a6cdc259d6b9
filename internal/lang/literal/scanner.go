package literal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// BOM is the byte order mark that some editors put before UTF-8 text.
const BOM = "\uFEFF"

// A Scanner cuts source text into tokens. It drops comments, and reads text
// with a BOM or CRLF line ends as it reads text without.
type Scanner struct {
	src string
	off int
	pos Pos
}

// NewScanner returns a scanner at the start of src.
func NewScanner(src string) *Scanner {
	return &Scanner{src: src, off: len(src) - len(strings.TrimPrefix(src, BOM)), pos: Pos{1, 1}}
}

// Next returns the next token. After an Illegal one it goes on behind the
// faulty text, and after the last it returns EOF for ever.
func (s *Scanner) Next() (t Token) {
	s.scan(&t)
	return t
}

// NextOnAnyLine returns the next token that is no line end.
func (s *Scanner) NextOnAnyLine() Token {
	for {
		if t := s.Next(); t.Kind != Newline {
			return t
		}
	}
}

// AfterHeader returns the first token of a .tri file that follows its header.
func AfterHeader(source []byte) Token {
	s := NewScanner(string(source))
	s.SkipHeader()
	return s.NextOnAnyLine()
}

// Place returns where the next token's search starts: as a byte offset in the
// source, and as a line and column.
func (s *Scanner) Place() (offset int, pos Pos) { return s.off, s.pos }

// SkipHeader moves behind the header that leads the source, if one does and is
// closed. It only matches braces, which is far quicker than Header.
func (s *Scanner) SkipHeader() {
	ahead := *s
	if ahead.NextOnAnyLine().Kind != HeaderOpen {
		return
	}
	rest := ahead.src[ahead.off:]
	for i, depth := 0, 1; i < len(rest); i++ {
		switch rest[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				ahead.advance(i + 1)
				*s = ahead
				return
			}
		case '"', '`':
			i = skipPast(rest, i, rest[i])
		case '#':
			i = skipPast(rest, i, '\n')
		}
	}
}

// skipPast returns the index of the closer of the text or comment that opens at src[i].
func skipPast(src string, i int, closer byte) int {
	for i++; i < len(src) && src[i] != closer; i++ {
		if src[i] == '\\' && closer == '"' {
			i++
		}
	}
	return i
}

func (s *Scanner) scan(t *Token) {
	s.skipBlanks()
	*t = Token{Pos: s.pos, Offset: s.off}
	rest := s.src[s.off:]
	if rest == "" {
		return
	}
	var size int
	switch c := rest[0]; {
	case c == '\n':
		t.Kind, size = Newline, 1
	case c == '\r':
		size = len(rest) - len(strings.TrimLeft(rest, "\r \t"))
		t.illegal("a line ends in CR alone: save the file with LF or CRLF line ends")
	case c == '#':
		t.Kind, size = HeaderOpen, 2
	case isDigit(c):
		size = scanNumber(rest, t)
	case c == '"':
		size = scanQuoted(rest, t)
	case c == '`':
		size = scanRaw(rest, t)
	default:
		size = scanWord(rest, t)
	}
	t.Text = rest[:size]
	s.advance(size)
}

// skipBlanks passes white space and a comment, up to the line's end.
func (s *Scanner) skipBlanks() {
	for s.off < len(s.src) {
		switch s.src[s.off] {
		case ' ', '\t':
			s.off++
			s.pos.Col++
		case '\r':
			if loneCR(s.src[s.off:]) {
				return
			}
			s.off = len(s.src) - len(strings.TrimLeft(s.src[s.off:], "\r \t"))
		case '#':
			if !strings.HasPrefix(s.src[s.off:], "#{") {
				comment, _, _ := strings.Cut(s.src[s.off:], "\n")
				if i := strings.IndexByte(comment, '\r'); i >= 0 && loneCR(comment[i:]) {
					comment = comment[:i]
				}
				s.advance(len(comment))
			}
			return
		default:
			return
		}
	}
}

// loneCR reports whether the CR that starts rest is a line end of its own, as on
// old Macs. Such a file must not read as one long comment.
func loneCR(rest string) bool {
	rest = strings.TrimLeft(rest, "\r \t")
	return rest != "" && rest[0] != '\n'
}

func (s *Scanner) advance(size int) {
	for _, c := range []byte(s.src[s.off : s.off+size]) {
		switch {
		case c == '\n':
			s.pos = Pos{s.pos.Line + 1, 1}
		case c != '\r' && utf8.RuneStart(c):
			s.pos.Col++
		}
	}
	s.off += size
}

func (t *Token) illegal(format string, args ...any) {
	t.Kind, t.Value = Illegal, fmt.Sprintf(format, args...)
}

// scanWord reads a name or an operator.
func scanWord(rest string, t *Token) (size int) {
	if size = punctSize(rest); size > 0 {
		t.Kind = Punct
		return size
	}
	if size = identSize(rest); size > 0 {
		t.Kind = Ident
		return size
	}
	r, size := utf8.DecodeRuneInString(rest)
	if r == utf8.RuneError && size == 1 {
		t.illegal("byte 0x%02x is not UTF-8: save the file as UTF-8", rest[0])
	} else {
		t.illegal("unexpected character %q", r)
	}
	return size
}

func identSize(rest string) int {
	for i, r := range rest {
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
	}
	return len(rest)
}

func punctSize(rest string) int {
	var second byte
	if len(rest) > 1 {
		second = rest[1]
	}
	var pair bool
	switch first := rest[0]; first {
	case '(', ')', '[', ']', '{', '}', ',', ';', '.', '^':
	case '+', '-', '*', '/', '%', '=', '!':
		pair = second == '='
	case '<', '>':
		pair = second == '=' || second == first
	case '&', '|':
		pair = second == first
	default:
		return 0
	}
	if pair {
		return 2
	}
	return 1
}

func scanQuoted(rest string, t *Token) (size int) {
	for size = 1; size < len(rest) && rest[size] != '\n'; size++ {
		switch {
		case rest[size] == '"':
			t.setText(rest[:size+1])
			return size + 1
		case rest[size] == '\\' && size+1 < len(rest) && rest[size+1] != '\n':
			size++
		}
	}
	t.illegal("text is not closed on its line: add the last `\"`, or use backquotes for several lines")
	return len(strings.TrimSuffix(rest[:size], "\r"))
}

func scanRaw(rest string, t *Token) (size int) {
	end := strings.IndexByte(rest[1:], '`')
	if end < 0 {
		t.illegal("raw text is not closed: add the last backquote")
		return len(rest)
	}
	t.setText(rest[:end+2])
	return end + 2
}

// setText makes t the text that quoted stands for. As in Go, raw text loses its CRs.
func (t *Token) setText(quoted string) {
	text, err := strconv.Unquote(quoted)
	switch {
	case !utf8.ValidString(quoted):
		t.illegal("text is not UTF-8: save the file as UTF-8, or write the byte as \\xNN")
	case err != nil:
		t.illegal("text holds an unknown escape: the escapes are Go's, and a backslash is `\\\\`")
	default:
		t.Kind, t.Value = TextToken, text
	}
}
