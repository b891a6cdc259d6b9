package runner

import (
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/transcript"
)

// Preview returns what would be stored of the next run's stdout, under a block's keys or nil.
// It is for a runtime that waits until its output is as expected. Of the two ways to spell a
// directory, it takes the plain one if that fits.
func (c Call) Preview(keys *casefile.Case, stdout string, fits func(string) bool) string {
	a := c.attempt
	// The earlier runs decide which numbers a scrub gives.
	draft := &Attempt{
		Runs:    append(slices.Clone(a.Runs), transcript.Run{Stdout: stdout}),
		Results: append(slices.Clone(a.Results), Result{Case: keys}),
		opts:    a.opts, work: a.work, mask: a.secrets.mask(),
	}
	_ = draft.scrubAndSpell(c.Case, a.work.Literals(stdout)) // the end of the case reports it
	if draft.Plain != nil && fits(draft.Plain[len(a.Runs)].Stdout) {
		return draft.Plain[len(a.Runs)].Stdout
	}
	return draft.Runs[len(a.Runs)].Stdout
}

// MaskScreen masks the pieces of the case's secrets in the rows of a terminal.
func (c Call) MaskScreen(rows string) string {
	var pairs []string
	for _, found := range c.attempt.secrets.values {
		if !found.Guessed || !secret.Ordinary(found.Value) {
			pairs = append(pairs, found.Value, "<"+found.Name+">")
		}
	}
	return secret.MaskScreen(rows, pairs...)
}
