package secret

import (
	"html"
	"regexp"
	"strings"
)

// A syntax is one way to write the value of a field after its name.
type syntax struct {
	pattern  *regexp.Regexp // its group is the value
	unescape func(string) string

	// These are for a pattern that prose or code has too. Both get the text before the name.
	// place is asked first, so that no long line is searched to its end for each name in it.
	place func(before string) bool
	fits  func(before, value string) bool
}

func syntaxOf(pattern string, unescape func(string) string) syntax {
	return syntax{pattern: regexp.MustCompile(`^(?:` + pattern + `)`), unescape: unescape}
}

func (s syntax) only(place func(string) bool, fits func(before, value string) bool) syntax {
	s.place, s.fits = place, fits
	return s
}

// match returns the offsets of the pattern and of its value in the text after a name, or nil.
func (s syntax) match(before, rest string) []int {
	if s.place != nil && !s.place(before) {
		return nil
	}
	at := s.pattern.FindStringSubmatchIndex(rest)
	if at == nil || s.fits != nil && !s.fits(before, rest[at[2]:at[3]]) {
		return nil
	}
	return at
}

const (
	quoted     = `"((?:[^"\\]|\\.)*)"`
	afterName  = `\]?"\s*:\s*`
	notInQuery = `&\s"'<>\\`
	assignment = `[ \t]*[=:][ \t]*`
	endOfTag   = `(?:\s[^<>]*[^<>/])?\s*>\s*`
	htmlQuote  = `&(?:quot|#34);`
	inLine     = `(?::[ \t]+|[ \t]+=[ \t]*)`
	endOfLine  = `(?:[ \t]+#.*?)?[ \t]*(?:\r?\n|\\n|$)`
	startBlock = `: +[|>][+-]?\r?\n`
)

var syntaxes = []syntax{
	// JSON
	syntaxOf(afterName+quoted, unquote),
	// a number in it
	syntaxOf(afterName+`(\d{4,})\s*[,}]`, nil),
	// JSON, GraphQL or HTML inside JSON
	syntaxOf(`(?:\\"\s*:\s*|`+assignment+`)\\"((?:[^"\\]|\\\\\\.|\\\\[^\\])*)\\"`, unquoteTwice),
	// JSON inside HTML
	syntaxOf(htmlQuote+`\s*:\s*`+htmlQuote+`([^"<>]*?)`+htmlQuote, html.UnescapeString),
	// a field or a file of a multipart form
	syntaxOf(`\]?"(?:;.*)?\r\n(?:[\w-]+: .*\r\n)*\r\n((?s:.*?))\r\n--\S+(?:\r\n|$)`, verbatim),
	// XML
	syntaxOf(endOfTag+`([^<>\s][^<>]*?)\s*</`, html.UnescapeString).only(opensElement, nil),
	// its literal text
	syntaxOf(endOfTag+`<!\[CDATA\[((?s:.*?))\]\]>`, verbatim).only(opensElement, nil),
	// and an attribute
	syntaxOf(`="([^"\\]*)"`, html.UnescapeString),
	// TOML, YAML, GraphQL
	syntaxOf(assignment+quoted, unquote),
	// the same, and Python
	syntaxOf(`'?`+assignment+`'([^'\n]*)'`, verbatim),
	// a query or a form
	syntaxOf(`(?:\]|%5[Dd])?=((?:\\/|[^`+notInQuery+`])+)`, unescapeQuery),
	// a URL inside a URL
	syntaxOf(`%3[Dd]((?:%25|%2[BbFf]|%3[Dd]|[\w.~-])+)`, unescapeQueryTwice),
	// the first line of a block in YAML
	syntaxOf(startBlock+` +(\S[^\r\n]*)`, verbatim),
	// a word in YAML, INI or a header
	syntaxOf(inLine+`([^\s"'(){}\[\]<>\\]+)`+endOfLine, verbatim).only(nil, isNoProse),
	// and the rest of such a line
	syntaxOf(inLine+`([^\s{\[].*?)`+endOfLine, verbatim).only(startsLine, isNoCode),
	// a line without a space, which is also how scopes and searches are written
	syntaxOf(`:([^\s:/"'<>\\]+)`+endOfLine, verbatim).only(startsLine, isRandom),
}

func opensElement(before string) bool {
	if rest, hasNamespace := strings.CutSuffix(before, ":"); hasNamespace {
		before = strings.TrimRight(rest, letters+digits+"_-.")
	}
	return strings.HasSuffix(before, "<")
}

func isNoProse(before, value string) bool { return !Ordinary(value) || startsLine(before) }

func isRandom(_, value string) bool { return LooksRandom(value) }

func isNoCode(_, value string) bool {
	endsAsCode := strings.ContainsAny(value[len(value)-1:], ";,(){")
	return !endsAsCode || LooksRandom(value) && !strings.Contains(value, " ")
}

// startsLine allows for the dash of a list.
func startsLine(before string) bool {
	before = strings.TrimRight(before, " \t-")
	return before == "" || strings.HasSuffix(before, "\n")
}

var (
	nested  = regexp.MustCompile(`^` + afterName + `[\[{]`)
	isBlock = regexp.MustCompile(`^` + startBlock)
)

// inField returns the secrets of the field whose name is text[start:end], and where to go on.
func (n Names) inField(text string, start, end int) (_ []Found, next int) {
	before, name, rest := text[:start], strings.TrimLeft(text[start:end], "-."), text[end:]
	const longestName = 100
	if len(name) > longestName || !mayStartValue(rest) && !opensElement(before) {
		return nil, end
	}
	name = n.labelled(before, name, rest)
	if !n.knows(name) {
		return nil, end
	}
	excepted := n.Excepts(name)
	if opening := nested.FindString(rest); opening != "" {
		if excepted || n.Kind(name) != Credential && strings.HasSuffix(opening, "{") {
			return nil, end // its own fields decide
		}
		return n.inNested(name, text, end+len(opening))
	}
	for _, s := range syntaxes {
		at := s.match(before, rest)
		if at == nil {
			continue
		}
		if isBlock.MatchString(rest) {
			at[3] = endOfBlock(rest, at[2])
		} else if isBare := at[1] == at[3]; isBare && !excepted { // what follows it in a sentence is no part of it
			at[3] = at[2] + len(strings.TrimRight(rest[at[2]:at[3]], ";,)`"))
		}
		if excepted {
			return nil, end + at[3]
		}
		f := Found{Start: end + at[2], End: end + at[3], Name: name, Value: rest[at[2]:at[3]]}
		f.IsNumber = s.unescape == nil
		if !f.IsNumber {
			f.Escaped, f.Value = !strings.Contains(f.Value, "\n"), s.unescape(f.Value)
		}
		f.Kind = n.KindOf(name, f.Value)
		if f.Kind == Public {
			break
		}
		return []Found{f}, end
	}
	return nil, end
}

// knows reports whether a name is that of a secret, or one that has been taken away.
func (n Names) knows(name string) bool { return n.Excepts(name) || n.Kind(name) != Public }

func mayStartValue(rest string) bool {
	rest = strings.TrimPrefix(rest, " ")
	return rest != "" && strings.IndexByte("\"'\\=:>%]& \t", rest[0]) >= 0
}

// endOfBlock returns the end of the lines that are indented at least as far as the text at first.
func endOfBlock(text string, first int) (end int) {
	at := strings.LastIndexByte(text[:first], '\n') + 1
	indent := text[at:first]
	for line := range strings.Lines(text[at:]) {
		content := strings.TrimRight(line, " \r\n")
		if content != "" && !strings.HasPrefix(line, indent) {
			break
		}
		if content != "" {
			end = at + len(content)
		}
		at += len(line)
	}
	return max(end, first)
}

var (
	// The label of an element is its last sibling with such a name.
	labelElement = regexp.MustCompile(`(?is)^.*<(?:name|key)>([^<]+)</\w+>\s*(?:<\w+>[^<]*</\w+>\s*)*<$`)
	// That of an attribute or a member is another one, or the name of their tag.
	labelMember = regexp.MustCompile(`(?i)(?:^<(?:\w+:)?|(?:name|key)\\?["']?\s*[:=]\s*\\?["']?)([\w./\[-]+)`)
)

// labelled returns the name that counts for a field. For one that is only called "value",
// as in {"name": "password", "value": "x"}, that is the label beside it.
func (n Names) labelled(before, name, rest string) string {
	isValue := strings.EqualFold(name, "value") || name == "ParameterValue"
	isMeta := name == "content" && strings.HasPrefix(rest, "=")
	isInPlist := name == "string" && strings.HasPrefix(rest, ">")
	if !isValue && !isMeta && !isInPlist || n.knows(name) {
		return name
	}
	const near, longestValue = 300, 4096 // which keep a search linear
	before, rest = before[max(len(before)-near, 0):], rest[:min(len(rest), longestValue)]
	pattern, record := labelElement, before
	if !strings.HasSuffix(before, "<") {
		pattern, record = labelMember, recordAround(before, rest)
	}
	for _, match := range pattern.FindAllStringSubmatch(record, -1) {
		if label := match[1][strings.LastIndexAny(match[1], "[/")+1:]; n.knows(label) {
			return label
		}
	}
	return name
}

// recordAround returns the object or the tag that a name stands in, or in YAML the line before.
func recordAround(before, rest string) string {
	const brackets = "{}<>"
	isYAML := strings.HasPrefix(rest, ":") && startsLine(before)
	if isYAML {
		before = strings.TrimRight(before, " \t\r\n") // a dash stays, as it starts another record
		return before[strings.LastIndexByte(before, '\n')+1:]
	}
	if end := strings.IndexAny(rest, brackets); end >= 0 {
		rest = rest[:end]
	}
	return before[max(strings.LastIndexAny(before, brackets), 0):] + " " + rest
}
