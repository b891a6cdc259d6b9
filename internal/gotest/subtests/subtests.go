// Package subtests runs a suite on the engine under go test: the flags go in, and each
// outcome comes out as a subtest.
package subtests

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/usercode"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// A Suite is one run of a suite under a test.
type Suite struct {
	Settings plugin.Settings
	// LoadsModules says that the runtime can load modules, so that a file which is taken
	// for one needs no mention.
	LoadsModules bool

	t        *testing.T
	heading  string // of each case that is no pass
	cfg      *engine.Config
	reporter *render.Reporter
	notes    *change.Store // where a failure of the whole suite is noted; may be nil
	vacuous  atomic.Int64  // tests that passed with no assertion
}

// suiteTests has each running *testing.T that has begun a suite.
var suiteTests sync.Map

// claims are those of all the suites of the test binary.
var claims = engine.Claims{Ledger: &plugin.Ledger}

// failingFast says that a case of any of those suites has failed under -failfast.
var failingFast atomic.Bool

// New reads the flags and variables. Even with an error it returns a Suite, which can conclude.
// Its caller is the function that the user's test calls.
func New(t *testing.T) (*Suite, error) { //nolint:thelper // it prints no position
	set, err := plugin.ReadSettings()
	if set.Update || set.Prune || set.Record || set.CoverDir != "" || set.List {
		gotest.ForbidCaching() // a cached pass would write nothing
	}
	_, file, line, _ := runtime.Caller(2)
	heading := verdict.SuiteLine(path.Base(file), line) + "\n"
	s := &Suite{Settings: set, t: t, heading: heading, reporter: set.Reporter()}
	if err == nil && !set.List { // a bad flag is no fault of the suite, and a listing writes nothing
		s.notes = set.Store()
	}
	return s, err
}

// Configure completes a suite's own settings with what the flags say. It comes before a run.
func (s *Suite) Configure(cfg *engine.Config) error {
	set := &s.Settings
	filter, err := testname.GoTest(s.t.Name(), set.Run, set.Skip)
	if err != nil {
		return err
	}
	// What failed before, such as building the program, may be why the results are what they are.
	_, followsASuite := suiteTests.LoadOrStore(s.t, true)
	s.t.Cleanup(func() { suiteTests.Delete(s.t) })
	if s.t.Failed() && !followsASuite {
		if set.Update || set.Prune || set.Record || cfg.UpdateSources {
			plugin.Write(s.t, "nothing is recorded, since the test had failed before its suite began\n")
		}
		set.Update, set.Prune, set.Record, set.PendingDir, cfg.UpdateSources = false, false, false, change.Off, false
	}
	cfg.Filter, cfg.Broad = filter, filter != nil && !filter.AimsAtParent()
	cfg.Deep, cfg.Shard, cfg.Shuffle = set.Deep, set.Shard, set.Shuffle
	cfg.Update, cfg.Prune, cfg.Pending = set.Update, set.Prune, set.Store()
	cfg.KeysIn, cfg.Claims, cfg.Name = gotest.PackageDir(), &claims, s.t.Name()
	cfg.Parallel, cfg.FailFast = cmp.Or(cfg.Parallel, set.Parallel), gotest.Flag("failfast") == "true"
	cfg.Run.ForceTimeout, cfg.Run.Keep = set.Timeout, set.Keep
	cfg.Run.NotePath = gotest.TrackPrograms
	tapes := new(tapecase.Suite)
	if !cfg.NoUpdate {
		tapes.Mode = tapecase.Mode{Record: set.Record, Command: "go test -gate.record"}
	}
	cfg.Run.Tapes, s.cfg = tapes, cfg
	return nil
}

// Run runs the cases, or lists them, and returns when all have ended. The engine's
// workers call t.Run themselves: t.Parallel would keep a goroutine for every case.
func (s *Suite) Run(ctx context.Context) (engine.Summary, error) {
	if s.Settings.List {
		return engine.List(*s.cfg, s.list)
	}
	return engine.Run(ctx, *s.cfg, s.subtest)
}

// Start starts the cases as parallel subtests, which run once the test's function has
// returned. Only those that the engine puts ahead run at once, since go test releases
// parallel subtests in an order of its own. The context that contextOf makes of a subtest
// reaches the runtime. When all have ended, Start calls ended, and concludes.
func (s *Suite) Start(contextOf func(*testing.T) context.Context, ended func()) {
	s.t.Helper()
	if s.Settings.List {
		s.Conclude(engine.List(*s.cfg, s.list))
		return
	}
	var started sync.Map // the *testing.T of each case, by its outcome.ID
	batch, err := engine.Open(*s.cfg, func(id outcome.ID, judge func() outcome.Outcome) {
		t, ok := started.LoadAndDelete(id)
		if !ok {
			s.subtest(id, judge)
			return
		}
		// go test keeps no subtest back that has started and paused, as these all have.
		if failingFast.Load() {
			plugin.Write(t.(*testing.T), "not run: -failfast, and another case has failed\n")
			gotest.MarkSkipped(t.(*testing.T))
			return
		}
		s.report(t.(*testing.T), id, judge)
	})
	if err != nil {
		s.Conclude(engine.Summary{}, err)
		return
	}
	s.t.Cleanup(func() {
		s.t.Helper()
		ended()
		summary, err := batch.Close()
		gotest.CheckInputs()
		s.Conclude(summary, err)
	})
	batch.HandOut(func(job engine.Job) {
		s.t.Run(job.ID().String(), func(t *testing.T) {
			if !job.Ahead {
				t.Parallel()
			}
			usercode.GrowStack()
			started.Store(job.ID(), t)
			job.Run(contextOf(t))
		})
	})
}

// subtest is the engine.Reporter that gives a case or a fault a subtest of its own.
func (s *Suite) subtest(id outcome.ID, judge func() outcome.Outcome) {
	s.t.Run(id.String(), func(t *testing.T) {
		usercode.GrowStack()
		s.report(t, id, judge)
	})
}

// report judges a case, writes what there is to say about it, and gives t its verdict.
func (s *Suite) report(t *testing.T, id outcome.ID, judge func() outcome.Outcome) { //nolint:thelper // no position
	defer reach.Begin(t.Name())()
	out := judge()
	text, whole := s.reporter.Case(id.String(), &out)
	plugin.Write(t, s.headed(text, out.Verdict))
	if out.Skip != nil {
		plugin.Skip(t, &out)
		return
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
	if reach.IsMutating() && runner.CrossedLimit(out.Err) {
		t.Attr(reach.OverranAttr, "true")
	}
	s.Settings.End(t, out.Verdict)
	if s.cfg.FailFast && t.Failed() {
		failingFast.Store(true)
	}
}

// headed returns a subtest's report with the line that an editor needs to show a failure.
func (s *Suite) headed(text string, v verdict.Verdict) string {
	if text == "" || v == verdict.Pass {
		return text
	}
	return s.heading + text
}

// list prints a case by the name that -run takes. A fault is reported as in a run.
func (s *Suite) list(id outcome.ID, judge func() outcome.Outcome) {
	if id.Fault {
		s.subtest(id, judge)
		return
	}
	plugin.Announce(s.t, testname.Spell(s.t.Name()+"/"+id.String())+"\n")
}

// blocks reports test blocks as subtests of t, which parent runs again.
func (s *Suite) blocks(t *testing.T, blocks []outcome.Block, parent plugin.Rerun) { //nolint:thelper // no position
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
			plugin.Write(t, s.headed(text, b.Verdict))
			s.blocks(t, b.Blocks, rerun)
			s.Settings.End(t, b.Verdict)
		})
		// After a failure -failfast starts no subtest, but this one has already run.
		if !reported && b.Verdict != verdict.Pass {
			plugin.Write(t, fmt.Sprintf("%s: %s\n%s", testname.Spell(b.Name), b.Verdict, text))
			s.blocks(t, b.Blocks, rerun)
		}
	}
}

// Conclude reports on the suite as a whole, given what its run returned.
func (s *Suite) Conclude(summary engine.Summary, err error) {
	t := s.t
	t.Helper()
	if summary.Untracked {
		gotest.ForbidCaching()
	}
	for _, file := range summary.Recorded {
		plugin.Write(t, render.Outcome(&outcome.Outcome{Update: outcome.Update{Recorded: file.In}}))
	}
	if n := len(summary.Modules); n > 0 && !s.LoadsModules {
		const taken = " under a/ without a header or a transcript: taken for modules, and not run\n"
		plugin.Write(t, render.Count(n, "file")+taken)
	}
	plugin.Write(t, render.NotRun(summary.NotRun))
	if err == nil { // otherwise some of it may not have been written
		plugin.Announce(t, s.reporter.Updates())
	}
	plugin.Write(t, s.reporter.Differences())
	if !s.Settings.List {
		t.Attr(verdict.CasesAttr, strconv.Itoa(summary.Ran))
	}
	if n := s.vacuous.Load(); n > 0 {
		t.Attr(verdict.VacuousAttr, strconv.FormatInt(n, 10))
	}

	why, excused := s.whyEmpty(&summary, err)
	if err != nil || !summary.Unselected() { // a selection of nothing says nothing of the suite
		s.noteForReview(why != "" && !excused)
	}
	if excused {
		// When the test ends, since a skip now would also drop any suite that it runs next.
		t.Log(render.Printable(why))
		t.Cleanup(func() { gotest.MarkSkipped(t) })
		return
	}
	if why != "" {
		summary.Verdict = verdict.Fail
	}
	t.Attr(verdict.Attr, summary.Verdict.String())
	if why != "" || (summary.Verdict == verdict.Fail && !t.Failed()) {
		t.Error(render.Printable(cmp.Or(why, "no case ran")))
	}
}

// whyEmpty is Summary.Empty in go test's terms, in which a listing is a skip.
func (s *Suite) whyEmpty(summary *engine.Summary, err error) (why string, excused bool) {
	if err != nil {
		return err.Error(), false
	}
	why, excused = summary.Empty(s.cfg)
	if why == "" && s.Settings.List && summary.Faults == 0 {
		return "-gate.list: " + render.Count(summary.Ran, "case") + " listed, and none run", true
	}
	if excused && summary.Unselected() {
		why += ", which does not name this test in full, so the suite is skipped"
	}
	return why, excused
}

// rerun returns how to run the case of a subtest again.
func (s *Suite) rerun(subtest string, id outcome.ID, out *outcome.Outcome) plugin.Rerun {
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
