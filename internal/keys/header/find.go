// Package header finds the header in a case file. Package keys makes cases of it.
package header

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/lang/literal"
)

// A Header is a header's syntax. The zero Header is that of a file without one.
type Header struct {
	keys.Source
	First, Last int // the lines that it takes up

	// Stray is the error for a header that follows code in a .tri file. It is kept
	// apart since the language refuses that by a diagnostic, which a case may record.
	Stray error
}

// searchedLines is how many lines are searched after the comments that lead a file.
const searchedLines = 50

// Find returns the header of the case file src. The path's extension says whether
// it is a .tri file. What is plainly meant as a header but is none is an error: a colon
// or nothing for the =, a space in the #{, "# #{" in a .tri file, a second header, keys after
// an early }, a no-break space, UTF-16, and CR line ends.
func Find(path string, src []byte) Header {
	find := inComments
	if strings.HasSuffix(path, ".tri") {
		find = inTri
	}
	h, searched := find(src)
	if !h.found() {
		h.add(misencoded(src[:searched], src, find))
	}
	h.Path = path
	return h
}

// InComment returns the header in src, which is a comment or a run of them that
// starts on the given line of its file. It serves formats that know their comments.
func InComment(path string, src []byte, line int) Header {
	r := newLineReader(src)
	r.line.number = line - 1
	h := r.search()
	h.Path = path
	return h
}

// Keys returns the header that has the keys in text, which lacks the braces.
// The name stands for a path in its errors.
func Keys(name, text string) Header {
	c := &comment{text: "#{" + text + "\n}", first: 1, margins: []int32{-2}}
	if strings.HasPrefix(strings.TrimSpace(text), "#{") { // the braces do no harm
		c = &comment{text: text, first: 1}
	}
	h, rest := c.parse()
	if next := rest.NextOnAnyLine(); len(h.Errs) == 0 && next.Kind != literal.EOF {
		h.add(literal.Pos{Line: int32(h.Last), Col: 1}.Errorf("a `}` ends the keys early: remove it"))
	}
	h.Path, h.First, h.Last = name, 0, 0
	return h
}

func (h *Header) found() bool { return h.Value != nil || len(h.Errs) > 0 }

func (h *Header) add(err error) {
	if err != nil {
		h.Errs = append(h.Errs, err)
	}
}

func inComments(src []byte) (h Header, searched int) {
	r := newLineReader(src)
	h = r.search()
	return h, r.line.end
}

// search reads the leading comments and searchedLines more. After a header it
// goes on only to the next line of code: a file may well have the text of other
// case files further down.
func (r *lineReader) search() (h Header) {
	var nearMiss error // counts only if no header follows
	sinceCode := 0     // lines, from the first that is no comment
	for sinceCode < searchedLines && r.next() {
		if sinceCode > 0 || !r.line.comment {
			sinceCode++
		}
		if r.line.number <= h.Last { // a further line of the header
			continue
		}
		hasBrace := bytes.IndexByte(r.text(), '{') >= 0
		switch {
		case h.found() && !r.line.comment:
			return h
		case h.found():
			h.add(r.secondHeader(h.First))
		case r.startsHeader(sinceCode == 0):
			h = r.read()
			if h.Value == nil { // where it ends is unknown
				return h
			}
		case hasBrace && nearMiss == nil && sinceCode <= 1:
			nearMiss = r.nearMiss()
		}
		// Past the first line of code only a #{ counts, and most files have none.
		if sinceCode == 1 && !h.found() && r.skipWithout("#{", searchedLines-1) {
			break
		}
	}
	if !h.found() {
		h.add(nearMiss)
	}
	return h
}

// firstKey is how the first entry of a header starts.
const firstKey = `(\w+(\[\])*[ \t]+)?(\w+|"\w+")[ \t]*=`

// What follows the #{ tells a header from a Vim fold or a Clojure set.
var (
	anyKey = lazy(`^#\{[\s#]*` + firstKey)
	noKey  = lazy(`^#\{[ \t]*(\r?\n|\r?$|# )`) // the keys are on the next lines
)

// lazy compiles a pattern on first use, so that a file without a header costs nothing.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// lookahead is how many bytes of a comment are read to tell whether it is a header.
const lookahead = 4 << 10

// startsHeader reports whether the current line starts a header, whether or not it is correct.
func (r *lineReader) startsHeader(leading bool) bool {
	if !bytes.HasPrefix(r.text(), []byte("#{")) {
		return false
	}
	l, c := &r.line, r.comment(lookahead)
	// A #{ that is in no comment may be code, such as a map in Rhai.
	inComment := l.leader != "" || l.block != nil
	early := l.number <= searchedLines
	switch {
	case startsWithKey(c.text[len("#{"):], "=:"):
		return leading || inComment || early && anyKey().MatchString(c.text)
	case (leading || inComment && early) && c.isMeantAsHeader():
		return true
	case !leading && !early:
		return false
	case early && c.block == nil && l.leader != "" && !strings.Contains(l.leader, "!") && noKey().MatchString(c.text):
		return true
	case inComment:
		return anyKey().MatchString(c.text)
	}
	// The next lines may lack their leader, which read then reports.
	return anyKey().Match(r.src[l.text:min(l.text+lookahead, len(r.src))])
}

// read parses the header that starts on the current line.
func (r *lineReader) read() Header {
	c := r.comment(literal.MaxSource)
	h, rest := c.parse()
	h.add(r.oddSpace())
	if h.Value != nil {
		h.add(c.afterHeader(rest, h.First))
	}
	return h
}

// parse returns the header that starts the comment, and a scanner behind it.
func (c *comment) parse() (Header, *literal.Scanner) {
	s := literal.NewScanner(c.text)
	h := Header{First: c.first}
	h.Value, h.Errs = s.HeaderErrors()
	if h.Value == nil && c.cut {
		h.Errs = []error{errTooLarge("header")}
	}
	for _, err := range h.Errs {
		var e *literal.Error
		if errors.As(err, &e) {
			c.move(&e.Pos)
			c.explain(e)
		}
	}
	if h.Value != nil {
		c.moveAll(h.Value)
		_, end := s.Place()
		h.Last = c.first + int(end.Line) - 1
	}
	return h, s
}

func errTooLarge(what string) error {
	return literal.Pos{Line: 1, Col: 1}.Errorf("the %s is larger than the limit of %d MiB", what, literal.MaxSource>>20)
}

// explain adds the likely cause to the error for a header that outlasts its comment.
func (c *comment) explain(e *literal.Error) {
	if !strings.Contains(e.Msg, "never closed") {
		return
	}
	switch {
	case c.block != nil:
		e.Msg += " before the comment ends with `" + c.block.close + "`"
	case c.leader != "":
		e.Msg += ", and start each line of the header with `" + c.leader + "`"
	}
}
