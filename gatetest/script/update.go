package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// proposeSections finds what an update would make of a script that has failed at a
// cmp. That takes a run which goes on past it.
func (tr *trial) proposeSections() {
	if tr.suite.pending == nil {
		tr.updatable = true // as far as one run can tell
		return
	}
	r, err := tr.runAgain(tr.source, true)
	if err != nil {
		tr.clearPending()
		tr.out.Notes = []string{"an update does not record this: the script also fails elsewhere"}
		return
	}
	tr.sections = tr.source.mismatches(r.comparisons)
	if len(tr.sections) == 0 {
		tr.out.Notes = []string{"an update does not record this: the cmp passes in a second run"}
		return
	}
	tr.settle(r)
}

func (tr *trial) clearPending() {
	tr.suite.pending.Clear(tr.suite.abs(tr.path), "")
	tr.suite.pending.Clear(tr.suite.abs(tr.transcript), "")
}

// settle judges a run that has not failed. If that needs a change to the script or its
// transcript, an update makes it, and any other run leaves it for review.
func (tr *trial) settle(r *run) {
	tr.clearPending()
	sections, err := tr.source.newSections(r.comparisons)
	if err != nil {
		tr.out = outcome.Failure(err)
		return
	}
	found, err := tr.compareTranscript(r)
	if err != nil {
		tr.out = outcome.Failure(err)
		return
	}
	if len(sections) == 0 && found.edit == nil {
		tr.out.Verdict = verdict.Pass
		return
	}
	tr.out = outcome.Outcome{
		Mismatches:   found.mismatches,
		Update:       outcome.Update{ScrubbedAll: found.scrubbedAll},
		Presentation: outcome.Presentation{Notes: found.orphans},
	}

	// Each edit is made now or left for review.
	var now, later []change.Edit
	set, changed := &tr.suite.settings, tr.source
	if len(sections) > 0 {
		changed = parseSource(tr.path, tr.source.withSections(sections))
		edit := tr.wholeEdit(tr.path, tr.text, changed.text)
		if tr.rewritesSections() {
			now = append(now, *edit)
		} else {
			later = append(later, *edit)
		}
	} else {
		// Not if the script is to change too, as accepting that would make this edit stale.
		found.edit.Sources = []change.Source{{Path: tr.suite.abs(tr.path), Digest: change.SourceDigest(tr.text)}}
	}
	switch onlyOrphans := len(found.mismatches) == 0; {
	case found.edit == nil:
	case set.Update, set.Prune && onlyOrphans:
		now = append(now, *found.edit)
	default:
		later = append(later, *found.edit)
	}

	if len(now) == 0 && tr.suite.pending == nil || tr.confirm(changed, r) {
		tr.apply(now, later)
	}
}

// wholeEdit returns the edit that gives a file new content, or for nil removes it.
func (tr *trial) wholeEdit(path string, before, after []byte) *change.Edit {
	edit := &change.Edit{Path: tr.suite.abs(path), Format: change.WholeFormat, New: string(after), Delete: after == nil, Case: tr.name}
	if before != nil {
		edit.Old = change.Part{Text: string(before)}.Digest()
	}
	return edit
}

// confirm reports whether the script as it would be passes, and gives what the run r gave.
func (tr *trial) confirm(changed *source, r *run) bool {
	second, err := tr.runAgain(changed, false)
	if err != nil {
		tr.out.Err = fmt.Errorf("not recorded: the script would not pass; a second run, with the change made, gave:\n%w", err)
		if advice := adviceOn(r.comparisons); advice != "" {
			tr.out.Notes = append(tr.out.Notes, advice)
		}
		return false
	}
	if differences := tr.unstable(r, second); differences != nil {
		tr.out.Refusal = &outcome.Refusal{Reason: outcome.Unstable, Differences: differences}
		return false
	}
	return true
}

// adviceOn names what a section cannot store as it is, if that is what the comparisons need.
func adviceOn(comparisons []comparison) string {
	for _, c := range comparisons {
		switch {
		case c.got == c.want || c.got == "":
		case !strings.HasSuffix(c.got, "\n"):
			return fmt.Sprintf("what %s is compared with lacks its last newline, and a section cannot", c.section)
		case needsQuote(c.got) && !c.quoted:
			return fmt.Sprintf("%s has to be quoted: add the line `unquote %[1]s` before the cmp, and empty the section", c.section)
		}
	}
	return ""
}

// apply makes some edits and saves the others, and passes the script if none is left.
func (tr *trial) apply(now, later []change.Edit) {
	out := &tr.out
	var written []string
	for _, edit := range now {
		shown := tr.transcript
		if edit.Path == tr.suite.abs(tr.path) {
			shown = tr.path
		}
		if err := change.Apply(change.WholeFile{}, []change.Edit{edit}); err != nil {
			out.Err = fmt.Errorf("%s is not recorded: %w", shown, err)
			return
		}
		written = append(written, shown)
	}
	out.Recorded = strings.Join(written, " and ")
	if len(later) == 0 {
		*out = outcome.Outcome{
			Verdict: verdict.Pass,
			Update:  outcome.Update{Recorded: out.Recorded, Replaced: slices.Concat(tr.sections, out.Mismatches), ScrubbedAll: out.ScrubbedAll},
		}
		return
	}
	tr.updatable = true
	for _, edit := range later {
		if tr.suite.pending != nil && !edit.Delete { // a removal is never pending
			err := tr.suite.pending.Save(&edit)
			out.Pending, out.Unsaved = out.Pending || err == nil, errors.Join(out.Unsaved, err)
		}
	}
}
