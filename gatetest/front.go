package gatetest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/suite"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A front reports the engine's outcomes as subtests. The engine's workers call
// t.Run themselves: t.Parallel would keep a goroutine for every case.
type front struct {
	t        *testing.T
	settings settings
	cfg      *suite.Config
}

func (f *front) run(id suite.ID, judge func() suite.Outcome) {
	f.t.Run(id.String(), func(t *testing.T) {
		out := judge()
		write(t, out.Report)
		f.blocks(t, out.Blocks)
		if out.Verdict == verdict.Fail {
			write(t, f.commands(t.Name(), id, out.Updatable))
		}
		f.end(t, out.Verdict)
	})
}

func (f *front) blocks(t *testing.T, blocks []runner.Block) { //nolint:thelper // it prints no position
	for _, b := range blocks {
		reported := false
		t.Run(b.Name, func(t *testing.T) {
			reported = true
			write(t, suite.BlockReport(b))
			f.blocks(t, b.Blocks)
			f.end(t, b.Verdict)
		})
		// After a failure -failfast starts no subtest, but this one has already run.
		if !reported && b.Verdict != verdict.Pass {
			write(t, fmt.Sprintf("%s: %s\n%s", testname.Spell(b.Name), b.Verdict, suite.BlockReport(b)))
			f.blocks(t, b.Blocks)
		}
	}
}

// end gives a subtest its verdict. go test has no third status, so a hold is a failure or a skip.
func (f *front) end(t *testing.T, v verdict.Verdict) { //nolint:thelper // it prints no position
	t.Attr(report.VerdictAttr, v.String())
	switch {
	case v == verdict.Hold && f.settings.skipHolds:
		t.SkipNow()
	case v != verdict.Pass:
		t.Fail()
	}
}

// write logs text without a position in this package before it, so that the
// user's own file and line come first.
func write(t *testing.T, text string) { //nolint:thelper // it prints no position
	if text != "" {
		fmt.Fprint(t.Output(), text)
	}
}

// conclude reports on the suite as a whole.
func (f *front) conclude(summary suite.Summary, err error) {
	t := f.t
	t.Helper()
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
		t.Error(suite.Printable(why))
	case summary.Verdict == verdict.Fail && !t.Failed():
		t.Error("no case ran")
	}
}

// commands returns the lines that tell how to rerun the case of a subtest, and to update it.
func (f *front) commands(subtest string, id suite.ID, updatable bool) string {
	name := f.t.Name() + "/" + id.String()
	pattern := testname.Exactly(name)
	switch {
	case id.Fault && updatable: // an orphaned block goes only when its whole file runs
		pattern = testname.Exactly(f.t.Name() + "/" + id.Path)
	case subtest != testname.Spell(name): // an earlier suite of this test took the name, and go test numbered ours
		pattern = strings.TrimSuffix(pattern, "$") + `(#\d+)?$`
	}
	// The package comes first: after a flag that go test does not know, it would be ignored.
	words := slices.Concat([]string{"go", "test", gotest.Package()}, gotest.BuildFlags(), []string{"-run", pattern})
	if id.Deep {
		words = append(words, "-gate.profile=deep")
	}
	text := "rerun:  " + testname.Command(words...) + "\n"
	if updatable {
		text += "update: " + testname.Command(append(words, "-update")...) + "\n"
	}
	return text
}
