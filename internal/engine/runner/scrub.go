package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/normalize"
)

// scrub replaces what varies in the result, and masks its secrets.
func (a *Attempt) scrub(c *casefile.Case, literals []workspace.Literal) (err error) {
	clean := func(text string) string { return replaceLiterals(text, literals) }
	var mask func(string) string
	if a.mask != nil {
		mask = a.mask.Output
	}
	scrubErr := normalize.Each(a.Runs, func(run int) normalize.Normalizer {
		keys := cmp.Or(a.Results[run].Case, c)
		rules, rulesErr := a.rules(keys)
		err = cmp.Or(err, rulesErr)
		return normalize.Normalizer{Modes: keys.Normalize, Secrets: mask, Literals: clean, Rules: rules}
	})
	return cmp.Or(err, scrubErr)
}

// rules returns c's scrubs, among which "module" now knows its directory.
func (a *Attempt) rules(c *casefile.Case) (normalize.Rules, error) {
	rules, err := c.Scrub.InModule(a.work.File.Root)
	if err != nil {
		err = c.Errorf("scrub", "`scrub`: %v", err)
	}
	return rules, err
}

// replaceLiterals makes one pass, so that no replacement is replaced again.
func replaceLiterals(text string, literals []workspace.Literal) string {
	// The longest first, so that a URL wins over its port, and a directory over the one above.
	slices.SortStableFunc(literals, func(a, b workspace.Literal) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	var pairs []string
	for _, l := range literals {
		if strings.Contains(text, l.Text) {
			pairs = append(pairs, l.Text, l.With)
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
