package runner

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/transcript"
)

// A program that fails to expand a variable prints its name, which must not pass for the directory.
// So a result has <$HOME> for the directory and $\HOME for those five characters. An expectation
// may also have a plain $HOME, which stands for either, and that is what patterns and comments see.
// An expectation may thus be read as plain text, so the mark must be one that no program prints.
// A backslash before the $ would not do: with that, a fault in quoting would pass.

var directoryNames = []string{"$GOROOT", "$HOME", "$MODULE", "$TMPDIR", "$WORK"}

// ownMark is put behind the $ of a name that the program has printed itself, while the scrubs run.
const ownMark = "\U0010FFFD"

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$` + ownMark + `?\w+`) })

// variableNames adds to directoryNames the like of $API, for the address of a server.
func variableNames(literals []workspace.Literal) []string {
	names := slices.Clip(directoryNames)
	for _, l := range literals {
		if strings.HasPrefix(l.With, "$") && variable().FindString(l.With) == l.With && !slices.Contains(names, l.With) {
			names = append(names, l.With)
		}
	}
	return names
}

// scrubAndSpell scrubs the runs, and tells the case's directories from their names.
func (a *Attempt) scrubAndSpell(c *casefile.Case, literals []workspace.Literal) error {
	var own []workspace.Literal
	names := variableNames(literals)
	for _, name := range names {
		if a.mentions(name) {
			own = append(own, workspace.Literal{Text: name, With: "$" + ownMark + name[1:]})
		}
	}
	var marked []transcript.Run
	if own != nil {
		marked = cloneRuns(a.Runs)
	}
	err := a.scrub(c, literals)
	if !slices.ContainsFunc(names, a.mentions) { // as for most cases
		return err
	}
	a.Plain = a.Runs
	if own == nil {
		a.Runs = cloneRuns(a.Plain)
	} else {
		a.Runs = marked
		_ = a.scrub(c, slices.Concat(literals, own)) // its error is the same
	}
	spell := func(text string) string { return spellNames(text, names, a.verbatim) }
	for i := range a.Runs {
		run := &a.Runs[i]
		run.Stdout, run.Stderr = spell(run.Stdout), spell(run.Stderr)
		for j := range run.Files {
			file := &run.Files[j]
			file.Name, file.Content = strings.ReplaceAll(file.Name, "$"+ownMark, "$"), spell(file.Content)
		}
	}
	return err
}

func spellNames(text string, names []string, verbatim bool) string {
	return variable().ReplaceAllStringFunc(text, func(found string) string {
		switch name := strings.Replace(found, ownMark, "", 1); {
		case !slices.Contains(names, name), name != found && verbatim:
			return name
		case name != found:
			return `$\` + name[1:]
		}
		return "<" + found + ">"
	})
}

func cloneRuns(runs []transcript.Run) []transcript.Run {
	runs = slices.Clone(runs)
	for i := range runs {
		runs[i].Files = slices.Clone(runs[i].Files)
	}
	return runs
}
