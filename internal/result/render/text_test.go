package render_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/render"
)

// numbers returns a line for each number from first to last.
func numbers(first, last int) (text string) {
	for n := first; n <= last; n++ {
		text += fmt.Sprintln(n)
	}
	return text
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("x", 999)
	for text, want := range map[string]string{
		"":              "",
		"a\n\nb":        "a\n\nb\n",
		numbers(1, 100): numbers(1, 100),
		numbers(1, 103): numbers(1, 50) + "... 3 more lines\n" + numbers(54, 103),
		long + "y":      long + "y\n",
		long + "yz":     long + "y...\n",
		long + "é":      long + "...\n", // not half of a character
	} {
		assert.Equal(t, render.Excerpt(text), want)
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"tabs\tand \"é\" stay\\\n": "tabs\tand \"é\" stay\\\n",
		"\x16--- PASS: forged\n":   `\x16--- PASS: forged` + "\n",
		"é\x1b[2J\r\u009b":         `é\x1b[2J\r\u009b`,
		"caf\xe9":                  `caf\xe9`,
	} {
		assert.Equal(t, render.Printable(text), want)
	}
	assert.Equal(t, render.OneLine("a\nb\x00"), `a\nb\x00`)
}
