package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/trigate/trigate/internal/escape"
)

// refit returns lines of expected output that match a stream, and keep all the
// old wildcards that still fit. A wildcard never grows over a line that was
// checked: where that line changed, the one that took its place is written out.
func refit(old []pattern, output string, m margin, isStderr bool) []string {
	r := refitter{margin: m, isStderr: isStderr}
	switch lines := slices.Collect(strings.Lines(output)); {
	case matchStream(old, output):
		for _, p := range old {
			r.out = append(r.out, p.stored)
		}
	case slices.ContainsFunc(old, pattern.hasWildcard):
		r.align(old, lines)
	default:
		r.writeAll(lines)
	}
	if last := len(r.out) - 1; last >= 0 && r.out[last] == "" && !isStderr {
		r.out[last] = escape.Line("\n") // it would be layout
	}
	return r.out
}

type refitter struct {
	margin   margin
	isStderr bool
	out      []string
}

func (r *refitter) writeAll(lines []string) {
	for _, line := range lines {
		r.out = append(r.out, r.margin.spell(line, r.isStderr))
	}
}

// add appends a pattern, unless nothing can follow the line before it.
func (r *refitter) add(p pattern) {
	if n := len(r.out); n > 0 && p.isAnyLines() {
		if before, _ := parsePattern(r.out[n-1]); before.unended() {
			r.out = slices.Insert(r.out, n-1, p.stored)
			return
		}
	}
	r.out = append(r.out, p.stored)
}

// The moves of an alignment, and what each is worth. An unchanged line outweighs
// any likeness, and one with a wildcard outweighs that.
type move uint8

const (
	pair   move = iota // a pattern and a line go together
	drop               // a pattern has no line
	insert             // a line has no pattern, or falls to the ... before it

	pairScore     = 4 // and up to maxLikeness more
	maxLikeness   = 64
	matchScore    = 1 << 8
	wildcardScore = 1 << 9
	insertScore   = -1

	// maxCells bounds the table of one alignment, at a byte for each cell.
	maxCells = 1 << 22
)

// align pairs the patterns with the lines in the way that scores best.
func (r *refitter) align(old []pattern, lines []string) {
	if len(old) > 1 && int64(len(old))*int64(len(lines)) > maxCells {
		i, j := divide(old, lines)
		r.align(old[:i], lines[:j])
		r.align(old[i:], lines[j:])
		return
	}
	moves := bestMoves(old, lines)
	for i, j := 0, 0; i < len(old) || j < len(lines); {
		switch moves[i][j] {
		case pair:
			r.replace(old[i], lines[j])
			i, j = i+1, j+1
		case drop:
			if old[i].isAnyLines() {
				r.add(old[i])
			}
			i++
		case insert:
			if i == len(old) || !old[i].isAnyLines() {
				r.writeAll(lines[j : j+1])
			}
			j++
		}
	}
}

// bestMoves returns, for each rest of the patterns and of the lines, the first move of its best alignment.
func bestMoves(old []pattern, lines []string) [][]move {
	moves := make([][]move, len(old)+1)
	scores, below := make([]int, len(lines)+1), make([]int, len(lines)+1)
	moves[len(old)] = slices.Repeat([]move{insert}, len(lines)+1)
	for j := range below {
		below[j] = insertScore * (len(lines) - j)
	}
	for i, p := range slices.Backward(old) {
		row := slices.Repeat([]move{drop}, len(lines)+1)
		copy(scores, below)
		for j, line := range slices.Backward(lines) {
			consider := func(m move, score int) {
				if score >= scores[j] {
					row[j], scores[j] = m, score
				}
			}
			if p.isAnyLines() {
				consider(insert, scores[j+1])
				continue
			}
			consider(insert, scores[j+1]+insertScore)
			consider(pair, below[j+1]+p.score(line))
		}
		moves[i], scores, below = row, below, scores
	}
	return moves
}

func (p pattern) score(line string) int {
	switch matches := p.matches(line); {
	case matches && p.hasWildcard():
		return wildcardScore
	case matches:
		return matchScore
	}
	head, tail := p.pieces[0], p.pieces[len(p.pieces)-1]
	start, end := 0, 0
	for start < min(len(head), len(line), maxLikeness/2) && head[start] == line[start] {
		start++
	}
	for end < min(len(tail), len(line), maxLikeness/2) && tail[len(tail)-1-end] == line[len(line)-1-end] {
		end++
	}
	return pairScore + start + end
}

// divide returns where to cut a large alignment in two: at a pattern near the
// middle that matches exactly one line, or failing that at both middles.
func divide(old []pattern, lines []string) (i, j int) {
	const tries = 16
	middle := len(old) / 2
	for i = middle; i < min(middle+tries, len(old)); i++ {
		if old[i].isAnyLines() {
			continue
		}
		j = slices.IndexFunc(lines, old[i].matches)
		if j >= 0 && !slices.ContainsFunc(lines[j+1:], old[i].matches) {
			return i, j
		}
	}
	return middle, len(lines) / 2
}

// replace writes the line that took the place of p.
func (r *refitter) replace(p pattern, line string) {
	if p.matches(line) {
		r.add(p)
		return
	}
	stored := r.margin.spell(line, r.isStderr)
	if p.hasWildcard() && !escape.Is(stored) {
		kept := keepWildcards(p.pieces, line)
		// A wildcard beside other text can spell something else, as in "[exit [..]".
		if again, err := parsePattern(kept); err == nil && again.matches(line) && (r.isStderr || !r.margin.misreads(kept)) {
			stored = kept
		}
	}
	r.out = append(r.out, stored)
}

// keepWildcards returns a changed line, without its newline, with each [..] whose
// neighbours are still there: "took [..] ms for 3 files" stays so for 4 files.
func keepWildcards(pieces []string, line string) string {
	var kept strings.Builder
	for i, left := range pieces[:len(pieces)-1] {
		from, found := 0, i == 0 && left == ""
		if word := lastWord(left); word != "" {
			// The whole piece is the better guide, where it is unchanged.
			if strings.Contains(line, left) {
				word = left
			}
			from = strings.Index(line, word) + len(word)
			found = from >= len(word)
		}
		right := firstWord(pieces[i+1])
		if !found || right == "" {
			continue
		}
		if length := strings.Index(line[from:], right); length >= 0 {
			kept.WriteString(line[:from] + anyText)
			line = line[from+length:]
		}
	}
	return strings.TrimSuffix(kept.String()+line, "\n")
}

// lastWord returns the last word of text with the white space after it, or "" if it has none.
func lastWord(text string) string {
	trimmed := strings.TrimRightFunc(text, unicode.IsSpace)
	if trimmed == "" {
		return ""
	}
	return text[strings.LastIndexAny(trimmed, " \t")+1:]
}

// firstWord returns the first word of text with the white space before it. The end of the line counts as a word.
func firstWord(text string) string {
	trimmed := strings.TrimLeft(text, " \t")
	if trimmed == "" || trimmed == "\n" {
		return strings.TrimRight(text, " \t")
	}
	end := strings.IndexAny(trimmed, " \t\n")
	if end < 0 {
		return text
	}
	return text[:len(text)-len(trimmed)+end]
}
