package header

import (
	"bytes"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/lang/literal"
)

// This file recognises what is plainly meant as a header, or as part of one, and
// would otherwise be ignored. The sign of that is always a known key.

const (
	blank = `[\s\p{Zs}\x{200b}\x{feff}]`
	// Before its first key, a header may have comments, even of the wrong kind.
	filler = `(?:` + blank + `|(?:#|//|--|;)[^\n]*\n|/\*.*?\*/)*`
)

var looseKey = lazy(`^` + filler + `(?:\w+(?:\[\])*` + blank + `+)?["']?(\w+)["']?` +
	`(` + blank + `*(?:=|:[^:]|:$)| +["\[{\d\x60]| +(?:true|false)\b)`)

// startsWithKey reports whether text starts with a key of a file's header, and
// then one of the separators. If these include the colon, a value with no
// separator counts too.
func startsWithKey(text, separators string) bool {
	m := looseKey().FindStringSubmatch(text[:min(len(text), lookahead)])
	if m == nil || !isKeyInAnyCase(m[1]) {
		return false
	}
	return strings.Contains(separators, ":") || strings.HasSuffix(m[2], "=")
}

func isKeyInAnyCase(word string) bool {
	return slices.ContainsFunc(keys.Names(keys.InFile), func(key string) bool { return strings.EqualFold(key, word) })
}

var (
	// Interpolations and sets have no space behind their #{.
	spacedWord = lazy(`^#\{[\s#]+(?:-+)?["']?(\w{3,})`)
	twoWords   = lazy(`^#\{(\w+) +\w`)
	laterKey   = lazy(`[,\n]\s*["']?(\w+)["']?\s*[=:]`)
)

// isMeantAsHeader reports whether a comment, which starts with #{, names a key or
// nearly does, in whatever syntax.
func (c *comment) isMeantAsHeader() bool {
	first := spacedWord().FindStringSubmatch(c.text)
	if first == nil {
		unspaced := twoWords().FindStringSubmatch(c.text)
		isLisp := strings.HasPrefix(c.leader, ";") // where it is a set
		return unspaced != nil && !isLisp && isKeyInAnyCase(unspaced[1])
	}
	inside, _, _ := strings.Cut(c.text, "}")
	hasKey := func(m []string) bool { return isKeyInAnyCase(m[1]) }
	return literal.Nearest(first[1], keys.Names(keys.InFile)) != "" ||
		slices.ContainsFunc(laterKey().FindAllStringSubmatch(inside, -1), hasKey)
}

var (
	splitOpener = lazy(`^#` + blank + `+\{`)
	otherLeader = lazy(`^(?i:rem|[[:punct:]]+)[ \t]+$`)
)

// nearMiss returns an error if the current line, in the leading comments or
// just after them, has a header that does not start as one must.
func (r *lineReader) nearMiss() error {
	l, text := &r.line, r.text()
	text = text[:min(len(text), lookahead)]
	before, after, hasOpener := bytes.Cut(text, []byte("#{"))
	if bytes.ContainsRune(before, '\r') && hasOpener {
		return nil // the line ends are the cause, which misencoded reports
	}
	if !l.comment {
		if hasOpener && otherLeader().Match(before) && startsWithKey(string(after), "=") {
			return r.pos(l.text).Errorf("a header is not read after `%s`: "+
				"put it in a comment that starts with one of %s, or in Suite.Headers",
				bytes.TrimSpace(before), "// # -- ; % ! /* <!-- (*")
		}
		return nil
	}
	c := r.comment(lookahead)
	if opener := splitOpener().FindString(c.text); opener != "" && startsWithKey(c.text[len(opener):], "=:") {
		return r.pos(l.text).Errorf("found `# {`, want `#{` to start a header")
	}
	// A colon here is more likely JSON for another tool.
	if rest, ok := strings.CutPrefix(c.text, "{"); ok && startsWithKey(rest, "=") {
		return r.pos(l.text).Errorf("found `{`, want `#{` to start a header")
	}
	if _, rest, _ := strings.Cut(c.text, "#{"); hasOpener && startsWithKey(rest, "=") {
		return r.pos(l.text + len(before)).Errorf("other text stands before this header: " +
			"start a comment line with its `#{`")
	}
	return nil
}

// secondHeader returns an error if the current line starts a header.
func (r *lineReader) secondHeader(firstLine int) error {
	if !bytes.HasPrefix(r.text(), []byte("#{")) {
		return nil
	}
	if c := r.comment(lookahead); !startsWithKey(c.text[len("#{"):], "=:") && !c.isMeantAsHeader() {
		return nil
	}
	return errSecond(r.pos(r.line.text), firstLine)
}

func errSecond(at literal.Pos, firstLine int) error {
	return at.Errorf("found `#{` outside the header: a file has one, so move these keys to line %d", firstLine)
}

// afterHeader returns an error if the comment goes on with more of a header.
// The scanner is just behind the header's last brace.
func (c *comment) afterHeader(s *literal.Scanner, firstLine int) error {
	_, end := s.Place()
	ahead := *s
	// One on a later line is left to the search, which also sees other comments.
	if t := ahead.Next(); t.Kind == literal.HeaderOpen && startsWithKey(c.text[t.Offset+len("#{"):], "=:") {
		c.move(&t.Pos)
		return errSecond(t.Pos, firstLine)
	}
	key, ok := keyAfter(s, c.text, false)
	if !ok {
		return nil
	}
	c.move(&key.Pos)
	c.move(&end)
	return errEarlyBrace(key, end)
}

func errEarlyBrace(key literal.Token, end literal.Pos) error {
	return key.Pos.Errorf("`%s` stands after the header, which ends with the `}` at %d:%d: "+
		"move that behind the last key",
		key.Text, end.Line, end.Col-1)
}

// keyAfter returns the key with which the text goes on behind a header, if what
// stands there reads as an entry and not as prose. With inCode, an entry that has
// a type may be a declaration, so it counts only if a lone brace follows.
func keyAfter(s *literal.Scanner, text string, inCode bool) (key literal.Token, ok bool) {
	first := s.NextOnAnyLine()
	for first.Is(",") || first.Is("]") || first.Is("}") {
		first = s.NextOnAnyLine()
	}
	rest := text[first.Offset:]
	key = first
	for t := s.Next(); !t.Is("="); t = s.Next() {
		if t.Kind != literal.Ident && !t.Is("[") && !t.Is("]") {
			return key, false
		}
		key = t
	}
	name := strings.Trim(key.Text, `"`)
	if !keys.IsFileKey(name) && name != "name" {
		return key, false
	}
	if inCode && key != first {
		_, err := literal.NewScanner("#{" + rest).Header()
		return key, err == nil
	}
	line, _, _ := strings.Cut(rest, "\n")
	_, err := literal.NewScanner("#{" + line + "\n}").Header()
	// A value that is still open at the line's end goes on below.
	return key, err == nil || strings.ContainsAny(line, "[{`\"") && strings.ContainsAny(lastChar(line), "[{,`")
}

func lastChar(line string) string {
	line = strings.TrimSpace(line)
	return line[max(len(line)-1, 0):]
}

const loneCRMessage = "a line ends in CR alone: save the file with LF or CRLF line ends"

// misencoded returns an error if src would have a header, were it saved as UTF-8
// with LF line ends. Without a header such a file is a fair input for a program.
func misencoded(searched, src []byte, find func([]byte) (Header, int)) error {
	const enough = 1 << 20
	src, searched = src[:min(len(src), enough)], searched[:min(len(searched), enough)]
	hasHeader := func(text []byte) bool {
		h, _ := find(text)
		return h.found()
	}
	start := literal.Pos{Line: 1, Col: 1}
	// A header starts in ASCII, which UTF-16 of either byte order only pads with NULs.
	if wide := bytes.TrimLeft(src[:min(len(src), 4)], "\xff\xfe"); bytes.IndexByte(wide, 0) >= 0 {
		if hasHeader(bytes.TrimLeft(bytes.ReplaceAll(src, []byte{0}, nil), "\xff\xfe")) {
			return start.Errorf("the file is UTF-16, so its header cannot be read: " +
				"save it as UTF-8, or move the keys to Suite.Headers")
		}
		return nil
	}
	if bytes.Count(searched, []byte("\r")) > bytes.Count(searched, []byte("\r\n")) {
		lf := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(src))
		if hasHeader([]byte(lf)) {
			return start.Errorf(loneCRMessage)
		}
	}
	return nil
}
