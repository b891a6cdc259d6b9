package review

import (
	"bufio"
	"fmt"
	"io"

	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/render"
)

// listedCases is how many cases a listing names of each group, and of the unusable.
const listedCases = 8

// printList lists what is pending. With diffs, each group has its first case's.
func printList(out io.Writer, r *review.Review, diffs bool) {
	w := bufio.NewWriter(out)
	defer w.Flush() //nolint:errcheck // there is nowhere to report it
	if r.Left() == 0 {
		fmt.Fprintln(w, "nothing is pending")
		return
	}
	for _, g := range r.Groups {
		fmt.Fprintf(w, "%s  %s: %s\n", g.ID, render.Count(len(g.Changes), "case"), render.Likeness(&g.Likeness))
		if diffs {
			printCases(w, g.Changes, func(c *review.Change) string { return c.Case })
			first := g.Changes[0]
			fmt.Fprintf(w, "%s\n%s\n", changePlace(first), render.Printable(first.Mismatch.Diff.Unified()))
		}
	}
	if len(r.Unusable) > 0 {
		fmt.Fprintf(w, "stale or unusable, and never applied: %s\n", render.Count(len(r.Unusable), "change"))
		printCases(w, r.Unusable, func(c *review.Change) string { return c.Case + ": " + c.Unusable.Error() })
	}
	fmt.Fprintf(w, "%s pending; use --accept or --reject with an id, a case's name or all\n",
		render.Count(r.Left(), "change"))
}

func printCases(w io.Writer, changes []*review.Change, line func(*review.Change) string) {
	for _, c := range changes[:min(len(changes), listedCases)] {
		fmt.Fprintf(w, "    %s\n", render.OneLine(line(c)))
	}
	if more := len(changes) - listedCases; more > 0 {
		fmt.Fprintf(w, "    and %d more, which --json lists\n", more)
	}
}

func changePlace(c *review.Change) string {
	return render.OneLine(fmt.Sprintf("%s:%d", c.File, max(c.Mismatch.Diff.Line, 1)))
}

type document struct {
	Version  int          `json:"version"`
	Groups   []groupJSON  `json:"groups"`
	Unusable []changeJSON `json:"unusable,omitempty"`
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
			unified := diff.Sides + c.Mismatch.Diff.Unified()
			group.Changes = append(group.Changes, changeJSON{File: c.File, Case: c.Case, Diff: unified})
		}
		all.Groups = append(all.Groups, group)
	}
	for _, c := range r.Unusable {
		all.Unusable = append(all.Unusable, changeJSON{File: c.File, Case: c.Case, Reason: c.Unusable.Error()})
	}
	return app.PrintJSON(w, all)
}
