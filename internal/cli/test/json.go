package test

import (
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A jsonReporter prints tri test's outcomes as the events of one package of go test -json.
type jsonReporter struct {
	events         *report.Writer
	run            *run
	words          *render.Reporter
	start          time.Time
	cases, vacuous atomic.Int64
}

func newJSONReporter(w io.Writer, run *run, words *render.Reporter) *jsonReporter {
	pkg := "."
	if run.hasOneSuite() {
		pkg = filepath.ToSlash(filepath.Clean(run.rounds[0][0].Dir))
	}
	return &jsonReporter{events: report.NewWriter(w, pkg), run: run, words: words, start: time.Now()}
}

func (r *jsonReporter) add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) {
	if !id.Fault {
		r.cases.Add(1)
	}
	id.Path = r.run.shown(cfg, id)
	name := testname.Spell(id.String())
	words, _ := r.words.Case(id.String(), &out)
	if out.Skip != nil {
		r.events.Skip(name, string(out.Skip.Kind), out.Elapsed, words)
		return
	}
	if out.Blocked {
		r.events.Blocked(name, words)
	}
	r.events.Test(name, out.Verdict, out.Elapsed, words)
	r.blocks(name, out.Blocks)
	r.vacuous.Add(int64(len(out.VacuousTests(name))))
}

func (r *jsonReporter) blocks(parent string, blocks []outcome.Block) {
	for _, b := range blocks {
		name := parent + "/" + testname.Spell(b.Name)
		r.events.Test(name, b.Verdict, b.Elapsed, render.Block(b))
		r.blocks(name, b.Blocks)
	}
}

func (r *jsonReporter) flush() {
	r.events.Count(report.CasesAttr, r.cases.Load())
	if n := r.vacuous.Load(); n > 0 {
		r.events.Count(report.VacuousAttr, n)
	}
}

func (r *jsonReporter) end(v verdict.Verdict) error {
	return r.events.End(v, time.Since(r.start))
}
