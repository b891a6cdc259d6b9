package test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/report"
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

	// What the suites that have ended say beside their outcomes.
	ran      int
	notRun   outcome.NotRun
	recorded map[string]bool // files that were written after their cases, by path as shown
}

// A reporter prints the outcomes of a run.
type reporter interface {
	add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) // from many goroutines
	flush()                                                     // after the last add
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
func (r *run) judge(ctx context.Context, to []reporter) (v verdict.Verdict, problems []string) {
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
			for _, each := range to {
				each.add(cfg, id, out)
			}
		}
	}
	var total engine.Total
	for _, round := range r.rounds {
		summaries, errs := engine.RunAll(ctx, round, reporterOf)
		for i, cfg := range round {
			r.suiteEnded(cfg, &summaries[i])
			total.Add(cfg, &summaries[i], errs[i])
		}
	}
	for _, each := range to {
		each.flush()
	}
	return total.Verdict()
}

func (r *run) suiteEnded(cfg *engine.Config, summary *engine.Summary) {
	r.ran += summary.Ran
	r.notRun.Files += summary.NotRun.Files
	r.notRun.Blocks += summary.NotRun.Blocks
	for _, file := range summary.Recorded {
		r.recorded[render.Printable(r.shown(cfg, outcome.ID{Path: file.Path}))] = true
	}
}

// execute is judge, and then prints what concerns the whole run.
func (r *run) execute(ctx context.Context, to ...reporter) (exit int, problems []string, err error) {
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
	var unwritten error
	for _, each := range to {
		unwritten = errors.Join(unwritten, each.end(v))
	}
	return v.Exit(), problems, unwritten
}

// executeForCI is execute, and also returns the cases if --junit or --github
// wants them. It reads them from the run's own events, so that they are what
// tri test --json | tri verdict would give.
func (r *run) executeForCI(ctx context.Context) (exit int, cases []report.Test, err error) {
	if seed := r.settings.Shuffle; seed != nil { // first, since a run that hangs is the one to repeat
		fmt.Fprintf(r.Stderr, "tri: test: --shuffle %d repeats this order\n", *seed)
	}
	var shown reporter
	if r.json {
		shown = newJSONReporter(r.Stdout, r, r.words)
	} else {
		shown = newTextReporter(r)
	}
	if !r.WantsCI() {
		exit, _, err = r.execute(ctx, shown)
		return exit, nil, err
	}
	var problems []string
	result, err := report.ReadFrom(report.GoTestJSON, func(w io.Writer) (err error) {
		// A Reporter counts what it words, so the copy of the events needs its own.
		exit, problems, err = r.execute(ctx, shown, newJSONReporter(w, r, &render.Reporter{Verbose: true}))
		return err
	})
	// The events do not carry problems. A file that does not compile is a case already.
	result.Blocked = false
	if len(problems) > 0 {
		result.Verdict, result.Faulty = verdict.Fail, true
		result.Cause, result.Output = strings.Join(problems, "\n"), ""
	}
	cases = result.Cases("tri test")
	report.Locate(cases, ".")
	return exit, cases, err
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
	err = errors.Join(err, cover.WriteLCOV(&lcov, base))
	if err == nil && r.ran > 0 {
		err = r.profile().Write(lcov.Bytes())
	}
	return summary.String(), err
}

func (f *flags) profile() app.Output {
	return app.Output{Flag: "coverprofile", Path: f.coverProfile, Format: app.LCOV}
}
