package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// proposeEdit adds to the outcome of a case that differs what would record it. An
// update then records it, and any other run leaves it for review.
func (e *engine) proposeEdit(ctx context.Context, j job, attempt *runner.Attempt, out outcome.Outcome) outcome.Outcome {
	breakage, flip := broken(j, attempt.Results), flipped(j, attempt.Results, out.Mismatches)
	out.Refusal, out.ScrubbedAll = cmp.Or(breakage, flip), attempt.ScrubbedAll()
	// A reviewer may accept a flip, which takes a look at it; breakage needs its kind.
	if r := out.Refusal; r != nil && (flip == nil || r.Reason == outcome.Crashed || r.Reason == outcome.TestFailed) {
		return out
	}
	edit, err := j.file.doc.Edit(j.c, attempt.Runs)
	if err != nil {
		out.Err = err
		return out
	}
	edit.Case, edit.FlipsStatus = j.id().String(), flip != nil
	out.Edits = []change.Edit{edit}

	recording := e.Update && out.Refusal == nil
	if !recording && e.Pending == nil {
		return out
	}
	failure, agrees := e.runAgain(ctx, j, attempt)
	switch {
	case !agrees && recording:
		return failure
	case !agrees: // it stays the failure that the first run was, even if the second held
		out.Edits, out.Refusal, out.Err = nil, failure.Refusal, failure.Err
	case recording:
		return e.record(j, &out)
	default:
		out.Unsaved = e.Pending.Save(&edit)
		out.Pending = out.Unsaved == nil
	}
	return out
}

// runAgain reports whether a second run would pass once the first is recorded.
func (e *engine) runAgain(ctx context.Context, j job, first *runner.Attempt) (failure outcome.Outcome, agrees bool) {
	second := e.runner.Run(ctx, runner.Request{File: &j.file.File, Case: j.c})
	second.Release()
	if second.Err != nil {
		failure = noResult(second)
		failure.Refusal = &outcome.Refusal{Reason: outcome.SecondRunFailed}
		return failure, false
	}
	differences := j.file.doc.Recheck(j.c, first.Runs, second.Runs)
	failure.Refusal = &outcome.Refusal{Reason: outcome.Unstable, Differences: differences}
	if len(differences) > 0 {
		failure.Refusal.Proposal = propose(j.c, first.Runs, second.Runs)
	}
	return failure, len(differences) == 0
}

// propose returns what c's header lacks for two runs to be equal, or nil.
func propose(c *casefile.Case, first, second []transcript.Run) *outcome.Proposal {
	more, ok := normalize.Propose(first, second, c.Scrub, c.Normalize)
	if !ok {
		return nil
	}
	return &outcome.Proposal{Scrub: more.Scrub, Normalize: more.Normalize, Keys: c.Keys()}
}

// record applies a case's edit. A file's only case answers for the write itself;
// named ones are written together, since each write is of the whole file.
func (e *engine) record(j job, differing *outcome.Outcome) outcome.Outcome {
	f := j.file
	out := outcome.Outcome{Verdict: verdict.Pass, Replaced: differing.Mismatches, ScrubbedAll: differing.ScrubbedAll}
	if f.doc.Named() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.edits = append(f.edits, differing.Edits...)
		return out
	}
	removals, _ := splitOrphans(f.doc.Orphans(), func(format.Orphan) bool { return true })
	shown, err := e.apply(f, append(removals, differing.Edits...))
	if err != nil {
		return outcome.Failure(err)
	}
	f.complete, out.Recorded = true, shown
	return out
}

// apply makes edits of one file, and returns that file as the user would open it.
func (e *engine) apply(f *file, edits []change.Edit) (shown string, err error) {
	shown = edits[0].Path
	if rel, err := filepath.Rel(e.suite.Root, shown); err == nil {
		shown = e.suite.Shown(rel)
	}
	if err := change.Apply(f.doc.Editor(), edits); err != nil {
		return "", fmt.Errorf("%s is not recorded: %w", shown, err)
	}
	return shown, nil
}

// splitOrphans returns the edits that remove the orphans which are to go, and those that are left.
func splitOrphans(orphans []format.Orphan, goes func(format.Orphan) bool) (removals []change.Edit, left []format.Orphan) {
	for _, orphan := range orphans {
		if orphan.Remove != nil && goes(orphan) {
			removals = append(removals, *orphan.Remove)
		} else {
			left = append(left, orphan)
		}
	}
	return removals, left
}

// complete writes what a file's named cases recorded, and deals with its orphans.
func (e *engine) complete(f *file) {
	if f.SourceTest || f.complete {
		return
	}
	// While a case fails, an orphan may be the only record of what it should give.
	allPassed := f.passed.Load() == int64(f.doc.Len())
	removals, orphans := splitOrphans(f.doc.Orphans(), func(format.Orphan) bool { return e.Update && allPassed })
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
			e.offer(id, func() outcome.Outcome { return e.judgeOrphan(f, orphan) })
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
	return outcome.Outcome{Verdict: verdict.Pass, Pruned: fmt.Sprintf("the block %q of %s", orphan.Name, shown)}
}

// pruneFile deletes an expectation that has no case file.
func pruneFile(f *file) outcome.Outcome {
	if err := os.Remove(f.Abs); err != nil {
		return outcome.Failure(fmt.Errorf("%s: the orphan cannot be pruned: %w", f.Path, err))
	}
	return outcome.Outcome{Verdict: verdict.Pass, Pruned: f.Path}
}
