package engine

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A pick is a selected case that waits for its turn. A file may have 100,000, so
// the case itself is made only when that has come.
type pick struct {
	index  int
	name   string
	match  testname.Match
	failed bool // last time
}

// A job is a case whose turn has come.
type job struct {
	file  *file
	c     *casefile.Case
	match testname.Match
}

func (f *file) job(p pick) job { return job{f, f.doc.Case(p.index), p.match} }

func (j job) id() outcome.ID {
	id := outcome.ID{Path: j.file.ID, Name: j.file.name, Deep: j.c.Class != casefile.Bounded}
	if j.file.doc.Named() {
		id.Case = j.c.Name
	}
	return id
}

// selectCases checks each case of f, and picks those that this run is to judge.
func (e *engine) selectCases(f *file) error {
	var filtered, askedForBlocks, hasBlocks bool
	deferred := 0
	picks := make([]pick, 0, f.doc.Len())
	for i := range f.doc.Len() {
		j := f.job(pick{index: i})
		if err := e.runner.Check(&f.File, j.c); err != nil {
			return err
		}
		if err := e.unusedRules(j.c, f); err != nil {
			return err
		}
		id := j.id()
		f.hasDeep = f.hasDeep || id.Deep
		j.match = e.Filter.Match(id.String())
		// Asking may mean parsing the file, so it is done only if the filter looks inside a case.
		if j.match == testname.Inside && !askedForBlocks {
			askedForBlocks, hasBlocks = true, f.judgesItself() && e.Run.Runtime.HasBlocks(&f.File)
		}
		named := e.Case == "" || e.Case == j.c.Name
		switch {
		case !named, j.match == testname.None, j.match == testname.Inside && !hasBlocks:
			filtered = true
		case id.Deep && !e.Deep, !e.Shard.Has(id.Path, id.CaseName()):
			deferred++
		default:
			picks = append(picks, pick{i, j.c.Name, j.match, e.failedLastTime(f.ID, id.Case)})
		}
	}
	slices.SortFunc(picks, func(a, b pick) int { return strings.Compare(a.name, b.name) })
	f.leading = arrange(e.Shuffle, f.ID, picks, func(p pick) bool { return p.failed })
	f.picks = picks
	if filtered || deferred > 0 {
		e.note(func(s *Summary) { s.Filtered, s.Deferred = s.Filtered || filtered, s.Deferred+deferred })
	}
	return nil
}

// mayRunInPart reports whether the filter may leave out some of the case's blocks.
func (j job) mayRunInPart() bool { return j.match != testname.All && j.file.judgesItself() }

// ranWhole reports whether the filter cannot have left out any of the case's blocks.
func (j job) ranWhole(found *runner.Result) bool {
	hasBlocks := len(found.Blocks) > 0 || found.Deselected
	return !hasBlocks || !j.mayRunInPart()
}

// wasSelected reports whether a case that has run is part of the selection after all.
func (e *engine) wasSelected(j job, attempt *runner.Attempt, found *runner.Result, v verdict.Verdict) bool {
	if !found.Deselected {
		return v != verdict.Pass || e.selectsResult(j, found.Blocks)
	}
	// No block was selected, but what went wrong in the search for one is reported.
	faulted := func(r runner.Result) bool { return r.Statuses.Reserved() && r.Exit == r.Statuses.Faulted }
	blockWentWrong := outcome.Worst(found.Blocks) != verdict.Pass
	return attempt.Err != nil || blockWentWrong || slices.ContainsFunc(attempt.Results, faulted)
}

// blockSelector returns the Call.Select for a job, or nil if all its blocks run.
func (e *engine) blockSelector(j job) func([]string) bool {
	if !j.mayRunInPart() {
		return nil
	}
	return func(block []string) bool {
		return e.Filter.Enters(j.id().String() + "/" + strings.Join(block, "/"))
	}
}

// selectsResult reports whether the filter selects the job itself, or one of the
// blocks that it turned out to have.
func (e *engine) selectsResult(j job, blocks []outcome.Block) bool {
	return j.match != testname.Inside || e.selectsAny(j.id().String(), blocks)
}

// selectsAny reports whether the filter selects one of the blocks itself, rather
// than only entering it in search of another.
func (e *engine) selectsAny(parent string, blocks []outcome.Block) bool {
	return slices.ContainsFunc(blocks, func(b outcome.Block) bool {
		name := parent + "/" + b.Name
		return e.Filter.Match(name) >= testname.Most || e.selectsAny(name, b.Blocks)
	})
}
