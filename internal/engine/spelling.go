package engine

import (
	"slices"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/transcript"
)

// plainRuns returns the runs as a comment in the case file expects them.
func plainRuns(attempt *runner.Attempt) []transcript.Run {
	if attempt.Plain == nil {
		return attempt.Runs
	}
	return attempt.Plain
}

// spellAsStored gives its plain form to each run whose expectation has a plain $HOME or the like.
// A run that differs either way keeps the exact form, which is then what an update records.
func (j job) spellAsStored(attempt *runner.Attempt) {
	// In a raw file a plain $HOME is that text, and never the directory.
	_, isRaw := j.file.stored.(format.Spread)
	if attempt.Plain == nil || j.file.judgesItself() || isRaw {
		return
	}
	wrong := func(runs []transcript.Run) (n int) {
		for _, m := range j.file.doc.Judge(j.c, runs, attempt.Results, format.Whole).Mismatches {
			n += max(len(m.Runs), 1)
		}
		return n
	}
	least := wrong(attempt.Runs)
	if least > 0 && wrong(attempt.Plain) == 0 {
		attempt.Runs = attempt.Plain
		return
	}
	for i := 0; least > 0 && i < len(attempt.Runs); i++ {
		if sameRun(attempt.Runs[i], attempt.Plain[i]) {
			continue
		}
		tried := slices.Clone(attempt.Runs)
		tried[i] = attempt.Plain[i]
		if n := wrong(tried); n < least {
			attempt.Runs, least = tried, n
		}
	}
}

// spellLike makes the same choices for a second attempt.
func spellLike(first, second *runner.Attempt) {
	for i := range min(len(first.Plain), len(second.Plain)) {
		if sameRun(first.Runs[i], first.Plain[i]) {
			second.Runs[i] = second.Plain[i]
		}
	}
}

func sameRun(a, b transcript.Run) bool {
	return a.Stdout == b.Stdout && a.Stderr == b.Stderr && slices.Equal(a.Files, b.Files)
}
