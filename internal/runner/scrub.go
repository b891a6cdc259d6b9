package runner

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/transcript"
)

// A replacement is a literal text that varies, and what stands for it.
type replacement struct{ text, with string }

// Scrub replaces text by with in all of the case's output.
func (c *Call) Scrub(text, with string) {
	a := c.attempt
	a.mu.Lock()
	defer a.mu.Unlock()
	if text != "" && !a.over {
		a.literals = append(a.literals, replacement{text, with})
	}
}

// scrub replaces what varies in the result: first the folders and the other
// literals, then the suite's patterns, then the header's.
func (a *attempt) scrub() error {
	literals := append(a.literals, a.folderNames()...) //nolint:gocritic // the case is over, so the slice is ours
	patterns := [...][]casefile.Scrub{a.runner.opts.Scrub, a.call.Case.Scrub}
	// The longest first, so that a URL wins over its port, and a folder over the one above.
	slices.SortStableFunc(literals, func(a, b replacement) int { return cmp.Compare(len(b.text), len(a.text)) })
	clean := func(text string) string {
		text = replaceLiterals(text, literals)
		for _, rules := range patterns {
			for _, rule := range rules {
				text = rule.Pattern.ReplaceAllLiteralString(text, rule.With)
			}
		}
		return text
	}
	for i := range a.result.Runs {
		run := &a.result.Runs[i]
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
func replaceLiterals(text string, literals []replacement) string {
	var pairs []string
	for _, l := range literals {
		if strings.Contains(text, l.text) {
			pairs = append(pairs, l.text, l.with)
		}
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// folderNames returns each way in which a program may spell the case's folders.
func (a *attempt) folderNames() []replacement {
	f, all := a.folder, &a.runner.folders
	if f == nil {
		return nil
	}
	names := []replacement{{f.dir, "$WORK"}, {f.home(), "$HOME"}, {f.tmp(), "$TMPDIR"}}
	for range f.depth {
		last := names[0]
		names = slices.Insert(names, 0, replacement{filepath.Dir(last.text), last.with + "/.."})
	}
	for _, name := range names {
		if rest, ok := strings.CutPrefix(name.text, all.base); ok && all.alias != all.base {
			names = append(names, replacement{all.alias + rest, name.with})
		}
	}
	if a.runner.opts.InPlace {
		if resolved, err := filepath.EvalSymlinks(f.dir); err == nil {
			names = append(names, replacement{resolved, "$WORK"})
		}
	}
	for _, name := range names {
		if slashed := filepath.ToSlash(name.text); slashed != name.text {
			names = append(names, replacement{slashed, name.with})
		}
	}
	return names
}
