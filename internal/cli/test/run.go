package test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/tri"
)

// A run is one tri test.
type run struct {
	*app.App
	flags
	settings settings.Values
	tri      *tri.Runtime
	words    *render.Reporter

	// The suites of a round run side by side, and the rounds one after the other.
	rounds [][]*engine.Config
}

// A reporter prints the outcomes of a run.
type reporter interface {
	add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) // from many goroutines
	suiteEnded(cfg *engine.Config, summary *engine.Summary)
	flush() // after the last add
	end(v verdict.Verdict) error
}

func (r *run) hasOneSuite() bool { return len(r.rounds) == 1 && len(r.rounds[0]) == 1 }

// shown returns a case's path as tri prints it: from its suite's directory, unless there are several.
func (r *run) shown(cfg *engine.Config, id outcome.ID) string {
	if r.hasOneSuite() {
		return id.Path
	}
	return path.Join(filepath.ToSlash(cfg.Dir), id.Path)
}

// list prints the selected cases, and returns the exit status.
func (r *run) list() int {
	var total engine.Total
	for _, cfg := range slices.Concat(r.rounds...) {
		summary, err := engine.List(*cfg, func(id outcome.ID, judge func() outcome.Outcome) {
			if id.Fault {
				out := judge()
				fmt.Fprintf(r.Stderr, "tri: test: %s", render.Outcome(&out))
			} else {
				fmt.Fprintln(r.Stdout, render.Printable(r.shown(cfg, id)+" "+id.CaseName()))
			}
		})
		total.Add(cfg, &summary, err)
	}
	v, problems := total.Verdict()
	r.printProblems(problems)
	return v.Exit()
}

func (r *run) printProblems(problems []string) {
	for _, problem := range problems {
		fmt.Fprintf(r.Stderr, "tri: test: %s\n", render.Printable(problem))
	}
}

// judge runs every suite. The problems are what is wrong with one as a whole.
func (r *run) judge(ctx context.Context, to reporter) (v verdict.Verdict, problems []string) {
	var failed atomic.Bool
	reporterOf := func(cfg *engine.Config) engine.Reporter {
		return func(id outcome.ID, judge func() outcome.Outcome) {
			if r.failFast && failed.Load() {
				return
			}
			out := judge()
			if out.Verdict == verdict.Fail {
				failed.Store(true)
			}
			to.add(cfg, id, out)
		}
	}
	var total engine.Total
	for _, round := range r.rounds {
		summaries, errs := engine.RunAll(ctx, round, reporterOf)
		for i, cfg := range round {
			to.suiteEnded(cfg, &summaries[i])
			total.Add(cfg, &summaries[i], errs[i])
		}
	}
	to.flush()
	return total.Verdict()
}

// execute is judge, and then prints what concerns the whole run.
func (r *run) execute(ctx context.Context, to reporter) (exit int, problems []string, err error) {
	v, problems := r.judge(ctx, to)
	said := r.Stdout
	if r.json {
		said = r.Stderr
	}
	coverage, err := r.coverage()
	if err != nil {
		v, problems = verdict.Fail, append(problems, err.Error())
	}
	fmt.Fprint(said, coverage)
	if len(problems) == 0 { // otherwise some of it may not have been written
		fmt.Fprint(said, r.words.Updates())
	}
	fmt.Fprint(r.Stderr, r.words.Differences())
	r.printProblems(problems)
	return v.Exit(), problems, to.end(v)
}

// coverage writes the profile, and returns the summary to print.
func (r *run) coverage() (string, error) {
	cover := r.tri.Cover
	if cover == nil {
		return "", nil
	}
	base, err := os.Getwd()
	for _, cfg := range slices.Concat(r.rounds...) {
		if cfg.Run.Runtime == r.tri { // Markdown cases load no module
			err = errors.Join(err, r.tri.CountModules(cfg))
		}
	}
	var summary, lcov bytes.Buffer
	if r.cover {
		err = errors.Join(err, cover.WriteSummary(&summary, base))
	}
	if r.coverProfile != "" {
		err = errors.Join(err, cover.WriteLCOV(&lcov, base), os.WriteFile(r.coverProfile, lcov.Bytes(), 0o666))
	}
	return summary.String(), err
}
