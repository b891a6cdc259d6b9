package secret

import (
	"encoding/hex"
	"encoding/json"
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapeStarts are the bytes that unescape looks at.
const escapeStarts = "%\\&+'\"\x1b"

var startsEscape = setOf(escapeStarts)

func setOf(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }

// consistsOf reports whether text has no bytes but those.
func consistsOf(text, those string) bool { return strings.Trim(text, those) == "" }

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
	case '\\':
		return backslash(text)
	case '\x1b':
		return "", colour(text)
	}
	// How shells, SQL, YAML and CSV write a quote inside quotes.
	for _, quoted := range []string{`'\''`, `'"'"'`, `''`, `""`} {
		if strings.HasPrefix(text, quoted) {
			return text[:1], len(quoted)
		}
	}
	return "", 0
}

// unescapeTwice is unescape for a URL inside a URL, and JSON inside JSON.
func unescapeTwice(text string) (meaning string, size int) {
	switch {
	case strings.HasPrefix(text, "%25"):
		return hexByte(text, len("%25"))
	case strings.HasPrefix(text, `\\`):
		return backslashTwice(text)
	}
	return "", 0
}

// colour returns the size of the terminal's colour code at the start of text, or 0.
func colour(text string) int {
	parameters, ok := strings.CutPrefix(text, "\x1b[")
	rest := strings.TrimLeft(parameters, "0123456789;")
	if !ok || rest == "" || rest[0] != 'm' && rest[0] != 'K' {
		return 0
	}
	return len(text) - len(rest) + 1
}

func hexByte(text string, at int) (meaning string, size int) {
	if len(text) < at+2 {
		return "", 0
	}
	var b [1]byte
	if _, err := hex.Decode(b[:], []byte(text[at:at+2])); err != nil {
		return "", 0
	}
	return string(b[:]), at + 2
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
	if len(text) > 1 && ' ' <= text[1] && text[1] <= '~' && !isAlphanumeric(text[1]) { // a shell escapes any sign
		return text[1:2], 2
	}
	const pairSize = len(`\ud83d\ude00`)
	isSurrogate := len(text) >= pairSize && strings.EqualFold(text[:3], `\ud`) && text[6:8] == `\u`
	if isSurrogate {
		var pair string
		if json.Unmarshal([]byte(`"`+text[:pairSize]+`"`), &pair) == nil && utf8.RuneCountInString(pair) == 1 {
			return pair, pairSize
		}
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
