package review

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
)

// listedCases is how many cases a listing names of each group, and of the unusable.
const listedCases = 8

// printList lists what is pending. With diffs, each group has its first case's.
func printList(out io.Writer, r *review.Review, diffs, hasPaths bool) {
	w := bufio.NewWriter(out)
	defer w.Flush() //nolint:errcheck // there is nowhere to report it
	for _, g := range r.Groups {
		fmt.Fprintf(w, "%s  %s: %s\n", g.ID, extent(g), render.Likeness(&g.Likeness))
		if diffs {
			printCases(w, g.Changes, func(c *review.Change) string { return c.Case })
			first := &g.Changes[0].Mismatches[0]
			unified := first.Diff.Unified()
			fmt.Fprintf(w, "%s\n%s\n", place(first), render.Printable(unified+rarestLine(g, first, unified)))
		}
	}
	if len(r.Unusable) > 0 {
		fmt.Fprintf(w, "stale or unusable, and never applied: %s\n", render.Count(len(r.Unusable), "change"))
		printCases(w, r.Unusable, func(c *review.Change) string { return c.Case + ": " + c.Unusable.Error() })
	}
	if len(r.Failures) > 0 {
		fmt.Fprintf(w, "%s that no change mends; fix and run again, or forget with --reject:\n",
			render.Count(len(r.Failures), "failure"))
		printCases(w, r.Failures, func(c *review.Change) string { return c.Case })
	}
	switch {
	case r.Left() > 0:
		fmt.Fprintf(w, "%s; use --accept or --reject with an id, a case's name or all\n", pendingTotal(r))
	case len(r.Failures) == 0 && hasPaths:
		fmt.Fprintln(w, "nothing is pending at those paths")
	case len(r.Failures) == 0:
		fmt.Fprintln(w, "nothing is pending")
	}
}

// extent counts a group's cases, and their commands, steps and sections if there are more of
// those: only the first are shown, and accepting the group edits them all.
func extent(g *review.Group) string {
	cases, places := render.Count(len(g.Changes), "case"), 0
	for _, c := range g.Changes {
		places += len(c.Mismatches)
	}
	if places == len(g.Changes) {
		return cases
	}
	return cases + ", in " + render.Count(places, "place")
}

// rarestLine returns the line with a group's rarest edit, if a diff is too long to be sure that it has it.
func rarestLine(g *review.Group, m *outcome.Mismatch, unified string) string {
	if len(g.Edits) == 0 || !strings.Contains(unified, "\n... ") {
		return ""
	}
	side, number := diff.Locate(m.Want, m.Got, g.Edits[0])
	if number == 0 {
		return ""
	}
	text := map[diff.Op]string{diff.Removed: m.Want, diff.Added: m.Got}[side]
	return "its rarest edit is in this line:\n" + render.Excerpt(string(side)+strings.Split(text, "\n")[number-1])
}

// pendingTotal counts the cases too where one has changes in several groups.
func pendingTotal(r *review.Review) string {
	total := render.Count(r.Left(), "change") + " pending"
	if cases := r.Cases(); cases != r.Left() {
		total += " for " + render.Count(cases, "case")
	}
	return total
}

func printCases(w io.Writer, changes []*review.Change, line func(*review.Change) string) {
	for _, c := range changes[:min(len(changes), listedCases)] {
		fmt.Fprintf(w, "    %s\n", render.OneLine(line(c)))
	}
	if more := len(changes) - listedCases; more > 0 {
		fmt.Fprintf(w, "    and %d more, which --json lists\n", more)
	}
}

func place(m *outcome.Mismatch) string {
	return render.OneLine(fmt.Sprintf("%s:%d", m.File, max(m.Diff.Line, 1)))
}

type document struct {
	Version  int          `json:"version"`
	Groups   []groupJSON  `json:"groups"`
	Unusable []changeJSON `json:"unusable,omitempty"`
	Failures []changeJSON `json:"failures,omitempty"`
}

type groupJSON struct {
	ID          string       `json:"id"`
	Summary     string       `json:"summary"`
	FlipsStatus bool         `json:"flipsStatus,omitempty"`
	Changes     []changeJSON `json:"changes"`
}

type changeJSON struct {
	File   string `json:"file"`
	Case   string `json:"case"`
	Diff   string `json:"diff,omitempty"`
	Reason string `json:"reason,omitempty"`
}

func printJSON(w io.Writer, r *review.Review) error {
	all := document{Version: 1, Groups: []groupJSON{}}
	for _, g := range r.Groups {
		group := groupJSON{ID: g.ID, Summary: render.Likeness(&g.Likeness), FlipsStatus: g.Flips}
		for _, c := range g.Changes {
			group.Changes = append(group.Changes, changeJSON{File: c.File, Case: c.Case, Diff: unified(c)})
		}
		all.Groups = append(all.Groups, group)
	}
	for _, c := range r.Unusable {
		all.Unusable = append(all.Unusable, changeJSON{File: c.File, Case: c.Case, Reason: c.Unusable.Error()})
	}
	for _, c := range r.Failures {
		all.Failures = append(all.Failures, changeJSON{File: c.File, Case: c.Case})
	}
	return app.PrintJSON(w, all)
}

// unified returns the diffs of a change. A file other than its first is named before its own.
func unified(c *review.Change) string {
	var text strings.Builder
	text.WriteString(diff.Sides)
	file := c.File
	for i := range c.Mismatches {
		m := &c.Mismatches[i]
		if m.File != file {
			file = m.File
			text.WriteString(file + "\n" + diff.Sides)
		}
		text.WriteString(m.Diff.Unified())
	}
	return text.String()
}
