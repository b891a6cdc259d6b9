// Package escape spells any line of output so that it survives in a text file.
// A line of backslash, space and a Go-quoted string stands for exactly the quoted
// bytes. Transcripts and Markdown cases share this spelling.
package escape

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Prefix leads an escaped line.
const Prefix = `\ `

// Line returns the escaped form of a line of output, given with its newline if it has one.
func Line(line string) string { return Prefix + strconv.Quote(line) }

// Is reports whether a stored line is an escaped one.
func Is(stored string) bool { return strings.HasPrefix(stored, Prefix+`"`) }

// Decode returns the bytes that a stored line, without its end, stands for.
func Decode(stored string) (string, error) {
	if !Is(stored) {
		return stored + "\n", nil
	}
	if !utf8.ValidString(stored) { // Unquote would put U+FFFD in its place
		return "", strconv.ErrSyntax
	}
	return strconv.Unquote(stored[len(Prefix):])
}

// Needed reports whether an editor, git or Decode could damage a line of output,
// given without its newline. Each format adds the lines that it gives a meaning.
func Needed(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	return unicode.IsSpace(last) || strings.HasPrefix(line, Prefix) || IsConflict(line) ||
		!utf8.ValidString(line) || strings.ContainsFunc(line, isFragile)
}

func isFragile(r rune) bool {
	if r < 0xA0 {
		return unicode.IsControl(r) && r != '\t'
	}
	return r == '\uFEFF' || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// IsConflict reports whether git would take line for part of a merge conflict.
func IsConflict(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return word == "<<<<<<<" || word == "|||||||" || word == "=======" || word == ">>>>>>>"
}
