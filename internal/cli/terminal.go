package cli

import (
	"io"

	"github.com/trigate/trigate/internal/terminal"
	"github.com/trigate/trigate/internal/verdict"
)

func terminalWidth(w io.Writer) int { return terminal.Columns(w) }

func paint(w io.Writer, v verdict.Verdict, text string) string { return terminal.Paint(w, v, text) }
