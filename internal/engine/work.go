package engine

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/host"
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// work offers one job to the front, and completes its file after the last.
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
	default:
		out = e.judgeResult(ctx, j, attempt)
	}
	if out.Verdict != verdict.Pass {
		out.Notes = append(out.Notes, found.Notes...)
	}
	out.CompileErrors = found.CompileErrors
	if j.file.SourceTest {
		out.Blocks, out.Blocked = found.Blocks, found.Blocked
		out.Verdict = verdict.Worse(out.Verdict, outcome.Worst(found.Blocks))
	}
	if e.Keep && out.Verdict == verdict.Fail {
		out.Kept = attempt.Keep()
	} else {
		attempt.Release()
	}
	out.Elapsed = time.Since(start)

	// What went wrong on the way to a selected block is reported, even if none is found.
	if found.Deselected {
		return out, out.Verdict != verdict.Pass && wentWrong(attempt, found)
	}
	return out, out.Verdict != verdict.Pass || e.selectsResult(j, found.Blocks)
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
