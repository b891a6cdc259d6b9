package transcript

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	bom    = "\uFEFF"
	escape = `\ `
)

// trimEnd cuts a stored line's LF or CRLF.
func trimEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

func isMarker(line string) bool {
	return strings.HasPrefix(line, "-- ") && strings.HasSuffix(line, " --")
}

// decodeLine returns the bytes that a stored line, without its end, stands for.
func decodeLine(line string) (string, error) {
	if !strings.HasPrefix(line, escape+`"`) {
		return line + "\n", nil
	}
	if !utf8.ValidString(line) { // Unquote would put U+FFFD in its place
		return "", strconv.ErrSyntax
	}
	return strconv.Unquote(line[len(escape):])
}

// needsEscape reports whether an editor, git or the parser could damage a line
// of output, given without its newline.
func needsEscape(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	return unicode.IsSpace(last) || isMarker(line) || strings.HasPrefix(line, escape) || isConflict(line) ||
		!utf8.ValidString(line) || strings.ContainsFunc(line, isFragile)
}

func isFragile(r rune) bool {
	if r < 0xA0 {
		return unicode.IsControl(r) && r != '\t'
	}
	return r == '\uFEFF' || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// isConflict reports whether git would take line for part of a merge conflict.
func isConflict(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return word == "<<<<<<<" || word == "|||||||" || word == "=======" || word == ">>>>>>>"
}

// encodeName returns a case's or a file's name as a marker holds it.
func encodeName(name string) string {
	if name == "" || name[0] == '"' || name != strings.TrimSpace(name) || needsEscape(name) {
		return strconv.Quote(name)
	}
	return name
}

func decodeName(stored string) (string, error) {
	if strings.HasPrefix(stored, `"`) {
		return strconv.Unquote(stored)
	}
	return stored, nil
}
