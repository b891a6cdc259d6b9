package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// update is the one place that says whether a result may be recorded. If it may, an update
// records it, and any other run leaves it for review.
func (e *engine) update(ctx context.Context, j job, attempt *runner.Attempt, out outcome.Outcome) outcome.Outcome {
	// 1. Only a whole result that differs from a stored one is recorded. One that agrees
	// with it stands against what another suite would record.
	if attempt.Err != nil || out.Err != nil || j.file.judgesItself() {
		return out
	}
	if out.Verdict != verdict.Fail {
		return e.claim(j, attempt, out)
	}
	// 2. What the user has written outranks the result: a kind,
	if out.Status != nil {
		return out
	}
	// 3. a comment,
	if len(out.Unmet) > 0 {
		out.Refusal = &outcome.Refusal{Reason: outcome.Commented}
		return out
	}
	// 4. and the expectation of a known bug, which is what is wanted.
	if j.isKnownBug() {
		return out
	}
	// 5. A suite that only compares records nothing.
	if e.NoUpdate {
		out.Refusal = &outcome.Refusal{Reason: outcome.NoUpdate}
		return out
	}
	// 6. Breakage, or a status that flips, is recorded only once it is declared. A reviewer may
	// accept a flip, as that takes a look at it, unless it comes with a crash or a failed test.
	breakage, flip := broken(j, attempt.Results), flipped(j, attempt.Results, out.Mismatches)
	out.Refusal = cmp.Or(breakage, flip)
	isOnlyAStatus := breakage == nil || breakage.Reason == outcome.Refused || breakage.Reason == outcome.Faulted
	if reviewable := flip != nil && isOnlyAStatus; out.Refusal != nil && !reviewable {
		return out
	}
	// 7. The format must be able to store it, and not in place of what the case reads.
	out.Edits, out.Err = j.namedEdits(attempt, out.Mismatches, flip != nil)
	out.Err = cmp.Or(out.Err, e.rewrittenInput(j, attempt, out.Edits))
	if out.Err != nil {
		out.Edits = nil
		return out
	}

	// 8. If it is going nowhere, it is not worth a second run.
	recording := e.Update && out.Refusal == nil
	rewriting := attempt.Findings().Rewrite != nil && (recording || e.UpdateSources)
	if !recording && !rewriting && e.Pending == nil {
		return out
	}
	// 9. A second run must agree, or the next test would fail. Where nothing was recorded before,
	// a format may do without the output on which they disagree.
	inputs := e.inputsOf(j, attempt)
	second := e.runAgain(ctx, j, attempt, out.Mismatches)
	if second.Err == nil && j.dropVarying(attempt, second, inputs) {
		found := attempt.Findings()
		out = judgeRun(j, attempt, &found)
		out.Edits, out.Err = j.namedEdits(attempt, out.Mismatches, false)
		if out.Err != nil {
			return out
		}
	}
	for i := range out.Edits {
		out.Edits[i].Inputs = inputs
	}
	failure, agrees := j.recheck(attempt, second)
	if !agrees && recording {
		return failure
	}
	if !agrees { // it stays the failure that the first run was, even if the second held
		out.Edits, out.Refusal, out.Err, out.Log = nil, failure.Refusal, failure.Err, failure.Log
		out.Varying = failure.Varying
		return out
	}
	// 10. So must one at another time.
	if refusal := presentTime(j, attempt, out.Mismatches, inputs); refusal != nil {
		out.Edits, out.Refusal, out.Varying = nil, refusal, j.rulesFor(refusal)
		return out
	}
	// 11. And so must every other suite that has this expectation.
	out = e.claim(j, attempt, out)
	if out.Err != nil {
		return out
	}
	return e.store(j, out, rewriting, recording)
}

// store makes a case's edits, those of its own file first. What is not recorded waits for review.
func (e *engine) store(j job, out outcome.Outcome, rewriting, recording bool) outcome.Outcome {
	if rewriting {
		out = e.applyRewrite(j.file, out)
	}
	if recording && len(out.Edits) > 0 {
		return e.record(j, &out)
	}
	for _, edit := range out.Edits {
		if e.Pending != nil && !edit.Delete { // a removal is never pending
			out.Unsaved = errors.Join(out.Unsaved, e.Pending.Save(&edit))
			out.Pending = out.Unsaved == nil
		}
	}
	return out
}

// namedEdits returns what would record a result, with what a review needs to know of it.
func (j job) namedEdits(attempt *runner.Attempt, mismatches []outcome.Mismatch, flips bool) ([]change.Edit, error) {
	edits, err := j.edits(attempt, mismatches)
	if err != nil {
		return nil, err
	}
	for i := range edits {
		edits[i].Case, edits[i].FlipsStatus = j.id().String(), flips
	}
	return edits, nil
}

// runAgain runs a case as it would be once its first run, with those mismatches, is recorded.
func (e *engine) runAgain(
	ctx context.Context, j job, first *runner.Attempt, mismatches []outcome.Mismatch,
) *runner.Attempt {
	request := runner.Request{File: &j.file.File, Case: j.c}
	if rewrite := first.Findings().Rewrite; rewrite != nil {
		request.Rewritten = rewrite.Source
	}
	j.outwaitGit(ctx, mismatches)
	second := e.runner.Run(ctx, request)
	second.Release()
	if second.Err == nil {
		spellLike(first, second)
	}
	return second
}

// recheck reports whether a second run would pass once the first is recorded.
func (j job) recheck(first, second *runner.Attempt) (failure outcome.Outcome, agrees bool) {
	if second.Err != nil {
		failure = noResult(second)
		failure.Refusal = &outcome.Refusal{Reason: outcome.SecondRunFailed}
		return failure, false
	}
	differences := j.file.stored.Recheck(j.c, first.Runs, second.Runs)
	if rewrite := second.Findings().Rewrite; rewrite != nil {
		differences = append(differences, rewrite.Mismatches...)
	}
	failure.Refusal = &outcome.Refusal{Reason: outcome.Unstable, Differences: differences}
	if len(differences) > 0 {
		failure.Refusal.Proposal = propose(j.c, first.Runs, second.Runs)
		failure.Varying = j.rulesFor(failure.Refusal)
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
