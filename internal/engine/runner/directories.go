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
// So a result has <$HOME> for the directory and \$HOME for those five characters. An expectation
// may also have a plain $HOME, which stands for either, and that is what patterns and comments see.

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
	for i := range a.Runs {
		run := &a.Runs[i]
		run.Stdout, run.Stderr = spell(run.Stdout, names), spell(run.Stderr, names)
		for j := range run.Files {
			file := &run.Files[j]
			file.Name, file.Content = strings.ReplaceAll(file.Name, "$"+ownMark, "$"), spell(file.Content, names)
		}
	}
	return err
}

func spell(text string, names []string) string {
	return variable().ReplaceAllStringFunc(text, func(found string) string {
		switch name := strings.Replace(found, ownMark, "", 1); {
		case !slices.Contains(names, name):
			return name
		case name != found:
			return `\` + name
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

var escapedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(\` + strings.Join(directoryNames, `|\`) + `)\b`)
})

// AsPrinted takes the backslash from each name that the program has printed itself, for a file
// that has a program's own bytes.
func AsPrinted(text string) string {
	if !strings.Contains(text, `\$`) {
		return text
	}
	return escapedName().ReplaceAllString(text, "$1")
}
