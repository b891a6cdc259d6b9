package test

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// runTestsForCI is runTests, and also returns the cases if --junit or --github
// wants them. It reads them from the run's own events, so that they are what
// tri test --json | tri verdict would give.
func runTestsForCI(a *app.App, ctx context.Context, run *testRun) (exit int, cases []report.Test, err error) {
	var reporter testReporter
	if run.json {
		reporter = newJSONReporter(a.Stdout, run)
	} else {
		reporter = newTextReporter(a, run)
	}
	if !run.WantsCI() {
		exit, _, err = runTests(a, ctx, run, reporter)
		return exit, nil, err
	}
	// A Reporter counts what it words, so the copy of the events needs its own.
	copied := *run
	copied.words = &render.Reporter{Verbose: true}
	var problems []string
	result, err := report.ReadFrom(report.GoTestJSON, func(w io.Writer) (err error) {
		exit, problems, err = runTests(a, ctx, run, bothReporters{reporter, newJSONReporter(w, &copied)})
		return err
	})
	// The events do not carry problems. A file that does not compile is a case already.
	result.Blocked = false
	if len(problems) > 0 {
		result.Verdict, result.Faulty, result.Cause, result.Output = verdict.Fail, true, strings.Join(problems, "\n"), ""
	}
	cases = result.Cases("tri test")
	report.Locate(cases, ".")
	return exit, cases, err
}

type bothReporters [2]testReporter

func (b bothReporters) add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) {
	b[0].add(cfg, id, out)
	b[1].add(cfg, id, out)
}

func (b bothReporters) suiteEnded(cfg *engine.Config, summary *engine.Summary) {
	b[0].suiteEnded(cfg, summary)
	b[1].suiteEnded(cfg, summary)
}

func (b bothReporters) flush() {
	b[0].flush()
	b[1].flush()
}

func (b bothReporters) end(v verdict.Verdict) error { return errors.Join(b[0].end(v), b[1].end(v)) }
