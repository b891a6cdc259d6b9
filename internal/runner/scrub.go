package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/workspace"
	"github.com/trigate/trigate/transcript"
)

// scrub replaces what varies in the result: first the directories and the other
// literals, then the suite's patterns, then the header's.
func (a *Attempt) scrub(c *casefile.Case, literals []workspace.Literal) error {
	patterns := [...][]casefile.Scrub{a.opts.Scrub, c.Scrub}
	// The longest first, so that a URL wins over its port, and a directory over the one above.
	slices.SortStableFunc(literals, func(a, b workspace.Literal) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	clean := func(text string) string {
		text = replaceLiterals(text, literals)
		for _, rules := range patterns {
			for _, rule := range rules {
				text = rule.Pattern.ReplaceAllLiteralString(text, rule.With)
			}
		}
		return text
	}
	for i := range a.Runs {
		run := &a.Runs[i]
		run.Stdout, run.Stderr = clean(run.Stdout), clean(run.Stderr)
		for j, f := range run.Files {
			run.Files[j] = transcript.File{Name: clean(f.Name), Content: clean(f.Content)}
		}
		slices.SortFunc(run.Files, func(a, b transcript.File) int { return strings.Compare(a.Name, b.Name) })
		for j, f := range run.Files {
			if f.Name == "" || j > 0 && f.Name == run.Files[j-1].Name {
				return fmt.Errorf("scrubbing leaves an output file without a name of its own (%q): narrow the pattern", f.Name)
			}
		}
	}
	return nil
}

// replaceLiterals makes one pass, so that no replacement is replaced again.
func replaceLiterals(text string, literals []workspace.Literal) string {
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
