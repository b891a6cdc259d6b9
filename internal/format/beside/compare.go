package beside

import (
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/transcript"
)

// compare returns the one mismatch of two blocks, or none if they are equal.
func compare(file string, want, got *transcript.Case) []outcome.Mismatch {
	if want.Equal(got) {
		return nil
	}
	m := outcome.Differs(file, noun, 1, text(want), text(got))
	// A block that was edited by hand may have other lines than it is shown with.
	line, _ := transcript.Diff(want, got)
	m.Diff.MoveTo(line)
	for i := range min(len(want.Runs), len(got.Runs)) {
		if was, now := want.Runs[i].Exit, got.Runs[i].Exit; (was == 0) != (now == 0) {
			m.Flips = append(m.Flips, outcome.Flip{Run: i, Was: was, Now: now})
		}
	}
	return []outcome.Mismatch{m}
}

// text returns a block as a report shows it.
func text(block *transcript.Case) string { return string(transcript.Format(*block)) }

func part(block *transcript.Case) change.Part {
	return change.Part{Text: text(block), Line: block.Line}
}
