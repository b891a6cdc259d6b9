package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// record applies a case's edit. A file's only case answers for the write itself;
// named ones are written together, since each write is of the whole file.
func (e *engine) record(j job, differing *outcome.Outcome) outcome.Outcome {
	f := j.file
	out := outcome.Outcome{
		Verdict: verdict.Pass,
		Update:  outcome.Update{Replaced: differing.Mismatches, Varying: differing.Varying},
	}
	if f.doc.Named() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.edits = append(f.edits, differing.Edits...)
		return out
	}
	removals, _ := splitOrphans(f.stored.Orphans(), true)
	files := [][]change.Edit{append(removals, differing.Edits...)}
	if _, isSpread := f.stored.(format.Spread); isSpread {
		files = slices.Collect(slices.Chunk(differing.Edits, 1))
	}
	out.Recorded = differing.Recorded // the case file itself
	for _, edits := range files {
		shown, err := e.apply(f, edits)
		if err != nil {
			return outcome.Failure(err)
		}
		if out.Recorded != "" {
			out.Recorded += " and "
		}
		out.Recorded += shown
	}
	f.complete = true
	return out
}

// apply makes edits of one file, and returns that file as the user would open it.
func (e *engine) apply(f *file, edits []change.Edit) (shown string, err error) {
	shown = edits[0].Path
	if rel, err := filepath.Rel(e.suite.Root, shown); err == nil {
		shown = e.suite.Shown(rel)
	}
	if err := e.Claims.apply(f.stored.Editor(), edits); err != nil {
		return "", fmt.Errorf("%s is not recorded: %w", shown, err)
	}
	return shown, nil
}

// splitOrphans returns the edits that remove the orphans, if that is wanted, and those that are left.
func splitOrphans(orphans []format.Orphan, remove bool) (removals []change.Edit, left []format.Orphan) {
	for _, orphan := range orphans {
		if remove && orphan.Remove != nil {
			removals = append(removals, *orphan.Remove)
		} else {
			left = append(left, orphan)
		}
	}
	return removals, left
}

// complete writes what a file's named cases recorded, and deals with its orphans.
func (e *engine) complete(f *file) {
	if f.judgesItself() {
		return
	}
	e.failures.ClearFailure(f.Abs, orphansPart)
	if f.complete {
		return
	}
	// While a case fails, an orphan may be the only record of what it should give.
	allPassed := f.passed.Load() == int64(f.doc.Len())
	removals, orphans := splitOrphans(f.stored.Orphans(), e.Update && allPassed)
	if edits := slices.Concat(f.edits, removals); len(edits) > 0 {
		shown, err := e.apply(f, edits)
		e.note(func(s *Summary) {
			// Not a fault for the reporter, whose filter or -failfast could hide it.
			e.unwritten = errors.Join(e.unwritten, err)
			if err == nil {
				s.Recorded = append(s.Recorded, Recorded{f.ID, shown})
			}
		})
		if err != nil {
			return
		}
	}
	for _, orphan := range orphans {
		id := outcome.ID{Path: f.ID, Case: orphan.Name, Fault: true}
		if (e.Case == "" || e.Case == orphan.Name) && e.Filter.Match(id.String()) >= testname.Most {
			id.Deep = f.hasDeep
			if e.offer(id, func() outcome.Outcome { return e.judgeOrphan(f, orphan) }) == verdict.Fail {
				e.noteFailure(f, f.Abs, orphansPart, id)
			}
		}
	}
}

// judgeOrphan fails a part that no case checks, or prunes it and nothing else.
func (e *engine) judgeOrphan(f *file, orphan format.Orphan) outcome.Outcome {
	out := outcome.Failure(orphan.Err)
	if orphan.Remove == nil || e.NoUpdate {
		return out
	}
	out.Edits = []change.Edit{*orphan.Remove}
	if !e.Prune {
		return out
	}
	shown, err := e.apply(f, out.Edits)
	if err != nil {
		return outcome.Failure(err)
	}
	return outcome.Outcome{
		Verdict: verdict.Pass,
		Update:  outcome.Update{Pruned: fmt.Sprintf("the block %q of %s", orphan.Name, shown)},
	}
}

// pruneFile deletes an expectation that has no case file.
func pruneFile(f *file) outcome.Outcome {
	if err := os.Remove(f.Abs); err != nil {
		return outcome.Failure(fmt.Errorf("%s: the orphan cannot be pruned: %w", f.Path, err))
	}
	return outcome.Outcome{Verdict: verdict.Pass, Update: outcome.Update{Pruned: f.Path}}
}
