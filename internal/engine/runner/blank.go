package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/transcript"
)

// anyText has a bit of everything, so a pattern that leaves nothing of it would leave
// nothing of any output.
const anyText = "Any text, at all: 12 /x_y\n(and) more?\n"

func matchesEverything(pattern *regexp.Regexp) bool {
	return isBlank(pattern.ReplaceAllString(anyText, ""))
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// wroteNothing reports whether the runs have nothing in them but their statuses.
func (a *Attempt) wroteNothing() bool {
	for _, run := range a.Runs {
		hasContent := func(f transcript.File) bool { return !isBlank(f.Content) }
		if !isBlank(run.Stdout) || !isBlank(run.Stderr) || slices.ContainsFunc(run.Files, hasContent) {
			return false
		}
	}
	return true
}

// ScrubbedAll reports whether the case wrote something, and its scrubs left none of it.
func (a *Attempt) ScrubbedAll() bool {
	rules, _ := a.rules(a.work.Case) // an error has already failed the case
	if !a.wrote || len(rules) == 0 {
		return false
	}
	return a.wroteNothing() || slices.ContainsFunc(slices.Collect(rules.Patterns), matchesEverything)
}
