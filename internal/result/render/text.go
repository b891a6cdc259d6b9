// Package render turns outcomes into words. Every text that it returns is whole
// lines, and free of control bytes.
package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trigate/trigate/transcript"
)

// How much of a program's output a report shows.
const (
	excerptLines = 100 // half from the start, half from the end
	excerptWidth = 1000
)

// Excerpt returns text as whole lines, without the middle if it is long.
func Excerpt(text string) string {
	var b strings.Builder
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	n := 0
	for line := range strings.Lines(text) {
		n++
		switch {
		case n <= excerptLines/2 || n > total-excerptLines/2:
			b.WriteString(shorten(strings.TrimSuffix(line, "\n"), excerptWidth) + "\n")
		case n == excerptLines/2+1:
			fmt.Fprintf(&b, "... %d more lines\n", total-excerptLines)
		}
	}
	return b.String()
}

// shorten cuts text to that many bytes, between characters.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "..."
}

// streams shows what a run wrote.
func streams(run transcript.Run) (text string) {
	if run.Stderr != "" {
		text += "[stderr]\n" + Excerpt(run.Stderr)
	}
	if run.Stdout != "" {
		text += "[stdout]\n" + Excerpt(run.Stdout)
	}
	return text
}

// Printable escapes the bytes that would not stay text in a report: 0x16 forges
// an event of go test -json, and others drive a terminal.
func Printable(text string) string {
	unsafe := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' || r == utf8.RuneError }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// OneLine is Printable for a name, which must not start a line of its own.
func OneLine(text string) string { return strings.ReplaceAll(Printable(text), "\n", `\n`) }

// Count returns a number with its noun, which takes an s unless the number is 1.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
