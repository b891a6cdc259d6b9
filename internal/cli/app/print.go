package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/render"
)

// PrintJSON writes one indented document.
func PrintJSON[T any](w io.Writer, document T) error {
	var data bytes.Buffer
	out := json.NewEncoder(&data)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	if err := out.Encode(document); err != nil {
		return err
	}
	// GitHub takes ##[ for a command wherever it stands. In JSON it can only be in a string.
	_, err := w.Write(bytes.ReplaceAll(data.Bytes(), []byte("##["), []byte(`##\u005b`)))
	return err
}

// PlainLine returns others' text as one line that cannot drive a terminal.
func PlainLine(text string) string { return render.OneLine(report.WithoutColour(text)) }

// Printable keeps the text of a file, which an error may quote, from driving the terminal.
func Printable(err error) error { return errors.New(render.Printable(err.Error())) }
