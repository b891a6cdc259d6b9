package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A case file may contain expected text that only its runtime can check. The runtime
// reports a difference as a runner.Rewrite, which is recorded under the same rules as a
// stored result, and together with it.

// withRewrite fails a case whose file would have to be rewritten.
func withRewrite(out outcome.Outcome, rewrite *runner.Rewrite) outcome.Outcome {
	if rewrite != nil {
		out.Verdict, out.Mismatches = verdict.Fail, slices.Concat(rewrite.Mismatches, out.Mismatches)
	}
	return out
}

// edits returns what would record a result with these mismatches. A rewrite comes first.
func (j job) edits(attempt *runner.Attempt, mismatches []outcome.Mismatch) ([]change.Edit, error) {
	rewrite := attempt.Findings().Rewrite
	if rewrite == nil {
		edit, err := j.file.stored.Edit(j.c, attempt.Runs)
		if spread, ok := j.file.stored.(format.Spread); ok && err == nil {
			return append([]change.Edit{edit}, spread.FurtherEdits(attempt.Runs)...), nil
		}
		return []change.Edit{edit}, err
	}
	own := change.WholeEdit(j.file.Abs, j.file.Source, rewrite.Source)
	own.Format = cmp.Or(rewrite.Format, own.Format)
	if onlyRewrite := len(mismatches) == len(rewrite.Mismatches); onlyRewrite || rewrite.Err != nil {
		return []change.Edit{own}, rewrite.Err
	}
	edit, err := j.file.stored.Edit(j.c, attempt.Runs)
	// The second run has the file as rewritten, so accepting that does not make this edit stale.
	edit.Sources = append(edit.Sources, change.Source{Path: j.file.Abs, Digest: change.SourceDigest(rewrite.Source)})
	return []change.Edit{own, edit}, err
}

// applyRewrite makes the first of a case's edits, and passes it if no other is left.
func (e *engine) applyRewrite(f *file, out outcome.Outcome) outcome.Outcome {
	if err := e.Claims.apply(change.WholeFile{}, out.Edits[:1]); err != nil {
		return outcome.Failure(fmt.Errorf("%s is not recorded: %w", f.Path, err))
	}
	out.Edits, out.Recorded = out.Edits[1:], f.Path
	if len(out.Edits) == 0 {
		out.Verdict, out.Mismatches, out.Replaced = verdict.Pass, nil, out.Mismatches
	}
	return out
}
