// Package secret finds values in text however a program has encoded them, and
// replaces them: as they are, with the escapes of URLs, JSON, Go or HTML, in hex or
// UTF-16, and anywhere inside Base64.
package secret

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// StandIn returns the value that a secret has on a tape, and in a replay where it
// is not set. No encoding but hex and Base64 changes how it is spelled.
func StandIn(name string) string { return "trigate-secret-" + name }

// minEncoded is the length below which a value is not looked for in hex and
// Base64, where ordinary words and numbers would decode to it by chance.
const minEncoded = 4

// A Replacer replaces values. It is safe for concurrent use.
type Replacer struct {
	plain   matcher
	decoded matcher // the values that are looked for inside Base64
}

// NewReplacer takes values and their replacements in turn. Where two values start
// at one place the longer wins, and then the earlier. Empty values are ignored.
func NewReplacer(pairs ...string) *Replacer {
	r := new(Replacer)
	for p := range slices.Chunk(pairs, 2) {
		value, with := p[0], p[1]
		if value == "" {
			continue
		}
		r.plain.add(value, with)
		if len(value) >= minEncoded {
			r.decoded.add(value, with)
			r.plain.add(wide(value), wide(with))
			inHex, withHex := hex.EncodeToString([]byte(value)), hex.EncodeToString([]byte(with))
			r.plain.add(inHex, withHex)
			r.plain.add(strings.ToUpper(inHex), strings.ToUpper(withHex))
		}
	}
	r.plain.index()
	r.decoded.index()
	return r
}

// wide spells ASCII in UTF-16. Without the outer zero, it fits both byte orders.
func wide(text string) string { return strings.Join(strings.Split(text, ""), "\x00") }

// Replace returns text without the values. Base64 that contains one is encoded again
// in the standard form, so the result does not depend on what the value was.
func (r *Replacer) Replace(text string) string { return r.replace(text, false) }

// ReplaceInStyle is Replace for text that a program will read: Base64 keeps its
// alphabet, padding and escapes, as far as they can be seen.
func (r *Replacer) ReplaceInStyle(text string) string { return r.replace(text, true) }

func (r *Replacer) replace(text string, inStyle bool) string {
	text, _ = r.plain.replace(text)
	if len(r.decoded.pairs) > 0 {
		text, _ = r.replaceEncoded(text, inStyle, maxLayers)
	}
	return text
}

type pair struct{ value, with string }

// A matcher finds values that are written out, with or without escapes.
type matcher struct {
	pairs  []pair      // the longest first
	starts [256][]pair // those that a text may spell, by its first byte
}

// escapeStarts are the bytes that unescape looks at.
const escapeStarts = `%\&+`

func (m *matcher) add(value, with string) { m.pairs = append(m.pairs, pair{value, with}) }

func (m *matcher) index() {
	slices.SortStableFunc(m.pairs, func(a, b pair) int { return cmp.Compare(len(b.value), len(a.value)) })
	for _, p := range m.pairs {
		m.starts[p.value[0]] = append(m.starts[p.value[0]], p)
	}
	for _, c := range []byte(escapeStarts) {
		m.starts[c] = m.pairs
	}
}

// replace makes one pass, so that no replacement is replaced again. It also returns
// the offset of the first match, or -1.
func (m *matcher) replace(text string) (_ string, first int) {
	var out strings.Builder
	first, done := -1, 0
	for i := 0; i < len(text); i++ {
		for _, p := range m.starts[text[i]] {
			n := spelling(text[i:], p.value)
			if n < 0 {
				continue
			}
			if first < 0 {
				first = i
			}
			out.WriteString(text[done:i])
			out.WriteString(p.with)
			done = i + n
			i = done - 1
			break
		}
	}
	if first < 0 {
		return text, first
	}
	out.WriteString(text[done:])
	return out.String(), first
}

// spelling returns how many bytes at the start of text spell value, or -1. Each
// character may be escaped or not, as encoders differ in which ones they escape.
func spelling(text, value string) int {
	for i := range len(value) {
		if i == len(text) {
			return -1
		}
		if strings.IndexByte(escapeStarts, text[i]) >= 0 {
			if n := escapedSpelling(text[i:], value[i:]); n >= 0 {
				return i + n
			}
		}
		if text[i] != value[i] {
			return -1
		}
	}
	return len(value)
}

// escapedSpelling is spelling for text that starts with an escape.
func escapedSpelling(text, value string) int {
	try := func(meaning string, size int) int {
		if size == 0 || !strings.HasPrefix(value, meaning) {
			return -1
		}
		rest := spelling(text[size:], value[len(meaning):])
		if rest < 0 {
			return -1
		}
		return size + rest
	}
	n := try(unescape(text))
	if strings.HasPrefix(text, "%25") { // a URL inside a URL is escaped twice
		n = max(n, try(hexByte(text, len("%25"))))
	}
	if strings.HasPrefix(text, `\\`) { // and so is JSON inside JSON
		n = max(n, try(backslashTwice(text)))
	}
	return n
}

// unescape returns what the escape at the start of text means, and its size, which
// is 0 if there is none.
func unescape(text string) (meaning string, size int) {
	switch text[0] {
	case '+':
		return " ", 1
	case '%':
		return hexByte(text, len("%"))
	case '&':
		const longestEntity = len("&#x10FFFF;")
		size = strings.IndexByte(text[:min(len(text), longestEntity)], ';') + 1
		return html.UnescapeString(text[:size]), size
	default:
		return backslash(text)
	}
}

func hexByte(text string, at int) (meaning string, size int) {
	if len(text) < at+2 {
		return "", 0
	}
	b, err := hex.DecodeString(text[at : at+2])
	if err != nil {
		return "", 0
	}
	return string(b), at + 2
}

func backslashTwice(text string) (meaning string, size int) {
	if len(text) > 3 && text[2] == '\\' { // the escaped character needed an escape too
		return text[3:4], 4
	}
	meaning, size = backslash(text[1:])
	if size == 0 {
		return "", 0
	}
	return meaning, size + 1
}

func backslash(text string) (meaning string, size int) {
	if len(text) > 1 && strings.IndexByte(`/'"`, text[1]) >= 0 {
		return text[1:2], 2
	}
	const pairSize = len(`\ud83d\ude00`)
	isSurrogate := len(text) >= pairSize && strings.EqualFold(text[:3], `\ud`) && text[6:8] == `\u`
	if isSurrogate && json.Unmarshal([]byte(`"`+text[:pairSize]+`"`), &meaning) == nil && utf8.RuneCountInString(meaning) == 1 {
		return meaning, pairSize
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil:
		return "", 0
	case multibyte:
		return string(r), len(text) - len(rest)
	}
	return string([]byte{byte(r)}), len(text) - len(rest)
}
