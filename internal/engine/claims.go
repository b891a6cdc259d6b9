package engine

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

// Claims are what the suites of one process say that each expectation should be.
type Claims struct {
	Ledger *change.Ledger // of the files; it must be set

	parts sync.Map // from a part to its first *claim
}

type part struct{ path, name string }

// A claim is one suite's result for an expectation.
type claim struct {
	suite string
	file  string        // the case file, as the user would open it
	edits []change.Edit // none if it agrees with what is stored

	// These are kept only beside edits.
	runs   []transcript.Run
	source []byte // of the case file
}

// apply is change.Apply, unless the file is disputed.
func (c *Claims) apply(editor change.Editor, edits []change.Edit) error {
	if c == nil {
		return change.Apply(editor, edits)
	}
	return c.Ledger.Apply(editor, edits)
}

// claim enters a result that passes or has its edits. It fails the case if another one has given
// something else: neither can be trusted, so what that recorded or left for review is taken back.
func (e *engine) claim(j job, attempt *runner.Attempt, out outcome.Outcome) outcome.Outcome {
	mayWrite := e.Update || e.UpdateSources || e.Pending != nil
	if e.Claims == nil || e.NoUpdate || !mayWrite || attempt.Findings().Skip != nil {
		return out
	}
	contest := e.claimPart
	if _, isSpread := j.file.stored.(format.Spread); isSpread {
		contest = e.claimFiles
	}
	withdrawn, why := contest(j, attempt, out.Edits)
	if why == nil {
		return out
	}
	err := why
	for _, edit := range slices.Concat(withdrawn, out.Edits) {
		e.Pending.Clear(edit.Path, edit.Part)
		err = errors.Join(err, e.Claims.Ledger.Dispute(edit.Path, why))
	}
	return outcome.Outcome{Err: err, Mismatches: out.Mismatches}
}

const differentResults = "%s and %s give different results for one expectation, so it stays as it was: %s"

// claimPart returns an error if an earlier case wants something else of this one's expectation,
// and the edits of that case.
func (e *engine) claimPart(j job, attempt *runner.Attempt, edits []change.Edit) ([]change.Edit, error) {
	own := &claim{suite: e.Name, file: j.file.Path, edits: edits}
	if own.edits != nil {
		own.runs, own.source = attempt.Runs, j.file.Source
	}
	path, name := j.file.stored.Locate(j.c)
	entered, isSecond := e.Claims.parts.LoadOrStore(part{e.Claims.Ledger.Identity(path), name}, own)
	first := entered.(*claim)
	if !isSecond || first.agrees(j, attempt.Runs, own.edits) {
		return nil, nil
	}
	if first.suite == own.suite && first.file != own.file {
		return first.edits, fmt.Errorf(differentResults, first.file, own.file, "replace the link by a copy")
	}
	const remedy = "give one suite a Variant, or NoUpdate if it must match the other"
	return first.edits, fmt.Errorf(differentResults, first.suite, own.suite, remedy)
}

// claimFiles is claimPart for raw files, any one of which another case or a golden assertion may have too.
func (e *engine) claimFiles(j job, attempt *runner.Attempt, _ []change.Edit) (withdrawn []change.Edit, why error) {
	spread := j.file.stored.(format.Spread)
	own, contents := e.Name+"/"+j.file.ID, spread.Contents(attempt.Runs)
	for i, path := range spread.Files() {
		if rival := e.Claims.Ledger.Want(path, contents[i], own); rival != nil {
			withdrawn = append(withdrawn, change.Edit{Path: rival.Path})
			why = fmt.Errorf(differentResults, rival.By, own, "give each its own file in place of "+filepath.Base(path))
		}
	}
	return withdrawn, why
}

// agrees reports whether a later result, with the edits that would record it, leaves c passing.
func (c *claim) agrees(j job, runs []transcript.Run, edits []change.Edit) bool {
	// 1. The later one wants a change, which must be the same.
	if edits != nil {
		return slices.EqualFunc(c.edits, edits, func(a, b change.Edit) bool { return a.New == b.New })
	}
	// 2. Both agree with what is stored.
	if c.edits == nil {
		return true
	}
	// 3. The later one has passed, but perhaps against what c is going to replace.
	path, _ := j.file.stored.Locate(j.c)
	isRewrite := c.edits[0].Path == j.file.Abs && path != j.file.Abs
	if isRewrite && bytes.Equal(c.source, j.file.Source) {
		return false
	}
	return len(j.file.stored.Recheck(j.c, c.runs, runs)) == 0
}
