package suite

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/verdict"
	"github.com/trigate/trigate/transcript"
)

// How much of a program's output a report shows.
const (
	excerptLines = 100 // half from the start, half from the end
	excerptWidth = 1000
)

// excerpt returns text as whole lines, without the middle if it is long.
func excerpt(text string) string {
	var b strings.Builder
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	n := 0
	for line := range strings.Lines(text) {
		switch n++; {
		case n <= excerptLines/2 || n > total-excerptLines/2:
			if line = strings.TrimSuffix(line, "\n"); len(line) > excerptWidth {
				line = strings.ToValidUTF8(line[:excerptWidth], "") + "..."
			}
			b.WriteString(line + "\n")
		case n == excerptLines/2+1:
			fmt.Fprintf(&b, "... %d more lines\n", total-excerptLines)
		}
	}
	return b.String()
}

// streams shows what a run wrote.
func streams(run transcript.Run) (text string) {
	if run.Stderr != "" {
		text += "[stderr]\n" + excerpt(run.Stderr)
	}
	if run.Stdout != "" {
		text += "[stdout]\n" + excerpt(run.Stdout)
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

// BlockReport returns a test block's own messages as whole lines.
func BlockReport(b runner.Block) string {
	var text strings.Builder
	for _, message := range b.Messages {
		if b.Verdict == verdict.Hold && !strings.HasPrefix(message, "HOLD: ") {
			message = "HOLD: " + message
		}
		text.WriteString(message + "\n")
	}
	return Printable(excerpt(text.String()))
}
