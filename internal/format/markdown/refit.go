package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
)

// refit returns lines of expected output that match a stream, and keep all the
// old wildcards that still fit. A wildcard never grows over a line that was
// checked: where that line changed, the one that took its place is written out.
func refit(old []pattern, output string, m margin, isStderr bool) (stored []string) {
	switch {
	case matchStream(old, output):
		for _, p := range old {
			stored = append(stored, p.stored)
		}
	case slices.ContainsFunc(old, pattern.hasWildcard):
		for _, s := range align(nil, old, slices.Collect(strings.Lines(output))) {
			stored = s.appendTo(stored, m, isStderr)
		}
	default:
		for line := range strings.Lines(output) {
			stored = append(stored, m.spell(line, isStderr))
		}
	}
	if last := len(stored) - 1; last >= 0 && stored[last] == "" && !isStderr {
		stored[last] = escape.Line("\n") // it would be layout
	}
	return stored
}

func (s step) appendTo(stored []string, m margin, isStderr bool) []string {
	switch {
	case s.old != nil && s.old.isAnyLines():
		// Nothing can follow a line that has no newline.
		if n := len(stored); n > 0 && isUnended(stored[n-1]) {
			return slices.Insert(stored, n-1, anyLines)
		}
		return append(stored, anyLines)
	case s.old != nil && s.old.matches(s.line):
		return append(stored, s.old.stored)
	}
	line := m.spell(s.line, isStderr)
	if s.old == nil || !s.old.hasWildcard() || escape.Is(line) {
		return append(stored, line)
	}
	kept := keepWildcards(s.old.pieces, s.line)
	// Beside other text a wildcard could spell something else, so the line is read back.
	if again, err := parsePattern(kept); err == nil && !again.isAnyLines() && again.matches(s.line) && (isStderr || !m.misreads(kept)) {
		line = kept
	}
	return append(stored, line)
}

func isUnended(stored string) bool {
	p, _ := parsePattern(stored) // it was read or written here
	return p.unended()
}

var token = regexp.MustCompile(`(?s)\pL+|\d+|.`)

// keepWildcards returns a changed line, without its newline, with its [..] still in
// it: "took [..] ms for 3 files" stays so for 4 files. Its words are aligned as lines are.
// If less than half of the old text is left, it is another line, and keeps none.
func keepWildcards(pieces []string, line string) string {
	line = strings.TrimSuffix(line, "\n")
	var old []pattern
	checked := 0
	for i, piece := range pieces {
		if i > 0 {
			old = append(old, pattern{})
		}
		for _, text := range token.FindAllString(strings.TrimSuffix(piece, "\n"), -1) {
			old = append(old, pattern{pieces: []string{text}})
			checked += len(strings.TrimSpace(text))
		}
	}
	var kept strings.Builder
	same := 0
	for _, s := range align(nil, old, token.FindAllString(line, -1)) {
		switch {
		case s.old != nil && s.old.isAnyLines():
			kept.WriteString(anyText)
		case s.old != nil && s.old.matches(s.line):
			same += len(strings.TrimSpace(s.line))
		}
		kept.WriteString(s.line)
	}
	if same == 0 || 2*same < checked {
		return line
	}
	return kept.String()
}
