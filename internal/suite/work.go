package suite

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/host"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
	"github.com/trigate/trigate/transcript"
)

// work offers one job to the front, and completes its file after the last.
func (e *engine) work(ctx context.Context, j job) {
	f := j.file
	if ctx.Err() == nil && e.attempt(ctx, j) == verdict.Pass {
		f.passed.Add(1)
	}
	if f.ended.Add(1) == int64(len(f.picks)) {
		e.complete(f)
	}
}

func (e *engine) attempt(ctx context.Context, j job) verdict.Verdict {
	judge := func() Outcome {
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
		judge = func() Outcome { return out }
	}
	return e.offer(j.id(), judge)
}

func (e *engine) judge(ctx context.Context, j job) (out Outcome, selected bool) {
	if cause := e.lacks(j); cause != "" {
		return held(cause), true
	}
	if tri := e.recordsTapes(); tri != nil && j.c.Tape != "" {
		return e.judgeNewTape(ctx, tri, j)
	}
	return e.judgeRun(ctx, j)
}

func (e *engine) judgeRun(ctx context.Context, j job) (out Outcome, selected bool) {
	start := time.Now()
	result := e.runner.Run(ctx, &j.file.File, j.c, e.blockSelector(j))
	switch {
	case diverged(result):
		out = e.divergence(j, result)
	case result.Err != nil:
		if out = noResult(result); out.Verdict == verdict.Hold {
			out = e.beforeHold(j, result, out)
		}
	case j.file.SourceTest:
		out = judgeSource(result)
	default:
		out = e.judgeTranscript(ctx, j, result)
	}
	if out.Verdict != verdict.Pass {
		for _, note := range result.Notes {
			out.Report += excerpt(note)
		}
	}
	if j.file.SourceTest {
		out.Blocks, out.Blocked = result.Blocks, result.Blocked
		out.Verdict = verdict.Worse(out.Verdict, worst(result.Blocks))
	}
	if kept := result.Release(e.Keep && out.Verdict == verdict.Fail); kept != "" {
		out.Report += "the work folder is kept: " + kept + "\n"
	}
	out.Elapsed = time.Since(start)
	if result.Deselected {
		return out, out.Verdict != verdict.Pass && !quiet(result)
	}
	// What went wrong on the way to a selected block is reported, even if none is found.
	return out, j.match != testname.Inside || out.Verdict != verdict.Pass || e.selectsAny(j.id().String(), result.Blocks)
}

// quiet reports whether a run that selected no block also met nothing wrong.
func quiet(result *runner.Result) bool {
	return result.Err == nil && worst(result.Blocks) == verdict.Pass &&
		!slices.ContainsFunc(result.Runs, func(run transcript.Run) bool { return run.Exit == runner.ExitFault })
}

func (e *engine) lacks(j job) (cause string) {
	if len(j.c.Requires) == 0 {
		return ""
	}
	e.note(func(s *Summary) { s.Untracked = true })
	return host.Lacks(j.c.Requires, filepath.Dir(j.file.Abs))
}
