package transcript

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
)

// Format returns the text of a transcript that contains the cases, in their order.
// Parse reads it back to equal cases, if they have distinct names or are a single
// one without a name.
func Format(cases ...Case) []byte {
	var b []byte
	for i := range cases {
		c := &cases[i]
		if c.Name != "" {
			b = fmt.Appendf(b, "-- case %s --\n", encodeName(c.Name))
		}
		untitled := 0
		for _, run := range c.Runs {
			switch {
			case c.Stepped && run.Title != "":
				b = fmt.Appendf(b, "-- step %s --\n", encodeTitle(run.Title))
			case c.Stepped:
				untitled++
				b = fmt.Appendf(b, "-- step %d --\n", untitled)
			}
			b = appendRun(b, run)
		}
	}
	return b
}

// encodeTitle quotes a title that would read as a step's number.
func encodeTitle(title string) string {
	if isNumber(title) {
		return strconv.Quote(title)
	}
	return encodeName(title)
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789 ") == "" }

func appendRun(b []byte, run Run) []byte {
	b = appendSection(fmt.Appendf(b, "exit=%d\n", run.Exit), run.Stderr)
	if run.Stdout != "" {
		b = appendSection(append(b, "-- stdout --\n"...), run.Stdout)
	}
	for _, f := range run.Files {
		b = appendSection(fmt.Appendf(b, "-- file %s --\n", encodeName(f.Name)), f.Content)
	}
	return b
}

func appendSection(b []byte, content string) []byte {
	left := len(content)
	for line := range strings.Lines(content) {
		left -= len(line)
		body, ended := strings.CutSuffix(line, "\n")
		if !ended || body == "" && left == 0 || needsEscape(body) {
			b = append(append(b, escape.Line(line)...), '\n')
		} else {
			b = append(b, line...)
		}
	}
	return b
}
