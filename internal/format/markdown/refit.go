package markdown

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
	"github.com/trigate/trigate/transcript"
)

// A fitted line is one of new expected output.
type fitted struct {
	text  string // with the mark of its stream
	kept  bool   // it is the old line at index, as that is written
	index int    // or else it belongs near there
}

// Lines returns expected output that run matches, and that is as close to the
// command's own as it can be.
func (c *Command) Lines(run transcript.Run) []string { return texts(c.fit(run)) }

func texts(lines []fitted) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = line.text
	}
	return all
}

func (c *Command) fit(run transcript.Run) []fitted {
	stdout, stderr := c.refit(c.stdout, run.Stdout, false), c.refit(c.stderr, run.Stderr, true)
	// A person may have mixed the two streams as a terminal does.
	lines := make([]fitted, 0, len(stdout)+len(stderr)+1)
	for len(stdout) > 0 && len(stderr) > 0 {
		if stdout[0].index <= stderr[0].index {
			lines, stdout = append(lines, stdout[0]), stdout[1:]
		} else {
			lines, stderr = append(lines, stderr[0]), stderr[1:]
		}
	}
	lines = append(append(lines, stdout...), stderr...)
	switch last := len(c.stored) - 1; {
	case c.status != "" && !c.exitUnknown && c.exit == run.Exit:
		lines = append(lines, fitted{text: c.stored[last], kept: true, index: last})
	case run.Exit != 0:
		lines = append(lines, fitted{text: statusStart + strconv.Itoa(run.Exit) + "]"})
	}
	if last := len(lines) - 1; last >= 0 && isBlank(lines[last].text) {
		lines[last] = fitted{text: escape.Line("\n")} // it would be layout
	}
	return lines
}

// refit returns lines of expected output that match a stream. An old line that still fits stays as it is
// written. A wildcard never grows over a line that was checked: where that line changed, the one that took
// its place is written out.
func (c *Command) refit(old []pattern, output string, isStderr bool) (lines []fitted) {
	index := -1 // where a new line belongs: stdout comes first, and stderr last
	if isStderr {
		index = len(c.stored)
	}
	if len(old) > 0 {
		index = old[0].index
	}
	steps := c.steps(old, output)
	for i, s := range steps {
		if s.old != nil {
			index = s.old.index
		}
		if s.old != nil && (s.old.isAnyLines() || s.line == "" || s.old.matches(s.line)) {
			lines = append(lines, fitted{text: c.stored[index], kept: true, index: index})
			// Nothing can follow a line that has no newline.
			if i > 0 && steps[i-1].line != "" && !strings.HasSuffix(steps[i-1].line, "\n") {
				lines[i-1], lines[i], steps[i] = lines[i], lines[i-1], steps[i-1]
			}
			continue
		}
		text := s.spell(c.margin, isStderr)
		switch isLast := i == len(steps)-1; {
		case isStderr:
			text = strings.TrimSuffix(stderrMark+" "+text, " ")
		case isLast && (text == "" || advice(text, true) != ""): // it would be layout, or pass for a comment
			text = escape.Line(s.line)
		case i == 0 && c.adviceBelow(text) != "":
			text = escape.Line(s.line)
		}
		lines = append(lines, fitted{text: text, index: index})
	}
	return lines
}

// steps pairs a stream's old patterns with its lines. If the whole stream matches, no step has a line.
func (c *Command) steps(old []pattern, output string) (steps []step) {
	if matchStream(old, output) {
		for i := range old {
			steps = append(steps, step{old: &old[i]})
		}
		return steps
	}
	lines := slices.Collect(strings.Lines(output))
	isMixed := len(c.stdout) > 0 && len(c.stderr) > 0 && c.stderr[0].index < c.stdout[len(c.stdout)-1].index
	if isMixed || slices.ContainsFunc(old, pattern.hasWildcard) {
		return confine(align(nil, old, lines))
	}
	// Here only the spelling of each line matters, which takes no alignment.
	unused := make(map[string][]*pattern, len(old))
	for i := range old {
		unused[old[i].pieces[0]] = append(unused[old[i].pieces[0]], &old[i])
	}
	for _, line := range lines {
		s := step{line: line}
		if same := unused[line]; len(same) > 0 {
			s.old, unused[line] = same[0], same[1:]
		}
		steps = append(steps, s)
	}
	return steps
}

// spell returns a line that is new or has changed, without the mark of its stream.
func (s step) spell(m margin, isStderr bool) string {
	line := m.spell(s.line, isStderr)
	if s.old == nil || !s.old.hasWildcard() || escape.Is(line) {
		return line
	}
	kept := keepWildcards(s.old.pieces, s.line)
	// Beside other text a wildcard could spell something else, so the line is read back.
	again, err := parsePattern(kept)
	if err != nil || again.isAnyLines() || !again.matches(s.line) || !isStderr && m.misreads(kept) {
		return line
	}
	return kept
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
	for _, s := range confine(align(nil, old, token.FindAllString(line, -1))) {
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
