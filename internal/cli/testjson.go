package cli

import (
	"io"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/suite"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A jsonReporter prints tri test's outcomes as the events of one package of go test -json.
type jsonReporter struct {
	events *report.Writer
	run    *testRun
	pkg    string
	start  time.Time
	cases  atomic.Int64
}

func newJSONReporter(w io.Writer, run *testRun) *jsonReporter {
	r := &jsonReporter{events: report.NewWriter(w), run: run, pkg: ".", start: time.Now()}
	if len(run.suites) == 1 {
		r.pkg = filepath.ToSlash(filepath.Clean(run.suites[0].Dir))
	}
	r.events.Start(r.pkg)
	return r
}

func (r *jsonReporter) add(cfg *suite.Config, id suite.ID, out suite.Outcome) {
	if !id.Fault {
		r.cases.Add(1)
	}
	id.Path = r.run.shown(cfg, id)
	name := testname.Spell(id.String())
	if out.Blocked {
		r.events.Blocked(name, out.Report)
	}
	r.events.Test(r.pkg, name, out.Verdict, out.Elapsed, out.Report)
	r.blocks(name, out.Blocks)
}

func (r *jsonReporter) blocks(parent string, blocks []runner.Block) {
	for _, b := range blocks {
		name := parent + "/" + testname.Spell(b.Name)
		r.events.Test(r.pkg, name, b.Verdict, b.Elapsed, suite.BlockReport(b))
		r.blocks(name, b.Blocks)
	}
}

func (r *jsonReporter) flush() {
	r.events.Attr(r.pkg, "", report.CasesAttr, strconv.FormatInt(r.cases.Load(), 10))
}

func (r *jsonReporter) end(v verdict.Verdict) error {
	return r.events.End(r.pkg, v, time.Since(r.start))
}
