package gatetest

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// subtests reports the engine's outcomes as subtests. The engine's workers call
// t.Run themselves: t.Parallel would keep a goroutine for every case.
type subtests struct {
	t        *testing.T
	settings plugin.Settings
	cfg      *engine.Config
	reporter *render.Reporter
	embedded bool         // the runtime can load modules
	vacuous  atomic.Int64 // tests that passed with no assertion
}

func (s *subtests) start(session *session, cfg *engine.Config) {
	s.settings, s.cfg, s.reporter = session.settings, cfg, session.settings.Reporter()
	_, s.embedded = session.embedded()
}

func (s *subtests) run(id outcome.ID, judge func() outcome.Outcome) {
	s.t.Run(id.String(), func(t *testing.T) {
		usercode.GrowStack()
		s.report(t, id, judge)
	})
}

func (s *subtests) report(t *testing.T, id outcome.ID, judge func() outcome.Outcome) { //nolint:thelper // it prints no position
	out := judge()
	text, whole := s.reporter.Case(id.String(), &out)
	plugin.Write(t, text)
	if out.Skip != nil {
		plugin.Skip(t, out.Skip)
	}
	if vacuous := out.VacuousTests(id.String()); vacuous != nil {
		s.vacuous.Add(int64(len(vacuous)))
		plugin.Write(t, render.Printable("ran no assertion: "+strings.Join(vacuous, ", "))+"\n")
	}
	if out.Blocks != nil { // few cases have any, and a rerun line takes time to make
		s.blocks(t, out.Blocks, s.rerun(t.Name(), id, &out))
	}
	if whole && out.Verdict == verdict.Fail && !out.FailedOnlyInBlocks() {
		plugin.Write(t, s.rerun(t.Name(), id, &out).String())
	}
	s.settings.End(t, out.Verdict)
}

// list prints a case by the name that -run takes. A fault is reported as in a run.
func (s *subtests) list(id outcome.ID, judge func() outcome.Outcome) {
	if id.Fault {
		s.run(id, judge)
		return
	}
	plugin.Announce(s.t, testname.Spell(s.t.Name()+"/"+id.String())+"\n")
}

// blocks reports test blocks as subtests of t, which parent runs again.
func (s *subtests) blocks(t *testing.T, blocks []outcome.Block, parent plugin.Rerun) { //nolint:thelper // it prints no position
	for _, b := range blocks {
		rerun, text := parent, render.Block(b)
		if b.Verdict == verdict.Fail {
			rerun.Pattern += "/" + testname.Exactly(b.Name)
		}
		if b.FailedItself() {
			text += rerun.String()
		}
		reported := false
		t.Run(b.Name, func(t *testing.T) {
			reported = true
			plugin.Write(t, text)
			s.blocks(t, b.Blocks, rerun)
			s.settings.End(t, b.Verdict)
		})
		// After a failure -failfast starts no subtest, but this one has already run.
		if !reported && b.Verdict != verdict.Pass {
			plugin.Write(t, fmt.Sprintf("%s: %s\n%s", testname.Spell(b.Name), b.Verdict, text))
			s.blocks(t, b.Blocks, rerun)
		}
	}
}

// conclude reports on the suite as a whole.
func (s *subtests) conclude(summary engine.Summary, err error) {
	t := s.t
	t.Helper()
	for _, file := range summary.Recorded {
		plugin.Write(t, render.Outcome(&outcome.Outcome{Recorded: file.In}))
	}
	if n := len(summary.Modules); n > 0 && !s.embedded {
		plugin.Write(t, render.Count(n, "file")+" under a/ without a header or a transcript: taken for modules, and not run\n")
	}
	plugin.Write(t, render.NotRun(summary.NotRun))
	if s.reporter != nil {
		if err == nil { // otherwise some of it may not have been written
			plugin.Announce(t, s.reporter.Updates())
		}
		plugin.Write(t, s.reporter.Differences())
	}
	if !s.settings.List {
		t.Attr(report.CasesAttr, strconv.Itoa(summary.Ran))
	}

	if n := s.vacuous.Load(); n > 0 {
		t.Attr(report.VacuousAttr, strconv.FormatInt(n, 10))
	}

	why, excused := s.whyEmpty(&summary, err)
	if excused {
		// When the test ends, since a skip now would also drop any suite that it runs next.
		t.Log(render.Printable(why))
		t.Cleanup(t.SkipNow)
		return
	}
	if why != "" {
		summary.Verdict = verdict.Fail
	}
	t.Attr(report.VerdictAttr, summary.Verdict.String())
	switch {
	case why != "":
		t.Error(render.Printable(why))
	case summary.Verdict == verdict.Fail && !t.Failed():
		t.Error("no case ran")
	}
}

// whyEmpty says why the suite has no verdict from its cases, or "" if it has. If
// that is excused, the suite is skipped: it neither passes nor fails.
func (s *subtests) whyEmpty(summary *engine.Summary, err error) (why string, excused bool) {
	if err != nil {
		return err.Error(), false
	}
	why, excused = summary.Empty(s.cfg)
	switch {
	case summary.OnlySkips():
		return render.OnlySkips, true
	case why == "" && s.settings.List && summary.Faults == 0:
		return "-gate.list: " + render.Count(summary.Ran, "case") + " listed, and none run", true
	case why != "" && !excused && summary.Filtered && !s.cfg.Filter.AimsAtParent():
		return why + ", which does not name this test in full, so the suite is skipped", true
	}
	return why, excused
}

// rerun returns how to run the case of a subtest again.
func (s *subtests) rerun(subtest string, id outcome.ID, out *outcome.Outcome) plugin.Rerun {
	name := s.t.Name() + "/" + id.String()
	rerun := plugin.Rerun{Pattern: testname.Exactly(name), Deep: id.Deep}
	if subtest != testname.Spell(name) { // an earlier suite of this test took the name, and go test numbered ours
		rerun.Pattern = strings.TrimSuffix(rerun.Pattern, "$") + `(#\d+)?$`
	}
	switch {
	case out.Updatable() && id.Fault:
		rerun.Fix = "-gate.prune"
	case out.Updatable():
		rerun.Fix = "-update"
	}
	return rerun
}
