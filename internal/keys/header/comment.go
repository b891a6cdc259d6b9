package header

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/literal"
)

// lineLeaders are the characters of which a run starts a line comment.
const lineLeaders = "/#;%-!"

// A block is the syntax of a block comment.
type block struct{ open, close string }

var blocks = []block{{"/*", "*/"}, {"<!--", "-->"}, {"(*", "*)"}, {"{-", "-}"}, {"--[[", "]]"}}

// A line is one line of a file, cut where its comment's text starts.
type line struct {
	number     int
	start, end int    // offsets in the file; end is behind the newline
	text       int    // offset of what follows the leader and the spaces
	leader     string // of a line comment; in a block, "*" or ""
	block      *block // the block comment that the text is in
	comment    bool   // it is a comment, or blank
}

// A lineReader cuts a file into lines, and follows its block comments.
type lineReader struct {
	src  []byte
	line line
	open *block // the block comment that the next line starts in
}

func newLineReader(src []byte) *lineReader {
	start := len(src) - len(bytes.TrimPrefix(src, []byte(literal.BOM)))
	return &lineReader{src: src, line: line{end: start}}
}

// next moves to the next line, and reports whether there is one.
func (r *lineReader) next() bool {
	l := line{number: r.line.number + 1, start: r.line.end, end: len(r.src), block: r.open}
	if l.start == len(r.src) {
		return false
	}
	if i := bytes.IndexByte(r.src[l.start:], '\n'); i >= 0 {
		l.end = l.start + i + 1
	}
	text := trimSpace(r.src[l.start:l.end])
	if l.block == nil {
		l.block, text = openBlock(text)
	}
	r.open = l.block
	if l.block != nil && bytes.Contains(text, []byte(l.block.close)) {
		r.open = nil
	}
	l.leader = leaderOf(text, l.block != nil)
	text = trimSpace(text[len(l.leader):])
	l.text = l.end - len(text)
	// What must stand first in XML, HTML or PHP does not end the leading comments.
	prologue := bytes.HasPrefix(text, []byte("<?")) || bytes.HasPrefix(text, []byte("<!"))
	l.comment = l.block != nil || l.leader != "" || len(text) == 0 || text[0] == '#' || prologue
	r.line = l
	return true
}

// skipWithout passes the next n lines if they do not contain mark, and reports whether it did.
func (r *lineReader) skipWithout(mark string, n int) bool {
	rest := r.src[r.line.end:]
	for ; n > 0 && len(rest) > 0; n-- {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	end := len(r.src) - len(rest)
	if bytes.Contains(r.src[r.line.end:end], []byte(mark)) {
		return false
	}
	r.line.end = end
	return true
}

func (r *lineReader) text() []byte { return r.src[r.line.text:r.line.end] }

// trimSpace also cuts what only looks like a space, so that a header behind one is seen.
func trimSpace(text []byte) []byte { return bytes.TrimLeftFunc(text, isBlank) }

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func openBlock(text []byte) (*block, []byte) {
	for i := range blocks {
		if open := blocks[i].open; len(text) >= len(open) && text[0] == open[0] && string(text[:len(open)]) == open {
			return &blocks[i], trimSpace(text[len(open):])
		}
	}
	return nil, text
}

func leaderOf(text []byte, inBlock bool) string {
	chars := lineLeaders
	if inBlock && bytes.HasPrefix(text, []byte("*")) {
		chars = "*"
	}
	size := 0
	for size < len(text) && strings.IndexByte(chars, text[size]) >= 0 {
		size++
	}
	if size > 0 && bytes.HasPrefix(text[size-1:], []byte("#{")) { // that # opens the header
		size--
	}
	return string(text[:size])
}

// A comment is the text of a comment from a header's start on, without its leaders.
type comment struct {
	text    string
	first   int     // the line of the file on which it starts
	margins []int32 // for each line, how many characters were cut from its start
	leader  string  // that each line must have, in a line comment
	block   *block
	cut     bool // it goes on past the size that was asked for
}

// comment returns up to limit bytes of the comment that starts at the current line's text.
func (r *lineReader) comment(limit int) *comment {
	l := &r.line
	c := &comment{first: l.number, leader: l.leader, block: l.block}
	switch {
	case c.block == nil && c.leader == "": // where comments start with #, the #{ is its own leader
		c.leader = "#"
	case c.block != nil && c.leader != "" && c.leader[0] != '*' && !r.opensBlock():
		c.block = nil // line comments inside a block comment
	case c.block != nil:
		c.leader = ""
		if bytes.HasPrefix(trimSpace(r.src[l.end:]), []byte("*")) {
			c.leader = "*"
		}
	}
	var text strings.Builder
	for line := range bytes.Lines(r.src[l.start:]) {
		body, led := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte(c.leader))
		if c.margins == nil {
			body = line[l.text-l.start:]
		} else if !led && c.block == nil {
			break
		}
		body = bytes.TrimLeft(body, " \t")
		c.margins = append(c.margins, int32(utf8.RuneCount(line[:len(line)-len(body)])))
		c.cut = text.Len()+len(body) > limit
		if c.cut {
			text.Write(body[:limit-text.Len()])
			break
		}
		if end := c.blockEnd(line); end >= 0 {
			text.Write(body[:max(len(body)-(len(line)-end), 0)])
			break
		}
		text.Write(body)
	}
	c.text = text.String()
	return c
}

// opensBlock reports whether the current line starts with its block's opener, as /*! does.
func (r *lineReader) opensBlock() bool {
	return bytes.HasPrefix(trimSpace(r.src[r.line.start:r.line.end]), []byte(r.line.block.open))
}

// blockEnd returns where the block comment ends in line, or -1. A closer between
// quotes is taken for part of a value, since "**/*.go" and "(.*)" contain one.
func (c *comment) blockEnd(line []byte) int {
	if c.block == nil {
		return -1
	}
	var quote byte
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case quote == '"' && b == '\\':
			i++
		case b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '`'):
			quote = b
		case quote == 0 && bytes.HasPrefix(line[i:], []byte(c.block.close)):
			return i
		}
	}
	return -1
}

// move turns a position in the comment's text into one in the file.
func (c *comment) move(p *literal.Pos) {
	if int(p.Line) <= len(c.margins) {
		p.Col += c.margins[p.Line-1]
	}
	p.Line += int32(c.first - 1)
}

func (c *comment) moveAll(v *literal.Value) {
	c.move(&v.Pos)
	for i := range v.Fields {
		c.move(&v.Fields[i].Pos)
		c.moveAll(&v.Fields[i].Value)
	}
}

// pos returns the position of an offset in the current line.
func (r *lineReader) pos(offset int) literal.Pos {
	return literal.Pos{Line: int32(r.line.number), Col: int32(utf8.RuneCount(r.src[r.line.start:offset]) + 1)}
}

// oddSpace returns an error for a character before the current line's text that
// looks like a space, but is none.
func (r *lineReader) oddSpace() error {
	margin := r.src[r.line.start:r.line.text]
	i := bytes.IndexFunc(margin, func(c rune) bool { return isBlank(c) && !slices.Contains([]rune{' ', '\t'}, c) })
	if i < 0 {
		return nil
	}
	odd, _ := utf8.DecodeRune(margin[i:])
	switch odd {
	case '\u00a0':
		return r.pos(r.line.start + i).Errorf("found a no-break space before the header: replace it by a plain one")
	case '\r':
		return r.pos(r.line.start + i).Errorf(loneCRMessage)
	}
	return r.pos(r.line.start+i).Errorf("found %U before the header: replace it by a plain space", odd)
}
