package engine

import (
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A review must not end as if all were well while a case fails that has left it no change. So
// such a failure is noted beside the pending changes, until a later run has another outcome.

// The parts of a file under which the faults in it are noted. No case has such a name.
const faultPart, orphansPart = "\x00fault", "\x00orphans"

// noteOutcome notes a case's failure, unless its pending changes mend it, and else clears an earlier one.
func (e *engine) noteOutcome(j job, out *outcome.Outcome) {
	if e.failures == nil {
		return
	}
	// Under its expectation, since suites that differ in that may share the case.
	path, part := j.file.Abs, j.c.Name
	if !j.file.judgesItself() {
		path, part = j.file.stored.Locate(j.c)
	}
	if e.NoUpdate { // it shares even that, with the suite that records it
		part += "\x00" + e.Name
	}
	e.failures.ClearFailure(path, faultPart)                        // the expectation may have been an orphan
	isRemoval := func(edit change.Edit) bool { return edit.Delete } // which is never pending
	isMended := out.Pending && !slices.ContainsFunc(out.Edits, isRemoval)
	// An error of the whole suite would be noted for each of its cases.
	if out.Verdict != verdict.Fail || isMended || out.SharedErr && e.sharedErrorNoted.Swap(true) {
		e.failures.ClearFailure(path, part)
		return
	}
	e.noteFailure(j.file, path, part, j.id())
}

func (e *engine) noteFailure(f *file, path, part string, id outcome.ID) {
	if e.failures != nil {
		_ = e.failures.SaveFailure(path, part, id.String(), f.Abs) // the run reports the failure in any case
	}
}
