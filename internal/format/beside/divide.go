package beside

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

// haveSameSteps reports whether each step of one block stands for that of the other. If not,
// a step cannot be accepted alone, since those after it have moved.
func haveSameSteps(want, got *transcript.Case) bool {
	sameTitle := func(a, b transcript.Run) bool { return a.Title == b.Title }
	return want.Stepped && got.Stepped && slices.EqualFunc(want.Runs, got.Runs, sameTitle)
}

// step returns a block of the i-th run of another.
func step(block *transcript.Case, i int) *transcript.Case {
	run := block.Runs[i]
	run.Title = ""
	return &transcript.Case{Runs: []transcript.Run{run}}
}

// units returns a Unit for each step that differs, or one for all of two blocks.
func units(want, got *transcript.Case) (all []outcome.Unit) {
	if !haveSameSteps(want, got) {
		return []outcome.Unit{unit(want, got)}
	}
	for i := range got.Runs {
		if was, now := step(want, i), step(got, i); !was.Equal(now) {
			all = append(all, unit(was, now))
		}
	}
	return all
}

func unit(want, got *transcript.Case) (u outcome.Unit) {
	// With its old statuses, the result differs from the expectation only in its text.
	sameStatuses := *got
	sameStatuses.Runs = slices.Clone(got.Runs)
	for i, old := range counterparts(want.Runs, got.Runs) {
		if old < 0 || want.Runs[old].Exit == got.Runs[i].Exit {
			continue
		}
		was, now := want.Runs[old].Exit, got.Runs[i].Exit
		u.Statuses = append(u.Statuses, outcome.StatusChange{Was: strconv.Itoa(was), Now: strconv.Itoa(now)})
		sameStatuses.Runs[i].Exit = was
	}
	u.Want, u.Got = text(want), text(&sameStatuses)
	return u
}

// Divide is the outcome.Divider of a block, whose pieces are its steps.
func Divide(file string, line int, old, now string) (pieces []outcome.Piece) {
	before, errBefore := transcript.Parse(file, []byte(old))
	after, errAfter := transcript.Parse(file, []byte(now))
	if errBefore != nil || errAfter != nil || len(before) != 1 || len(after) != 1 {
		return nil
	}
	want, got := &before[0], &after[0]
	if !haveSameSteps(want, got) {
		m := outcome.Differs(file, noun, line, text(want), text(got))
		m.Units = units(want, got)
		return []outcome.Piece{{Old: old, New: now, Mismatch: &m}}
	}
	oldSteps, newSteps := cutAtSteps(old), cutAtSteps(now)
	shownOld, shownNew := cutAtSteps(text(want)), cutAtSteps(text(got))
	for i := range oldSteps {
		piece := outcome.Piece{Old: oldSteps[i], New: newSteps[i]}
		if i > 0 && piece.Old != piece.New {
			m := outcome.Differs(file, noun, line, shownOld[i], shownNew[i])
			m.Units = units(step(want, i-1), step(got, i-1))
			piece.Mismatch = &m
		}
		pieces, line = append(pieces, piece), line+strings.Count(piece.Old, "\n")
	}
	return pieces
}

// cutAtSteps returns what stands before the first step of a formatted block, and then each step.
func cutAtSteps(block string) (texts []string) {
	start, at := 0, 0
	for line := range strings.Lines(block) {
		// Output that looks like a marker is escaped.
		if strings.HasPrefix(line, "-- step ") && strings.HasSuffix(line, " --\n") {
			texts, start = append(texts, block[start:at]), at
		}
		at += len(line)
	}
	return append(texts, block[start:])
}
