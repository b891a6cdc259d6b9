package markdown

import (
	"iter"
	"slices"
	"strings"
)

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

// A step is a pattern with the line that takes its place, a line that is new,
// a pattern that is gone, or a ... that stays.
type step struct {
	old     *pattern // nil for a new line
	line    string   // "" for the last two
	covered []string // what a ... stands for
}

// align appends the steps that pair the patterns with the lines in the way that scores best.
func align(steps []step, old []pattern, lines []string) []step {
	if len(old) > 1 && int64(len(old))*int64(len(lines)) > maxCells {
		i, j := divide(old, lines)
		return align(align(steps, old[:i], lines[:j]), old[i:], lines[j:])
	}
	moves := bestMoves(old, lines)
	var covered []string
	for i, j := 0, 0; i < len(old) || j < len(lines); {
		atWildcard := i < len(old) && old[i].isAnyLines()
		switch moves[i][j] {
		case pair:
			steps = append(steps, step{old: &old[i], line: lines[j]})
			i, j = i+1, j+1
		case drop:
			steps, covered = append(steps, step{old: &old[i], covered: covered}), nil
			i++
		case insert:
			if atWildcard {
				covered = append(covered, lines[j])
			} else {
				steps = append(steps, step{line: lines[j]})
			}
			j++
		}
	}
	return steps
}

// matchesAnything reports whether a step keeps a wildcard that checks nothing: ... or a line of [..].
func (s step) matchesAnything() bool {
	if s.old == nil || !s.old.hasWildcard() {
		return false
	}
	return s.old.isAnyLines() || s.old.checked() == "" && s.old.matches(s.line)
}

// checked returns the text that a pattern asks for.
func (p pattern) checked() string { return strings.TrimSpace(strings.Join(p.pieces, "")) }

// confine removes the patterns that are gone. It also writes out each wildcard that would stand where
// checked text stood, since anything would pass there afterwards.
func confine(steps []step) (confined []step) {
	grown := make([]bool, len(steps))
	for start := 0; start < len(steps); {
		end := start
		for end < len(steps) && !steps[end].matchesAnything() {
			end++
		}
		run, hasBefore, hasAfter := steps[start:end], start > 0, end < len(steps)
		// A lone changed line is pinned by its place. Between two wildcards, or where others are gone,
		// any line could have been taken for it, so only a like one counts.
		isPinned := (!hasBefore || !hasAfter) && !slices.ContainsFunc(run, step.isLost)
		isAdrift := !isPinned && slices.ContainsFunc(run, step.wasChecked) && !slices.ContainsFunc(run, step.isAlike)
		if hasBefore && (isAdrift || startsWithLoss(slices.All(run))) {
			grown[start-1] = true
		}
		if hasAfter && (isAdrift || startsWithLoss(slices.Backward(run))) {
			grown[end] = true
		}
		start = end + 1
	}
	for i, s := range steps {
		if grown[i] {
			for _, line := range s.covered {
				confined = append(confined, step{line: line})
			}
			s.old = nil
		}
		if s.line != "" || s.matchesAnything() {
			confined = append(confined, s)
		}
	}
	return confined
}

func (s step) wasChecked() bool { return s.old != nil && s.old.checked() != "" }

// isAlike reports whether a step's line has at least half of the text that its pattern checked at its ends.
func (s step) isAlike() bool {
	if !s.wasChecked() || s.line == "" {
		return false
	}
	same := s.old.score(s.line) - pairScore - strings.Count(s.line, "\n")
	return 2*same >= min(len(s.old.checked()), maxLikeness)
}

// isLost reports whether checked text has nothing but white space in its place.
func (s step) isLost() bool { return s.wasChecked() && strings.TrimSpace(s.line) == "" }

// startsWithLoss reports whether checked text is lost next to a wildcard. White space that is
// left between them keeps them apart, unless the lost text had some on its other side too.
func startsWithLoss(run iter.Seq2[int, step]) bool {
	isApart, lost, lostSpace := false, false, false
	for _, s := range run {
		switch {
		case strings.TrimSpace(s.line) != "":
			return lost && lostSpace
		case s.isLost() && !isApart:
			return true
		case s.isLost():
			lost = true
		case s.line == "":
			lostSpace = true
		default:
			isApart = true
		}
	}
	return lost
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
