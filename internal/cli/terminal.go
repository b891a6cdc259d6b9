package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/trigate/trigate/internal/verdict"
)

// terminalWidth returns the width of the terminal that w is, or 0 if it is none.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// paint returns text in the colour of v if w is a terminal, else as it is.
func paint(w io.Writer, v verdict.Verdict, text string) string {
	if terminalWidth(w) == 0 {
		return text
	}
	colours := [...]string{verdict.Fail: "\x1b[31m", verdict.Hold: "\x1b[33m", verdict.Pass: "\x1b[32m"}
	return colours[v] + text + "\x1b[0m"
}
