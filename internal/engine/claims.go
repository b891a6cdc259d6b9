package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

// Claims are what the suites of one process say that each expectation should be. Without them,
// two suites that share one would overwrite each other, and both pass. The zero Claims has none.
type Claims struct {
	parts sync.Map // from a part to its first *claim
	files sync.Map // from an absolute path to its *claimedFile
}

type part struct{ path, name string }

// A claim is one suite's result for an expectation.
type claim struct {
	suite string
	edits []change.Edit // none if it agrees with what is stored

	// These are kept only beside edits.
	runs   []transcript.Run
	source []byte // of the case file
}

// A claimedFile is one that an update may have to take back.
type claimedFile struct {
	mu       sync.Mutex
	written  bool
	original []byte // before the first write
	dispute  error
}

func (c *Claims) file(path string) *claimedFile {
	f, _ := c.files.LoadOrStore(path, new(claimedFile))
	return f.(*claimedFile)
}

// apply is change.Apply, unless the file is disputed.
func (c *Claims) apply(editor change.Editor, edits []change.Edit) (err error) {
	if c == nil {
		return change.Apply(editor, edits)
	}
	f := c.file(edits[0].Path)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dispute != nil {
		return f.dispute
	}
	if !f.written {
		f.original, err = change.Read(edits[0].Path)
		if err != nil {
			return err
		}
	}
	f.written = true
	return change.Apply(editor, edits)
}

// dispute makes a file what it was before this process, and keeps it so.
func (c *Claims) dispute(path string, why error) error {
	f := c.file(path)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dispute = why
	if !f.written {
		return nil
	}
	f.written = false
	now, err := change.Read(path)
	if err != nil {
		return err
	}
	return change.Apply(change.WholeFile{}, []change.Edit{change.WholeEdit(path, now, f.original)})
}

// claim enters a result that passes or has its edits. It fails the case if another suite has given
// another one: neither can be trusted, so what that suite recorded or left for review is taken back.
func (e *engine) claim(j job, attempt *runner.Attempt, out outcome.Outcome) outcome.Outcome {
	mayWrite := e.Update || e.UpdateSources || e.Pending != nil
	if e.Claims == nil || e.NoUpdate || !mayWrite || attempt.Findings().Skip != nil {
		return out
	}
	own := &claim{suite: e.Name, edits: out.Edits}
	if own.edits != nil {
		own.runs, own.source = attempt.Runs, j.file.Source
	}
	path, name := j.file.stored.Locate(j.c)
	entered, isSecond := e.Claims.parts.LoadOrStore(part{path, name}, own)
	first := entered.(*claim)
	if !isSecond || first.agrees(j, attempt.Runs, own.edits) {
		return out
	}
	why := fmt.Errorf("%s and %s give different results for one expectation, so it stays as it was: "+
		"give one suite a Variant, or NoUpdate if it must match the other", first.suite, own.suite)
	out.Err = why
	for _, edit := range slices.Concat(first.edits, own.edits) {
		e.Pending.Clear(edit.Path, edit.Part)
		out.Err = errors.Join(out.Err, e.Claims.dispute(edit.Path, why))
	}
	return outcome.Outcome{Err: out.Err, Mismatches: out.Mismatches}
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
