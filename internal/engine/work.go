package engine

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest/testname"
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
	judge := func() outcome.Outcome {
		out, _ := e.judge(ctx, j)
		// An earlier result is out of date now, unless this one was cut short from outside.
		if !out.Pending && !j.file.SourceTest && ctx.Err() == nil {
			e.Pending.Clear(j.file.doc.Locate(j.c))
		}
		return out
	}
	// Only running it shows whether the filter selects any of its blocks.
	if j.match != testname.All && j.file.SourceTest {
		out, selected := e.judge(ctx, j)
		if !selected {
			e.note(func(s *Summary) { s.Filtered = true })
			return verdict.Fail
		}
		judge = func() outcome.Outcome { return out }
	}
	return e.offer(j.id(), judge)
}

// judge runs a case, and reports whether the filter turned out to select any of it.
func (e *engine) judge(ctx context.Context, j job) (out outcome.Outcome, selected bool) {
	if cause := host.Excludes(j.c.Only); cause != "" {
		return outcome.Skipped(outcome.NotHere, cause), true
	}
	if cause := e.lacks(j); cause != "" {
		return outcome.Held(cause), true
	}
	// The verdict comes from a replay, so a result that the same run records agrees
	// with the new recording.
	recorded := e.recordOutside(ctx, j)
	if recorded.Verdict != verdict.Pass {
		return recorded, true
	}
	out, selected = e.judgeRun(ctx, j)
	out.Preface = recorded.Preface
	return out, selected
}

func (e *engine) judgeRun(ctx context.Context, j job) (out outcome.Outcome, selected bool) {
	start := time.Now()
	attempt := e.runner.Run(ctx, runner.Request{File: &j.file.File, Case: j.c, Select: e.blockSelector(j)})
	found := attempt.Findings()
	switch {
	case attempt.Err != nil:
		out = judgeError(j, attempt)
	case j.file.SourceTest:
		out = judgeSourceTest(attempt, len(attempt.Runs))
		if out.Verdict == verdict.Pass && j.ranWhole(found) { // blocks that were left out print nothing
			out = j.againstComments(attempt.Runs)
		}
	default:
		out = e.judgeResult(ctx, j, attempt)
	}
	if out.Verdict != verdict.Pass {
		out.Notes = append(out.Notes, found.Notes...)
	}
	out.CompileErrors = found.CompileErrors
	if j.file.SourceTest {
		out.Blocks, out.Blocked, out.Vacuous = found.Blocks, found.Blocked, found.Vacuous
		out.Verdict = verdict.Worse(out.Verdict, outcome.Worst(found.Blocks))
	}
	selected = out.Verdict != verdict.Pass || e.selectsResult(j, found.Blocks)
	// What went wrong on the way to a selected block is reported, even if none is found.
	if found.Deselected {
		selected = out.Verdict != verdict.Pass && wentWrong(attempt, found)
	}
	if j.isKnownBug() {
		out = judgeKnownBug(j, attempt, out)
	}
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
	out.Kept, out.Script, err = attempt.Keep()
	if err != nil {
		out.Notes = append(out.Notes, err.Error())
	}
}

// maxCommands is how many of a case's wrong runs a report names.
const maxCommands = 3

// whatRan returns the runs that a failure is about.
func whatRan(j job, attempt *runner.Attempt, out *outcome.Outcome) (ran []outcome.Command) {
	var wrong []int
	switch {
	case len(attempt.Runs) == 0, j.file.script: // a script's report names each command at its line
	case out.Status != nil:
		wrong = []int{max(out.Status.Step-1, 0)}
	case len(out.Mismatches) > 0:
		for _, m := range out.Mismatches {
			wrong = append(wrong, m.Runs...)
		}
	default:
		wrong = []int{len(attempt.Runs) - 1}
	}
	for _, i := range wrong[:min(len(wrong), maxCommands)] {
		_, step := stepOf(j.c, i)
		command := outcome.Command{Case: outcome.Place(j.c.Pos("name")), Step: step, Words: attempt.Results[i].Command, Stdin: attempt.Stdin(i)}
		// A test that is its own program has already said where it failed.
		explained := j.file.SourceTest && attempt.Results[i].Statuses.Reserved() && len(command.Words)+len(command.Stdin) == 0
		if !explained {
			ran = append(ran, command)
		}
	}
	return ran
}

// wentWrong reports whether a run that selected no block failed for more than that.
func wentWrong(attempt *runner.Attempt, found runner.Result) bool {
	faulted := func(r runner.Result) bool { return r.Statuses.Reserved() && r.Exit == r.Statuses.Faulted }
	return attempt.Err != nil || outcome.Worst(found.Blocks) != verdict.Pass || slices.ContainsFunc(attempt.Results, faulted)
}

func (e *engine) lacks(j job) (cause string) {
	if len(j.c.Requires) == 0 {
		return ""
	}
	e.note(func(s *Summary) { s.Untracked = true })
	return host.Lacks(j.c.Requires, filepath.Dir(j.file.Abs))
}
