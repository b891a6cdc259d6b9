package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/transcript"
)

// A Breakage is a sign that a run is no result to keep, although it has a status.
// An update records it only under kind = "fault" or "crash". The zero Breakage is none.
type Breakage struct {
	FailedTest bool   // an assertion of the program's own failed
	Crash      string // how it crashed, as in "the program panics"
}

// CrashOfStatus says what a status shows in any runtime, or "". Windows has no
// signals, and gives a crash a status of which both top bits are set.
func CrashOfStatus(exit int) string {
	const errorSeverity, facility = 0xC000_0000, 0xFFFF_0000
	if status := uint32(exit); status&facility == errorSeverity { // a 32-bit int has it as a negative number
		return fmt.Sprintf("the program crashed with the Windows status 0x%08X", status)
	}
	return ""
}

// A SharedError is one that every case of the suite is going to have, such as a
// missing program. A report says it once.
type SharedError struct{ error }

// Shared marks err as a SharedError.
func Shared(err error) error { return SharedError{err} }

// Unwrap returns the cause.
func (e SharedError) Unwrap() error { return e.error }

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
	return a.wrote && len(rules) > 0 && (a.wroteNothing() || slices.ContainsFunc(slices.Collect(rules.Patterns), matchesEverything))
}
