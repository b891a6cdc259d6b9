package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
)

// How many of many groups are listed.
const commonestGroups, rarestGroups = 10, 30

func groupLines(groups []*outcome.Group) string {
	var b strings.Builder
	width := len(strconv.Itoa(groups[0].Count))
	for i, g := range groups {
		switch {
		case i < commonestGroups || i >= len(groups)-rarestGroups:
			fmt.Fprintf(&b, "  %*d  %s  (%s)\n", width, g.Count, Likeness(&g.Likeness), example(g))
		case i == commonestGroups:
			fmt.Fprintf(&b, "  ... %s more\n", Count(len(groups)-commonestGroups-rarestGroups, "group"))
		}
	}
	return b.String()
}

func example(g *outcome.Group) string {
	if g.Count == 1 {
		return OneLine(g.Example)
	}
	return "such as " + OneLine(g.Example)
}

// How much of a group's edits its one line shows.
const shownEdits, shownEditBytes = 3, 40

// Likeness returns a group's edits as one line, without its end.
func Likeness(like *outcome.Likeness) string {
	var parts []string
	if like.New {
		parts = append(parts, newResult(like.First))
	}
	for _, e := range like.Edits[:min(len(like.Edits), shownEdits)] {
		parts = append(parts, wordEdit(e)+oddity(e))
	}
	if more := len(like.Edits) - shownEdits; more > 0 {
		parts = append(parts, "and "+Count(more, "more edit"))
	}
	if like.Flips {
		return "THE STATUS FLIPS: " + strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ")
}

// newResult says what is odd about results that nobody has looked at yet.
func newResult(first outcome.Sketch) string {
	const shownBytes = 100
	text := "new"
	if first.Exit != 0 {
		text += ", exit=" + strconv.Itoa(first.Exit)
	}
	if first.Stderr != "" {
		text += ", stderr " + strconv.Quote(shorten(first.Stderr, shownBytes))
	}
	if first.Silent {
		text += ", with no output"
	}
	return text
}

func oddity(e diff.WordEdit) string {
	if e.Unlike == "" {
		return ""
	}
	return " (most are " + OneLine(shorten(e.Unlike, 2*shownEditBytes)) + ")"
}

func wordEdit(e diff.WordEdit) string {
	added, removed := "added ", "removed "
	switch e.Kind {
	case diff.Reordered:
		return "numbers swapped"
	case diff.Shifted:
		return quoteEdit(e.Old) + " by " + e.New
	case diff.Indented:
		return e.New + " indentation"
	case diff.Comma:
		return "a " + e.New + " comma"
	case diff.Respelled:
		return "TEXT -> " + OneLine(shorten(e.New, shownEditBytes))
	case diff.Status:
		return "exit " + e.Old + " -> " + e.New
	case diff.WholeLine:
		added, removed = "added the line ", "removed the line "
	case diff.Replaced:
		if e.Old != "" && e.New != "" {
			return quoteEdit(e.Old) + " -> " + quoteEdit(e.New)
		}
	}
	text := e.Old + e.New
	if e.Kind == diff.WholeLine {
		text = strings.TrimSuffix(text, "\n")
	}
	if e.Old == "" {
		return added + quoteEdit(text)
	}
	return removed + quoteEdit(text)
}

// quoteEdit spares a text with quotes of its own, such as JSON, the backslashes.
func quoteEdit(text string) string {
	text = shorten(text, shownEditBytes)
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
