package header

import (
	"bytes"
	"strings"

	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/lang/literal"
)

// inTri reads the header of a .tri file, where it is part of the language.
func inTri(src []byte) (h Header, searched int) {
	if len(src) > literal.MaxSource {
		h.add(errTooLarge("file"))
		return h, 0
	}
	text := string(src)
	s := literal.NewScanner(text)
	h.Value, h.Errs = s.HeaderErrors()
	if h.Value == nil && h.found() {
		return h, 0
	}
	offset, end := s.Place()
	if h.Value != nil {
		h.First, h.Last = int(h.Value.Pos.Line), int(end.Line)
		h.add(afterTriHeader(*s, text, h.First))
	}
	r := newLineReader(src)
	r.checkTriComments(&h)
	if !h.found() {
		h.add(missingOpener(*s, text))
	}
	if len(h.Errs) == 0 && strings.Contains(text[offset:], "#{") {
		h.Stray = strayHeader(s, text)
	}
	return h, r.line.end
}

// afterTriHeader returns an error if more of a header follows the one before s.
func afterTriHeader(s literal.Scanner, text string, firstLine int) error {
	_, end := s.Place()
	ahead := s
	if t := ahead.NextOnAnyLine(); t.Kind == literal.HeaderOpen && startsWithKey(text[t.Offset+len("#{"):], "=:") {
		return errSecond(t.Pos, firstLine)
	}
	if key, ok := keyAfter(&s, text, true); ok {
		return errEarlyBrace(key, end)
	}
	return nil
}

// checkTriComments adds an error for a header in the file's leading comments,
// where only the files of other languages have it.
func (r *lineReader) checkTriComments(h *Header) {
	for len(h.Errs) == 0 && r.next() {
		l, text := &r.line, r.text()
		if h.First <= l.number && l.number <= h.Last {
			continue
		}
		switch {
		case !l.comment:
			return
		case !bytes.HasPrefix(text, []byte("#{")):
			// Beside a header, `# {` is the way to write a comment.
			if h.Value == nil && bytes.IndexByte(text, '{') >= 0 {
				h.add(r.nearMiss())
			}
		case l.leader == "" && l.block == nil: // the scanner stopped before it
			if startsWithKey(string(r.src[l.text+len("#{"):]), "=:") {
				h.add(r.oddSpaceBefore())
			}
		case startsWithKey(r.comment(lookahead).text[len("#{"):], "=:"), r.comment(lookahead).isMeantAsHeader():
			h.add(r.pos(l.text).Errorf("in a .tri file the header is in no comment: " +
				"start the line with `#{`, or delete it"))
		}
	}
}

// oddSpaceBefore returns an error for an odd space on the current line or an earlier one.
func (r *lineReader) oddSpaceBefore() error {
	for earlier := newLineReader(r.src); earlier.next() && earlier.line.number < r.line.number; {
		if s := strings.Trim(string(r.src[earlier.line.start:earlier.line.end]), " \t\r\n"); s != "" && s[0] != '#' {
			return earlier.pos(earlier.line.start).Errorf(
				"only blank lines and `#` comments may stand before the header on line %d", r.line.number)
		}
	}
	return r.oddSpace()
}

// missingOpener returns an error if the file starts with keys that no #{ opens.
func missingOpener(s literal.Scanner, text string) error {
	t := s.NextOnAnyLine()
	braced := t.Is("{") && startsWithKey(text[t.Offset+1:], "=:")
	if quoted := t.Kind == literal.TextToken && keys.IsFileKey(t.Value) && s.Next().Text == ":"; braced || quoted {
		return t.Pos.Errorf("found %s, want `#{` to start a header, as in #{ args = [\"x\"] }", t.Describe())
	}
	return nil
}

func strayHeader(s *literal.Scanner, text string) error {
	for t := s.Next(); t.Kind != literal.EOF; t = s.Next() {
		if t.Kind == literal.HeaderOpen && startsWithKey(text[t.Offset+len("#{"):], "=:") {
			return t.Pos.Errorf("a file has one header, before its code: move these keys to the top")
		}
	}
	return nil
}
