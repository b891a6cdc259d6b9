package gatetest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/internal/plugin"
	"github.com/trigate/trigate/internal/render"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A front reports the engine's outcomes as subtests. The engine's workers call
// t.Run themselves: t.Parallel would keep a goroutine for every case.
type front struct {
	t        *testing.T
	settings plugin.Settings
	cfg      *engine.Config
}

func (f *front) run(id outcome.ID, judge func() outcome.Outcome) {
	f.t.Run(id.String(), func(t *testing.T) {
		out := judge()
		plugin.Write(t, render.Outcome(&out))
		f.blocks(t, out.Blocks)
		if out.Verdict == verdict.Fail {
			plugin.Write(t, f.rerun(t.Name(), id, &out).String())
		}
		f.settings.End(t, out.Verdict)
	})
}

func (f *front) blocks(t *testing.T, blocks []outcome.Block) { //nolint:thelper // it prints no position
	for _, b := range blocks {
		reported := false
		t.Run(b.Name, func(t *testing.T) {
			reported = true
			plugin.Write(t, render.Block(b))
			f.blocks(t, b.Blocks)
			f.settings.End(t, b.Verdict)
		})
		// After a failure -failfast starts no subtest, but this one has already run.
		if !reported && b.Verdict != verdict.Pass {
			plugin.Write(t, fmt.Sprintf("%s: %s\n%s", testname.Spell(b.Name), b.Verdict, render.Block(b)))
			f.blocks(t, b.Blocks)
		}
	}
}

// conclude reports on the suite as a whole.
func (f *front) conclude(summary engine.Summary, err error) {
	t := f.t
	t.Helper()
	for _, file := range summary.Recorded {
		plugin.Write(t, render.Outcome(&outcome.Outcome{Recorded: file.In}))
	}
	t.Attr(report.CasesAttr, strconv.Itoa(summary.Ran))
	var why string
	if err != nil {
		why, summary.Verdict = err.Error(), verdict.Fail
	} else if empty, excused := summary.Empty(f.cfg); excused {
		// When the test ends, since a skip now would also drop any suite that it runs next.
		t.Log(empty)
		t.Cleanup(t.SkipNow)
		return
	} else {
		why = empty
	}
	t.Attr(report.VerdictAttr, summary.Verdict.String())
	switch {
	case why != "":
		t.Error(render.Printable(why))
	case summary.Verdict == verdict.Fail && !t.Failed():
		t.Error("no case ran")
	}
}

// rerun returns how to run the case of a subtest again.
func (f *front) rerun(subtest string, id outcome.ID, out *outcome.Outcome) plugin.Rerun {
	name := f.t.Name() + "/" + id.String()
	rerun := plugin.Rerun{Pattern: testname.Exactly(name), Deep: id.Deep}
	if out.Updatable() {
		rerun.Fix = "-update"
	}
	switch {
	case id.Fault && out.Updatable(): // an orphaned block goes only when its whole file runs
		rerun.Pattern = testname.Exactly(f.t.Name() + "/" + id.Path)
	case subtest != testname.Spell(name): // an earlier suite of this test took the name, and go test numbered ours
		rerun.Pattern = strings.TrimSuffix(rerun.Pattern, "$") + `(#\d+)?$`
	}
	return rerun
}
