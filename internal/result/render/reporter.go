package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A Reporter words the outcomes of one run. It says once what many cases have in
// common, so that the odd one stands out. It may be used from many goroutines.
type Reporter struct {
	Verbose bool   // every case gets its whole report
	Review  string // the command that reviews this run's pending changes

	sidesNamed atomic.Bool

	mu               sync.Mutex
	differing        outcome.Groups
	updated          outcome.Groups
	pending          int
	unsaved          error
	sharedErrorsSaid map[string]bool
}

// Case returns what to print for a case, which may be nothing. It reports whether
// that is its whole report, after which the rerun lines belong.
func (r *Reporter) Case(name string, o *outcome.Outcome) (text string, whole bool) {
	if o.Verdict == verdict.Pass && o.Replaced == nil { // nearly all, and they need no lock
		return Outcome(o), true
	}
	nth := r.enter(name, o)
	// 1. The first of its kind gets its whole report.
	if nth <= 1 {
		return r.withSidesOnce(Outcome(o)), true
	}
	// 2. An error that the whole suite has is said only once.
	if o.SharedErr && r.Verbose {
		return "no result, for the cause that an earlier case gave\n", false
	}
	if o.SharedErr {
		return "", false
	}
	// 3. Any other report is whole if the user asked for that, or needs it to find a kept directory.
	if r.Verbose || o.Kept != "" {
		return r.withSidesOnce(Outcome(o)), true
	}
	// 4. A second example shows what varies within the group, and the rest are only counted.
	if nth == 2 {
		return changedLines(o.Mismatches), false
	}
	return "", false
}

// withSidesOnce leaves the lines that name a diff's sides in the first diff alone.
func (r *Reporter) withSidesOnce(text string) string {
	if r.Verbose || !strings.Contains(text, diff.Sides) || !r.sidesNamed.Swap(true) {
		return text
	}
	return strings.ReplaceAll(text, "\n"+diff.Sides+"@@", "\n@@")
}

// enter counts a case, and returns its number among those that are like it.
func (r *Reporter) enter(name string, o *outcome.Outcome) (nth int) {
	// Any other refusal means that more is wrong than the difference, so it is never folded away.
	flips := slices.ContainsFunc(o.Edits, func(e change.Edit) bool { return e.FlipsStatus })
	onlyDiffers := len(o.Mismatches) > 0 && o.Err == nil && o.Status == nil && len(o.Unmet) == 0 &&
		(o.Refusal == nil || o.Refusal.Reason == outcome.NoUpdate || flips)
	var like outcome.Likeness
	if onlyDiffers || o.Replaced != nil {
		like = outcome.LikenessOf(slices.Concat(o.Mismatches, o.Replaced), flips)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if o.Pending {
		r.pending++
	}
	r.unsaved = cmp.Or(r.unsaved, o.Unsaved)
	switch {
	case o.Replaced != nil:
		r.updated.Add(name, like)
	case onlyDiffers && like.New: // such cases have nothing else in common, so each is shown
		r.differing.Add(name, like)
	case onlyDiffers:
		return r.differing.Add(name, like).Count
	case o.SharedErr && r.sharedErrorsSaid[o.Err.Error()]:
		return 2
	case o.SharedErr:
		if r.sharedErrorsSaid == nil {
			r.sharedErrorsSaid = map[string]bool{}
		}
		r.sharedErrorsSaid[o.Err.Error()] = true
	}
	return 1
}

// changedLines returns mismatches without the lines around what changed.
func changedLines(mismatches []outcome.Mismatch) string {
	var b strings.Builder
	for i := range mismatches {
		m := &mismatches[i]
		b.WriteString(Excerpt(m.Title)) // the case's name, which stands above, is its place
		for line := range strings.Lines(m.Diff.Unified()) {
			if diff.Op(line[0]) != diff.Kept && !strings.HasPrefix(line, "@@") {
				b.WriteString(line)
			}
		}
	}
	return Printable(b.String())
}

// Differences returns the lines that end a failing run: its groups, and how to review them.
func (r *Reporter) Differences() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	groups := r.differing.Sorted()
	if len(groups) == 0 {
		return ""
	}
	head := "differences in " + totals(groups)
	switch {
	case r.unsaved != nil:
		head += fmt.Sprintf(" (not saved for review: %v)", r.unsaved)
	case r.pending > 0:
		head += "; to accept or reject each group, run " + r.Review
	}
	return Printable(head + "\n" + groupLines(groups))
}

// Updates returns the lines that say what an update has changed.
func (r *Reporter) Updates() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	groups := r.updated.Sorted()
	if len(groups) == 0 {
		return ""
	}
	return Printable("updated " + totals(groups) + "\n" + groupLines(groups))
}

func totals(groups []*outcome.Group) string {
	cases := 0
	for _, g := range groups {
		cases += g.Count
	}
	return Count(cases, "case") + ", in " + Count(len(groups), "group")
}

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
		parts = append(parts, wordEdit(e))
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

func wordEdit(e diff.WordEdit) string {
	quote := func(text string) string { return strconv.Quote(shorten(text, shownEditBytes)) }
	switch {
	case e.Reordered:
		return "numbers swapped"
	case e.Old == "":
		return "added " + quote(e.New)
	case e.New == "":
		return "removed " + quote(e.Old)
	}
	return quote(e.Old) + " -> " + quote(e.New)
}

// ReviewCommand returns the command that reviews the changes which a run in the
// directory from has saved with that setting of -gate.pending.
func ReviewCommand(pendingDir, from string) string {
	if pendingDir == "" {
		return "tri review"
	}
	pendingDir = disk.From(change.CheckoutRoot(from), pendingDir)
	return testname.Command("tri", "review", "--from", pendingDir)
}
