package runner

import (
	"cmp"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/transcript"
)

func isBlank(text string) bool { return unfit.IsBlank(text) }

// writers returns the keys, of the case or of a block, under which a run has more than a status.
func (a *Attempt) writers(c *casefile.Case) (keys []*casefile.Case) {
	hasContent := func(f transcript.File) bool { return !isBlank(f.Content) }
	for i, run := range a.Runs {
		own := cmp.Or(a.Results[i].Case, c)
		wrote := !isBlank(run.Stdout) || !isBlank(run.Stderr) || slices.ContainsFunc(run.Files, hasContent)
		if wrote && len(own.Scrub) > 0 && !slices.Contains(keys, own) {
			keys = append(keys, own)
		}
	}
	return keys
}

// ScrubbedAll returns an error if the case or one of its blocks wrote something, and its scrubs
// left none of it. Any other output would pass as well.
func (a *Attempt) ScrubbedAll() error {
	for _, keys := range a.wrote {
		isLeft := slices.Contains(a.writers(a.work.Case), keys)
		if !isLeft || slices.ContainsFunc(slices.Collect(keys.Scrub.Patterns), unfit.MatchesEverything) {
			return keys.Errorf("scrub", "a scrub removed all the output, so nothing of it is checked: "+
				"narrow its pattern, or let it leave a word in place of what it matches")
		}
	}
	return nil
}
