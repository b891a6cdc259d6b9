package markdown

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
	"github.com/trigate/trigate/transcript"
)

// A pattern is one line of expected output.
type pattern struct {
	stored string // as the block has it, without the mark of its stream
	index  int    // among the lines of its command's expected output
	// pieces are the texts around each [..], with the newline in the last. The line ... has none.
	pieces []string
}

func parsePattern(stored string) (pattern, error) {
	if isBlank(stored) { // in a list, Markdown keeps none of its white space
		return pattern{pieces: []string{"\n"}}, nil
	}
	p := pattern{stored: stored}
	if stored == anyLines {
		return p, nil
	}
	if !escape.Is(stored) {
		p.pieces = strings.Split(stored+"\n", anyText)
		return p, nil
	}
	line, err := escape.Decode(stored)
	if err != nil {
		return p, fmt.Errorf("found %.80q, want one Go-quoted string after the backslash", stored)
	}
	if line == "" || strings.Contains(line[:len(line)-1], "\n") {
		return p, errors.New(`an escaped line stands for one line of output: it cannot be empty, and \n can only end it`)
	}
	p.pieces = []string{line}
	return p, nil
}

func (p pattern) isAnyLines() bool  { return p.pieces == nil }
func (p pattern) hasWildcard() bool { return len(p.pieces) != 1 }

func (p pattern) unended() bool {
	return len(p.pieces) == 1 && !strings.HasSuffix(p.pieces[0], "\n")
}

// matches reports whether p, which is not the line ..., matches a line with its newline.
func (p pattern) matches(line string) bool {
	if len(p.pieces) == 1 {
		return line == p.pieces[0]
	}
	rest, starts := strings.CutPrefix(line, p.pieces[0])
	rest, ends := strings.CutSuffix(rest, p.pieces[len(p.pieces)-1])
	if !starts || !ends {
		return false
	}
	// Taking each piece at its first place leaves the most room for the others,
	// so there is never a reason to go back.
	for _, piece := range p.pieces[1 : len(p.pieces)-1] {
		_, after, found := strings.Cut(rest, piece)
		if !found {
			return false
		}
		rest = after
	}
	return true
}

// matchStream reports whether the patterns match the whole of a stream.
func matchStream(patterns []pattern, output string) bool {
	// Up to the first ... the lines are paired, and need no list.
	for len(patterns) > 0 && !patterns[0].isAnyLines() {
		end := strings.IndexByte(output, '\n') + 1
		if end == 0 {
			end = len(output)
		}
		if !patterns[0].matches(output[:end]) {
			return false
		}
		patterns, output = patterns[1:], output[end:]
	}
	if len(patterns) <= 1 {
		return len(patterns) == 1 || output == ""
	}
	// As within a line, each run between two ... is taken at its first place.
	lines := slices.Collect(strings.Lines(output))
	for {
		patterns = patterns[1:]
		next := slices.IndexFunc(patterns, pattern.isAnyLines)
		if next < 0 {
			return len(lines) >= len(patterns) && firstMisfit(patterns, lines[len(lines)-len(patterns):]) < 0
		}
		at := find(patterns[:next], lines)
		if at < 0 {
			return false
		}
		patterns, lines = patterns[next:], lines[at+next:]
	}
}

// firstMisfit returns the index of the first pattern that its line does not match, or -1.
func firstMisfit(run []pattern, lines []string) int {
	for i, p := range run {
		if !p.matches(lines[i]) {
			return i
		}
	}
	return -1
}

// find returns the first index at which the lines match a run of patterns, or -1.
func find(run []pattern, lines []string) int {
	// In repetitive output a place fails for the same pattern, or on the same line,
	// as the place before it. Trying those two first saves comparing the whole run.
	misfit := 0
	for at := 0; at+len(run) <= len(lines); at++ {
		if misfit > 0 && !run[misfit-1].matches(lines[at+misfit-1]) {
			misfit--
			continue
		}
		if misfit > 0 && !run[misfit].matches(lines[at+misfit]) {
			continue
		}
		misfit = firstMisfit(run, lines[at:])
		if misfit < 0 {
			return at
		}
	}
	return -1
}

// Matches reports whether a result is what the command must give.
func (c *Command) Matches(run transcript.Run) bool {
	return !c.exitUnknown && c.exit == run.Exit && matchStream(c.stdout, run.Stdout) && matchStream(c.stderr, run.Stderr)
}

// Loose returns the expected output as it is written if it has a wildcard, and else "".
func (c *Command) Loose() string {
	if !slices.ContainsFunc(slices.Concat(c.stdout, c.stderr), pattern.hasWildcard) {
		return ""
	}
	return strings.Join(c.stored, "\n")
}
