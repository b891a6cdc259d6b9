package test

import (
	"io"
	"path/filepath"
	"strconv"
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
	pkg            string
	start          time.Time
	cases, vacuous atomic.Int64
}

func newJSONReporter(w io.Writer, run *run) *jsonReporter {
	r := &jsonReporter{events: report.NewWriter(w), run: run, pkg: ".", start: time.Now()}
	if run.hasOneSuite() {
		r.pkg = filepath.ToSlash(filepath.Clean(run.rounds[0][0].Dir))
	}
	r.events.Start(r.pkg)
	return r
}

func (r *jsonReporter) add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) {
	if !id.Fault {
		r.cases.Add(1)
	}
	id.Path = r.run.shown(cfg, id)
	name := testname.Spell(id.String())
	words, _ := r.run.words.Case(id.String(), &out)
	if out.Skip != nil {
		r.events.Skip(r.pkg, name, string(out.Skip.Kind), out.Elapsed, words)
		return
	}
	if out.Blocked {
		r.events.Blocked(name, words)
	}
	r.events.Test(r.pkg, name, out.Verdict, out.Elapsed, words)
	r.blocks(name, out.Blocks)
	r.vacuous.Add(int64(len(out.VacuousTests(name))))
}

func (r *jsonReporter) blocks(parent string, blocks []outcome.Block) {
	for _, b := range blocks {
		name := parent + "/" + testname.Spell(b.Name)
		r.events.Test(r.pkg, name, b.Verdict, b.Elapsed, render.Block(b))
		r.blocks(name, b.Blocks)
	}
}

func (*jsonReporter) suiteEnded(*engine.Config, *engine.Summary) {}

func (r *jsonReporter) flush() {
	r.events.Attr(r.pkg, "", report.CasesAttr, strconv.FormatInt(r.cases.Load(), 10))
	if n := r.vacuous.Load(); n > 0 {
		r.events.Attr(r.pkg, "", report.VacuousAttr, strconv.FormatInt(n, 10))
	}
}

func (r *jsonReporter) end(v verdict.Verdict) error {
	return r.events.End(r.pkg, v, time.Since(r.start))
}
