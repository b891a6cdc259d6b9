package engine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func TestAMismatchIsData(t *testing.T) {
	f := newFixture(t, "x.tri", `#{ args = ["out:new"], stdin = "in" }`, "x.want", "default 0 old\n")
	summary, outcomes := f.run()
	out := outcomes["x.tri"]
	assert.Equal(t, summary.Verdict, verdict.Fail)
	assert.Equal(t, out.Mismatches[0].Want+out.Mismatches[0].Got, "0 old\n0 new\n")
	assert.Equal(t, out.Edits[0].New, "0 new\n")
	assert.Equal(t, fmt.Sprint(out.Ran[0].Words, out.Ran[0].Stdin), "[out:new]in")
	assert.Assert(t, out.Updatable())
	assert.Equal(t, f.stored(), "default 0 old\n")
	assert.Equal(t, f.runtime.calls.Load(), int64(1), "with nowhere to save it, the case runs once")
}

func TestWhatAnUpdateRecordsAndWhatIsPending(t *testing.T) {
	const recorded = outcome.Reason(255)
	for name, c := range map[string]struct {
		header, stored string
		reason         outcome.Reason
		pending        bool
	}{
		"other output":      {`args = ["out:new"]`, "0 old", recorded, true},
		"another failure":   {`args = ["exit:2"]`, "1 ", recorded, true},
		"to failure":        {`args = ["exit:1"]`, "0 ", outcome.Flipped, true},
		"to success":        {``, "1 ", outcome.Flipped, true},
		"declared success":  {`kind = "run"`, "1 ", recorded, true},
		"crash":             {`args = ["exit:2", "crash"]`, "0 ", outcome.Crashed, false},
		"crash as refusal":  {`args = ["exit:2", "crash"], kind = "refuse"`, "1 ", outcome.Crashed, false},
		"declared crash":    {`args = ["exit:2", "crash"], kind = "fault"`, "1 ", recorded, true},
		"failed test":       {`args = ["exit:1", "failed"]`, "0 ", outcome.TestFailed, false},
		"reserved refusal":  {`args = ["exit:65", "reserved"]`, "1 ", outcome.Refused, false},
		"reserved fault":    {`args = ["exit:70", "reserved"]`, "1 ", outcome.Faulted, false},
		"fault from 0":      {`args = ["exit:70", "reserved"]`, "0 ", outcome.Faulted, true},
		"varies":            {`args = ["count"]`, "0 old", outcome.Unstable, false},
		"fails second time": {`args = ["once"]`, "0 old", outcome.SecondRunFailed, false},
	} {
		t.Run(name, func(t *testing.T) {
			before := "default " + c.stored + "\n"
			f := newFixture(t, "x.tri", "#{ "+c.header+" }", "x.want", before)
			f.Pending = change.Open(t.TempDir(), f.Dir)
			_, outcomes := f.run()
			assert.Equal(t, outcomes["x.tri"].Verdict, verdict.Fail)
			assert.Equal(t, outcomes["x.tri"].Pending, c.pending)

			f.runtime.calls.Store(0)
			f.Update = true
			_, outcomes = f.run()
			out := outcomes["x.tri"]
			assert.Equal(t, f.stored() != before, c.reason == recorded)
			assert.Equal(t, out.Verdict == verdict.Pass, c.reason == recorded)
			if c.reason != recorded {
				assert.Equal(t, out.Refusal.Reason, c.reason)
			}
		})
	}
}

func TestNoUpdateLeavesAnotherSuitesPendingChange(t *testing.T) {
	f := newFixture(t, "x.tri", "#{ }", "x.want", "default 0 \n")
	f.Pending = change.Open(t.TempDir(), f.Dir)
	assert.NilError(t, f.Pending.Save(&change.Edit{Path: filepath.Join(f.Dir, "x.want"), Part: "default", Format: "fake"}))
	for _, noUpdate := range []bool{true, false} {
		f.NoUpdate = noUpdate
		f.run()
		_, err := os.Stat(f.Pending.Dir)
		assert.Equal(t, err == nil, noUpdate)
	}
}

func TestNothingIsCalledRecordedBeforeItIsWritten(t *testing.T) {
	f := newFixture(t, "x.tri", `#{ cases = [{ name = "a", args = ["out:unwritable"] }] }`)
	f.Update = true
	summary, err := Run(t.Context(), f.Config, func(_ outcome.ID, judge func() outcome.Outcome) {
		assert.Check(t, judge().Recorded == "")
	})
	assert.ErrorContains(t, err, "x.want is not recorded")
	assert.Equal(t, summary.Verdict, verdict.Fail)
	assert.Equal(t, len(summary.Recorded), 0)
}

func TestAnExpectationThatIsEditedMeanwhileIsNotOverwritten(t *testing.T) {
	f := newFixture(t, "x.tri", `#{ args = ["out:new"] }`, "x.want", "default 0 old\n")
	f.Update = true
	f.runtime.during = func() {
		assert.Check(t, os.WriteFile(filepath.Join(f.Dir, "x.want"), []byte("default 0 mine\n"), 0o666))
	}
	_, outcomes := f.run()
	assert.ErrorIs(t, outcomes["x.tri"].Err, change.ErrStale)
	assert.Equal(t, f.stored(), "default 0 mine\n")
}

func TestTheRuntimeSaysWhatAFileIsAndWhichKeysItHonours(t *testing.T) {
	f := newFixture(t, "module.tri", "", "ok_test.tri", "", "tape_test.tri", `#{ tape = "x.tape" }`)
	summary, outcomes := f.run()
	assert.DeepEqual(t, summary.Modules, []string{filepath.Join(f.Dir, "module.tri")})
	assert.Equal(t, outcomes["ok_test.tri"].Verdict, verdict.Pass)
	assert.ErrorContains(t, outcomes["tape_test.tri"].Err, "`tape` cannot be honoured")
	assert.Equal(t, fmt.Sprint(summary.Ran, summary.Faults, summary.Verdict), "1 1 fail")
}

func TestAReporterCannotMakeAFailureGreen(t *testing.T) {
	f := newFixture(t, "x_test.tri", `#{ args = ["exit:1"] }`)
	for _, reporter := range []Reporter{
		func(outcome.ID, func() outcome.Outcome) {},
		func(_ outcome.ID, judge func() outcome.Outcome) { judge() },
	} {
		summary, err := Run(t.Context(), f.Config, reporter)
		assert.NilError(t, err)
		assert.Equal(t, summary.Verdict, verdict.Fail)
	}
}

func manyCases(n int, keys string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "{ name = \"c%02d\" },", i)
	}
	return "#{ " + keys + "\ncases = [" + b.String() + "] }"
}

func TestShardsHaveEachCaseOnce(t *testing.T) {
	f := newFixture(t, "x_test.tri", manyCases(30, ""))
	var names []string
	for i := range 3 {
		f.Shard = selection.Shard{Index: i + 1, Count: 3}
		summary, outcomes := f.run()
		assert.Equal(t, summary.Ran+summary.Deferred, 30)
		names = slices.AppendSeq(names, maps.Keys(outcomes))
	}
	slices.Sort(names)
	assert.Equal(t, len(names), 30)
	assert.Equal(t, len(slices.Compact(names)), 30)
}

func TestAnEmptySelectionIsNoPass(t *testing.T) {
	f := newFixture(t, "x_test.tri", "")
	f.Filter, _ = testname.GoTest("Test", "Test/other", "")
	summary, _ := f.run()
	why, excused := summary.Empty(&f.Config)
	assert.Equal(t, summary.Verdict, verdict.Fail)
	assert.Assert(t, strings.Contains(why, "matches the selection") && !excused)
}
