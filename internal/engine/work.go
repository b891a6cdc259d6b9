package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// work offers one job to the reporter, and completes its file after the last.
func (e *engine) work(ctx context.Context, j job) {
	f := j.file
	if ctx.Err() == nil && e.offerJob(ctx, j) == verdict.Pass {
		f.passed.Add(1)
	}
	if f.ended.Add(1) == int64(len(f.picks)) {
		e.complete(f)
	}
}

func (e *engine) offerJob(ctx context.Context, j job) verdict.Verdict {
	// Only running it shows whether the filter selects any of its blocks.
	if j.mayRunInPart() {
		out, selected := e.judge(ctx, j)
		if !selected {
			e.note(func(s *Summary) { s.Filtered = true })
			return verdict.Fail
		}
		if out.Verdict == verdict.Fail { // if the selected blocks pass, others may still fail
			e.noteOutcome(j, &out)
		}
		return e.offer(j.id(), func() outcome.Outcome { return out })
	}
	return e.offer(j.id(), func() outcome.Outcome {
		out, _ := e.judge(ctx, j)
		// An earlier result is out of date now, unless this one was cut short from outside.
		if ctx.Err() != nil {
			return out
		}
		if !j.file.judgesItself() {
			e.clearPending(j, &out)
		}
		e.noteOutcome(j, &out)
		return out
	})
}

// clearPending removes the pending changes of a case, but for those that it has just saved.
func (e *engine) clearPending(j job, out *outcome.Outcome) {
	remove := func(path, part string) {
		isOfFile := func(edit change.Edit) bool { return edit.Path == path && !edit.Delete }
		if saved := out.Pending && slices.ContainsFunc(out.Edits, isOfFile); !saved {
			e.Pending.Clear(path, part)
		}
	}
	remove(j.file.stored.Locate(j.c))
	if spread, ok := j.file.stored.(format.Spread); ok {
		for _, path := range spread.Files() {
			remove(path, "")
		}
	}
	if !j.file.doc.Named() {
		remove(j.file.Abs, "") // a rewrite
	}
}

// judge runs a case, and reports whether the filter turned out to select any of it.
func (e *engine) judge(ctx context.Context, j job) (out outcome.Outcome, selected bool) {
	// 1. A case that is not meant for this host is a skip.
	if cause := host.Excludes(j.c.Only); cause != "" {
		return outcome.Skipped(outcome.NotHere, cause), true
	}
	// 2. One that is meant for it, but needs what it lacks, holds.
	if cause := e.lacks(j); cause != "" {
		return outcome.Held(cause), true
	}
	// 3. A recording of the outside world comes first, and must succeed. The verdict then
	// comes from a replay, so a result that the same run records agrees with the new recording.
	recorded := e.recordOutside(ctx, j)
	if recorded.Verdict != verdict.Pass {
		return recorded, true
	}
	out, selected = e.runAndJudge(ctx, j)
	out.Preface = recorded.Preface
	return out, selected
}

func (e *engine) lacks(j job) (cause string) {
	if len(j.c.Requires) == 0 {
		return ""
	}
	e.note(func(s *Summary) { s.Untracked = true })
	return host.Lacks(j.c.Requires, filepath.Dir(j.file.Abs))
}

// runAndJudge takes one run of a case through the policies, each of which has a file:
// the verdict (judge.go), the update (update.go) and the key known (known.go).
func (e *engine) runAndJudge(ctx context.Context, j job) (out outcome.Outcome, selected bool) {
	start := time.Now()
	attempt := e.runner.Run(ctx, runner.Request{File: &j.file.File, Case: j.c, Select: e.blockSelector(j)})
	j.spellAsStored(attempt)
	found := attempt.Findings()

	out = e.update(ctx, j, attempt, judgeRun(j, attempt, &found))
	if out.Verdict != verdict.Pass {
		out.Notes = append(out.Notes, found.Notes...)
	}
	out.CompileErrors, out.Log = found.CompileErrors, cmp.Or(out.Log, found.Log)
	out = withOwnSkip(withBlocks(j, out, &found), found.Skip)
	selected = e.wasSelected(j, attempt, &found, out.Verdict)
	out = judgeKnownBug(j, attempt, &found, out)

	if out.Verdict == verdict.Fail {
		out.Ran = whatRan(j, attempt, &out)
	}
	if e.Run.Keep && out.Verdict == verdict.Fail {
		keep(attempt, &out)
	} else {
		attempt.Release()
	}
	out.Elapsed = time.Since(start)
	return out, selected
}

func keep(attempt *runner.Attempt, out *outcome.Outcome) {
	var err error
	out.Kept, out.Rerun, err = attempt.Keep()
	if err != nil {
		out.Notes = append(out.Notes, err.Error())
	}
}

// maxCommands is how many of a case's wrong runs a report names.
const maxCommands = 3

// whatRan returns the commands that a failure is about, unless it names them itself.
func whatRan(j job, attempt *runner.Attempt, out *outcome.Outcome) (ran []outcome.Command) {
	wrong := wrongRuns(len(attempt.Runs), out)
	for _, i := range wrong[:min(len(wrong), maxCommands)] {
		result := &attempt.Results[i]
		_, step := stepOf(j.c, i)
		at := outcome.Place(j.c.Pos("name"))
		command := outcome.Command{Case: at, Step: step, Words: result.Command, Stdin: attempt.Stdin(i)}
		if !j.file.doc.Explains(&command, result) {
			ran = append(ran, command)
		}
	}
	return ran
}

// wrongRuns returns the indexes of those of n runs that a failure is about.
func wrongRuns(n int, out *outcome.Outcome) (wrong []int) {
	if n == 0 {
		return nil
	}
	if out.Status != nil {
		return []int{max(out.Status.Step-1, 0)}
	}
	for _, m := range out.Mismatches {
		wrong = append(wrong, m.Runs...)
	}
	if lastGaveNoResult := out.Output != nil; lastGaveNoResult || len(wrong) == 0 {
		wrong = append(wrong, n-1)
	}
	return slices.Compact(wrong)
}
