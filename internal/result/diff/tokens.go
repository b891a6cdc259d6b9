package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// minRule is how often a character such as - stands in a row to draw a rule, as under a table's head.
const minRule = 3

// words cuts text into runs of letters and digits, runs of blanks, rules, and single
// other characters.
func words(text string) (list []string) {
	for text != "" {
		first, end := utf8.DecodeRuneInString(text)
		switch {
		case isWordPart(first):
			end = len(text) - len(strings.TrimLeftFunc(text, isWordPart))
		case isBlank(first):
			end = len(text) - len(strings.TrimLeftFunc(text, isBlank))
		case startsRule(text):
			end = len(text) - len(strings.TrimLeft(text, text[:end]))
		}
		list, text = append(list, text[:end]), text[end:]
	}
	return list
}

// isWordPart leaves out the scripts that put no space between words, in which a
// whole sentence would be one.
func isWordPart(r rune) bool {
	unspaced := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	return !unspaced && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

func isSeparator(word string) bool { return word == "," || word == ";" }

func startsRule(text string) bool {
	first, size := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("-=─━═", first) && strings.HasPrefix(text, strings.Repeat(text[:size], minRule))
}

// isPadding reports whether a word is of those whose length only lays out the others.
func isPadding(word string) bool { return isBlank(rune(word[0])) || startsRule(word) }

// unpadded returns words with each padding at its shortest.
func unpadded(words []string) []string {
	short := make([]string, len(words))
	for i, word := range words {
		switch _, size := utf8.DecodeRuneInString(word); {
		case isBlank(rune(word[0])):
			word = " "
		case startsRule(word):
			word = word[:size*minRule]
		}
		short[i] = word
	}
	return short
}

// A row is a line, cut into what it says and how that is laid out.
type row struct {
	indent    string
	body      string
	separator string // a comma or a semicolon after the body
	end       string // the newline, if it has one
}

func rowOf(line string) (r row) {
	text := strings.TrimSuffix(line, "\n")
	if text != line {
		text = strings.TrimSuffix(text, "\r")
	}
	r.body, r.end = strings.TrimLeft(text, " \t"), line[len(text):]
	r.indent = text[:len(text)-len(r.body)]
	if last := len(r.body) - 1; last > 0 && isSeparator(r.body[last:]) {
		r.body, r.separator = r.body[:last], r.body[last:]
	}
	return r
}

// content returns what the row says, whatever its layout.
func (r *row) content() string {
	mayBePadded := strings.Contains(r.body, "  ") || strings.ContainsAny(r.body, "\t-=─━═")
	if !mayBePadded { // as most are
		return r.body + r.end
	}
	return strings.Join(unpadded(words(r.body)), "") + r.end
}

// words returns the words of the body and the end.
func (r *row) words() []string { return words(r.body + r.end) }

// A Span is a piece of a line, and whether the other side lacks it.
type Span struct {
	Text    string
	Changed bool
}

// Spans cuts a removed text and the one that was added in its place, so that
// their changed words can be marked.
func Spans(removed, added string) (spansA, spansB []Span) {
	a, b := words(removed), words(added)
	span := func(words []string, changed bool) Span { return Span{strings.Join(words, ""), changed} }
	i, j := 0, 0
	for _, e := range append(phrases(a, b), edit{Start: len(a), End: len(a), ReplStart: len(b), ReplEnd: len(b)}) {
		spansA = append(spansA, span(a[i:e.Start], false), span(a[e.Start:e.End], true))
		spansB = append(spansB, span(b[j:e.ReplStart], false), span(b[e.ReplStart:e.ReplEnd], true))
		i, j = e.End, e.ReplEnd
	}
	return spansA, spansB
}
