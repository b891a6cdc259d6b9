// Package unfit recognises output that must not become an expectation, whichever way it came in:
// what has the present time in it, and what a scrub has left nothing of.
package unfit

import (
	"regexp"
	"strings"
)

// anyText has a bit of everything, so a pattern that leaves nothing of it would leave
// nothing of any output.
const anyText = "Any text, at all: 12 /x_y\n(and) more?\n"

// MatchesEverything reports whether replacing the pattern makes all outputs alike.
func MatchesEverything(pattern *regexp.Regexp) bool {
	return IsBlank(pattern.ReplaceAllString(anyText, ""))
}

// IsBlank reports whether text is only white space.
func IsBlank(text string) bool { return strings.TrimSpace(text) == "" }
