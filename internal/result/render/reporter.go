package render

import (
	"cmp"
	"fmt"
	"slices"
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
	texts            outcome.SeenTexts
	loosened         outcome.Groups // folds the cases that add a JSON member whose string varies
	pending          int
	unsaved          error
	sharedErrorsSaid map[string]bool
	unmended         []string // the cases that fail, and that accepting every change would not mend
	varying          varying
	prefaces         []string
}

// Case returns what to print for a case, which may be nothing. It reports whether
// that is its whole report, after which the rerun lines belong.
func (r *Reporter) Case(name string, o *outcome.Outcome) (text string, whole bool) {
	if o.Preface != nil {
		r.mu.Lock()
		r.prefaces = append(r.prefaces, o.Preface...)
		r.mu.Unlock()
	}
	if o.Verdict == verdict.Pass && o.Replaced == nil && o.Varying == nil { // nearly all, and they need no lock
		return Outcome(o), true
	}
	nths, isRepeated := r.enter(name, o)
	// 1. An error that the whole suite has is said only once.
	if isRepeated && r.Verbose {
		return "no result, for the cause that an earlier case gave\n", false
	}
	if isRepeated {
		return "", false
	}
	// 2. Any other report is whole if the user asked for that, or needs it to find a kept directory.
	if r.Verbose || o.Kept != "" {
		return r.withSidesOnce(report(o, r.Review)), true
	}
	// 3. The first case of a group gets its report, without what was said already.
	first, second, known := fold(o, nths)
	if !onlyDiffers(o) || first != nil {
		shown := *o
		shown.Mismatches = first
		if known += len(second); known > 0 {
			shown.Notes = slices.Concat([]string{"and " + Count(known, "difference") + " like those above"}, o.Notes)
		}
		return r.withSidesOnce(report(&shown, r.Review)), true
	}
	// 4. A second example shows what varies within the group, and the rest are only counted.
	return changedLines(second), false
}

// fold sorts a case's mismatches by how many cases have shown their edits before: none, one, or
// more. It drops one whose lines are shown anyway, as when a cmp and a transcript have the same output.
func fold(o *outcome.Outcome, nths []int) (first, second []outcome.Mismatch, known int) {
	inSections := map[string]bool{}
	for i, m := range o.Mismatches {
		lines := strings.Join(changed(&m), "")
		if m.Missing == outcome.Present && (inSections[lines] && m.File != o.Mismatches[0].File || isIn(o.Log, &m)) {
			continue
		}
		if m.File == o.Mismatches[0].File {
			inSections[lines] = true
		}
		switch {
		case nths == nil || nths[i] == 1:
			first = append(first, m)
		case nths[i] == 2:
			second = append(second, m)
		default:
			known++
		}
	}
	return first, second, known
}

// isIn reports whether testscript's log has a mismatch's lines in a diff of its own, which has the other signs.
func isIn(log string, m *outcome.Mismatch) bool {
	opposite := map[byte]string{'-': "+", '+': "-"}
	return strings.Contains(log, "\n+++ ") && !slices.ContainsFunc(changed(m), func(line string) bool {
		return !strings.Contains(log, "\n"+opposite[line[0]]+line[1:])
	})
}

// changed returns the lines of a mismatch's diff without those around what changed.
func changed(m *outcome.Mismatch) (lines []string) {
	for line := range strings.Lines(m.Diff.Unified()) {
		if diff.Op(line[0]) != diff.Kept && !strings.HasPrefix(line, "@@") {
			lines = append(lines, line)
		}
	}
	return lines
}

// withSidesOnce leaves the lines that name a diff's sides in the first diff alone.
func (r *Reporter) withSidesOnce(text string) string {
	if r.Verbose || !strings.Contains(text, diff.Sides) || !r.sidesNamed.Swap(true) {
		return text
	}
	return strings.ReplaceAll(text, "\n"+diff.Sides+"@@", "\n@@")
}

func flips(o *outcome.Outcome) bool {
	return slices.ContainsFunc(o.Edits, func(e change.Edit) bool { return e.FlipsStatus })
}

// onlyDiffers reports whether a case's mismatches are all that is wrong with it. Most refusals
// mean that there is more, which is never folded away.
func onlyDiffers(o *outcome.Outcome) bool {
	return len(o.Mismatches) > 0 && o.Err == nil && o.Status == nil && len(o.Unmet) == 0 &&
		(o.Refusal == nil || o.Refusal.Reason == outcome.NoUpdate || flips(o))
}

// enter counts a case. If it only differs, nths has for each mismatch its number among the cases
// with the same edits. isRepeated says that an earlier case had its error.
func (r *Reporter) enter(name string, o *outcome.Outcome) (nths []int, isRepeated bool) {
	var likes []outcome.Likeness
	if onlyDiffers(o) || o.Replaced != nil {
		likes = outcome.LikenessesOf(slices.Concat(o.Mismatches, o.Replaced), flips(o))
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if o.Pending {
		r.pending++
	}
	r.unsaved = cmp.Or(r.unsaved, o.Unsaved)
	r.varying.add(o.Varying)
	if o.Verdict == verdict.Fail && !onlyDiffers(o) {
		r.unmended = append(r.unmended, name)
	}
	switch {
	case o.Replaced != nil:
		r.updated.Add(name, likes)
	case onlyDiffers(o):
		groups := r.differing.Add(name, likes)
		if loose := r.texts.Loosen(likes); loose != nil {
			groups = r.loosened.Add(name, loose)
		}
		return numbers(o.Mismatches, groups), false
	case o.SharedErr:
		if r.sharedErrorsSaid == nil {
			r.sharedErrorsSaid = map[string]bool{}
		}
		isRepeated = r.sharedErrorsSaid[o.Err.Error()]
		r.sharedErrorsSaid[o.Err.Error()] = true
	}
	return nil, isRepeated
}

// numbers returns for each mismatch how many cases the smallest group of its units has.
func numbers(mismatches []outcome.Mismatch, groups []*outcome.Group) []int {
	nths := make([]int, len(mismatches))
	for i := range mismatches {
		n := max(len(mismatches[i].Units), 1)
		smallest := slices.MinFunc(groups[:n], func(a, b *outcome.Group) int { return a.Count - b.Count })
		nths[i], groups = smallest.Count, groups[n:]
		if smallest.New { // such results have nothing else in common, so each is shown
			nths[i] = 1
		}
	}
	return nths
}

// exampleLines bounds the changed lines of a group's second case.
const exampleLines = 12

// changedLines returns the start of mismatches, without the lines around what changed.
func changedLines(mismatches []outcome.Mismatch) string {
	var lines []string
	for i := range mismatches {
		if title := Excerpt(mismatches[i].Title); title != "" { // the case's name, which stands above, is its place
			lines = append(lines, title)
		}
		lines = append(lines, changed(&mismatches[i])...)
	}
	if len(lines) > exampleLines {
		lines = append(lines[:exampleLines-1], "... and more lines with the edits of an earlier case\n")
	}
	return Printable(strings.Join(lines, ""))
}

// Differences returns the lines that end a failing run: its groups, how to review them, and
// the failures that are in none.
func (r *Reporter) Differences() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	groups, _ := r.differing.Sorted()
	if len(groups) == 0 {
		return ""
	}
	head := "differences in " + totals(r.differing.Cases, groups)
	switch {
	case r.unsaved != nil:
		head += fmt.Sprintf(" (not saved for review: %v)", r.unsaved)
	case r.pending > 0:
		head += "; to accept or reject each group, run " + r.Review
	}
	return Printable(head + "\n" + groupLines(groups) + r.unmendedLine())
}

// Updates returns the lines that say what was recorded, what an update has changed, and what it could not.
func (r *Reporter) Updates() (text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A case that passes shows nothing, yet people must see which secrets its new tape has replaced.
	for _, line := range slices.Sorted(slices.Values(r.prefaces)) {
		text += line + "\n"
	}
	groups, _ := r.updated.Sorted()
	if len(groups) > 0 {
		text += "updated " + totals(r.updated.Cases, groups) + "\n" + groupLines(groups)
	}
	if len(groups) > 0 && r.differing.Cases == 0 { // else Differences has it
		text += r.unmendedLine()
	}
	if len(groups) > 0 || r.varying.isNew || r.Verbose {
		text += r.varying.String()
	}
	return Printable(text)
}

// namedFailures is how many of the failures that are in no group a summary names.
const namedFailures = 10

func (r *Reporter) unmendedLine() string {
	if r.unmended == nil {
		return ""
	}
	slices.Sort(r.unmended)
	names := OneLine(strings.Join(r.unmended[:min(len(r.unmended), namedFailures)], ", "))
	if len(r.unmended) > namedFailures {
		names += ", ..."
	}
	return fmt.Sprintf("%s that no update or review mends: %s\n", Count(len(r.unmended), "other failure"), names)
}

func totals(cases int, groups []*outcome.Group) string {
	return Count(cases, "case") + ", in " + Count(len(groups), "group")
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
