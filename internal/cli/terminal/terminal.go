// Package terminal measures and colours text for a terminal, and keeps a line of
// progress on it. Only tri links it.
package terminal

import (
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/trigate/trigate/internal/result/verdict"
)

// Columns returns the width of the terminal that w is, or 0 if it is none.
func Columns(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80 // a pseudo-terminal whose size nobody has set
}

// Rows returns the height of the terminal that w is.
func Rows(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if _, rows, err := term.GetSize(int(f.Fd())); err == nil && rows > 0 {
			return rows
		}
	}
	return 24 // as for Columns
}

// Cut returns the start of text that fits into that many columns, and the rest.
func Cut(text string, columns int) (start, rest string) {
	rest = text
	for state := -1; rest != ""; {
		var after string
		var width int
		_, after, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if width > columns {
			break
		}
		rest, columns = after, columns-width
	}
	return text[:len(text)-len(rest)], rest
}

// Width returns how many columns text takes: two for a wide character, none for
// a combining one.
func Width(text string) int { return uniseg.StringWidth(text) }

// Pad fills text with spaces up to that many columns.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-Width(text), 0))
}

// Truncate cuts text to that many columns, and ends it with tail if it had to.
func Truncate(text string, columns int, tail string) string {
	if Width(text) <= max(columns, 0) {
		return text
	}
	start, _ := Cut(text, columns-Width(tail))
	return start + tail
}

// A Style is the parameters of an SGR escape sequence.
type Style string

// The styles.
const (
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Bold    Style = "1"
	Faint   Style = "2"
	Reverse Style = "7"
)

// Apply returns text in that style.
func (s Style) Apply(text string) string {
	if text == "" || s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// HasColour reports whether w is a terminal whose user has not turned colour off.
func HasColour(w io.Writer) bool {
	return Columns(w) > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Paint returns text in the colour of v if w has colour, else as it is.
func Paint(w io.Writer, v verdict.Verdict, text string) string {
	if !HasColour(w) {
		return text
	}
	return [...]Style{verdict.Fail: Red, verdict.Hold: Yellow, verdict.Pass: Green}[v].Apply(text)
}
