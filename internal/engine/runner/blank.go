package runner

import (
	"cmp"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/transcript"
)

func isBlank(text string) bool { return unfit.IsBlank(text) }

// writers returns the keys, of the case or of a block, under which a run has more than a status.
// What the literals remove, such as a warning about coverage, is no output.
func (a *Attempt) writers(c *casefile.Case, literals []workspace.Literal) (keys []*casefile.Case) {
	hasContent := func(f transcript.File) bool { return !isBlank(f.Content) }
	for i, run := range a.Runs {
		own := cmp.Or(a.Results[i].Case, c)
		if len(own.Scrub) == 0 || slices.Contains(keys, own) {
			continue
		}
		wrote := !isBlank(run.Stdout) || !isBlank(replaceLiterals(run.Stderr, literals))
		if wrote || slices.ContainsFunc(run.Files, hasContent) {
			keys = append(keys, own)
		}
	}
	return keys
}

// ScrubbedAll returns an error if the case or one of its blocks wrote something, and its scrubs
// left none of it. Any other output would pass as well.
func (a *Attempt) ScrubbedAll() error {
	for _, keys := range a.wrote {
		isLeft := slices.Contains(a.writers(a.work.Case, nil), keys)
		if !isLeft || slices.ContainsFunc(slices.Collect(keys.Scrub.Patterns), unfit.MatchesEverything) {
			return keys.Errorf("scrub", "a scrub removed all the output, so nothing of it is checked: "+
				"narrow its pattern, or let it leave a word in place of what it matches")
		}
	}
	return nil
}
