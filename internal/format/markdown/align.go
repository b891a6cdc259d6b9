package markdown

import "slices"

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

// A step is a pattern with the line that takes its place, a line that is new, or
// a ... that stays. What is gone, and what a ... covers, has no step.
type step struct {
	old  *pattern // nil for a new line
	line string
}

// align appends the steps that pair the patterns with the lines in the way that scores best.
func align(steps []step, old []pattern, lines []string) []step {
	if len(old) > 1 && int64(len(old))*int64(len(lines)) > maxCells {
		i, j := divide(old, lines)
		return align(align(steps, old[:i], lines[:j]), old[i:], lines[j:])
	}
	moves := bestMoves(old, lines)
	for i, j := 0, 0; i < len(old) || j < len(lines); {
		atWildcard := i < len(old) && old[i].isAnyLines()
		switch moves[i][j] {
		case pair:
			steps = append(steps, step{&old[i], lines[j]})
			i, j = i+1, j+1
		case drop:
			if atWildcard {
				steps = append(steps, step{old: &old[i]})
			}
			i++
		case insert:
			if !atWildcard {
				steps = append(steps, step{line: lines[j]})
			}
			j++
		}
	}
	return steps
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
