package test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// executeForCI is execute, and also returns the cases if --junit or --github
// wants them. It reads them from the run's own events, so that they are what
// tri test --json | tri verdict would give.
func (r *run) executeForCI(ctx context.Context) (exit int, cases []report.Test, err error) {
	if seed := r.settings.Shuffle; seed != nil { // first, since a run that hangs is the one to repeat
		fmt.Fprintf(r.Stderr, "tri: test: --shuffle %d repeats this order\n", *seed)
	}
	var shown reporter
	if r.json {
		shown = newJSONReporter(r.Stdout, r)
	} else {
		shown = newTextReporter(r)
	}
	if !r.WantsCI() {
		exit, _, err = r.execute(ctx, shown)
		return exit, nil, err
	}
	// A Reporter counts what it words, so the copy of the events needs its own.
	copied := *r
	copied.words = &render.Reporter{Verbose: true}
	var problems []string
	result, err := report.ReadFrom(report.GoTestJSON, func(w io.Writer) (err error) {
		exit, problems, err = r.execute(ctx, bothReporters{shown, newJSONReporter(w, &copied)})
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

type bothReporters [2]reporter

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
