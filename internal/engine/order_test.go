package engine

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func TestWhatFailedLastTimeRunsFirst(t *testing.T) {
	const named = `#{ cases = [{ name = "p", args = ["out:x\n"] }, { name = "q", args = ["out:x\n"] }] }`
	both := func(q string) string { return "-- case p --\n" + printed("x") + "-- case q --\n" + printed(q) }
	f := newSuite(t,
		"a.tri", `#{ args = ["out:x\n"] }`, "a.expected", printed("x"),
		"b.tri", named, "b.expected", both("old"),
		"c.tri", "#{ bad", // which leaves a note, and no change
		"sub/d.tri", named, "sub/d.expected", both("old"))
	pending := t.TempDir()
	run := func() string {
		f.Pending = change.Open(pending, f.Dir)
		report, _ := f.report()
		return report
	}
	f.Shuffle = new(int64)
	f.Pending = nil
	shuffled, _ := f.report()

	f.Shuffle = nil
	const byName = "a.tri=pass b.tri/p=pass b.tri/q=fail !c.tri=fail sub/d.tri/p=pass sub/d.tri/q=fail"
	assert.Equal(t, run(), byName)
	assert.Equal(t, run(), "b.tri/q=fail !c.tri=fail sub/d.tri/q=fail b.tri/p=pass sub/d.tri/p=pass a.tri=pass")

	f.Shuffle = new(int64)
	assert.Equal(t, run(), shuffled)

	f.Shuffle = nil
	f.write("b.expected", both("x"))
	assert.Assert(t, strings.HasPrefix(run(), "b.tri/q=pass !c.tri=fail"))
	assert.Equal(t, run(), "!c.tri=fail sub/d.tri/q=fail sub/d.tri/p=pass a.tri=pass b.tri/p=pass b.tri/q=pass")
}

func TestAShuffledRunReadsNoEarlierFailure(t *testing.T) {
	f := newSuite(t, "a.tri", "#{ bad")
	pending := t.TempDir()
	f.Pending = change.Open(pending, f.Dir)
	f.report()
	for _, seed := range []*int64{nil, new(int64)} {
		f.Pending, f.Shuffle = change.Open(pending, f.Dir), seed
		e, err := newEngine(f.Config, nil)
		assert.NilError(t, err)
		assert.Equal(t, e.failedLastTime("a.tri", ""), seed == nil)
	}
}

// In a bubble the time that a run takes shows which cases it has waited for.
func TestFailFastWaitsForNoOtherCase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newSuite(t, "a.tri", `#{ args = ["sleep"] }`, "a.expected", "exit=0\n",
			"z.tri", `#{ args = ["out:x\n"] }`, "z.expected", printed("old"))
		pending := t.TempDir()
		f.Parallel, f.FailFast = 2, true
		run := func() (time.Duration, Summary) {
			var failed atomic.Bool
			f.Pending = change.Open(pending, f.Dir)
			start := time.Now()
			summary, err := Run(t.Context(), f.Config, func(id outcome.ID, judge func() outcome.Outcome) {
				if id.Path == "z.tri" {
					time.Sleep(time.Millisecond) // time for the other worker to start its case
				}
				if !failed.Load() && judge().Verdict == verdict.Fail {
					failed.Store(true)
				}
			})
			assert.NilError(t, err)
			return time.Since(start), summary
		}
		took, _ := run()
		assert.Equal(t, took, time.Second)
		took, _ = run()
		assert.Equal(t, took, time.Millisecond)

		f.write("z.expected", printed("x"))
		_, summary := run()
		assert.DeepEqual(t, summary, Summary{Verdict: verdict.Pass, Ran: 2})
	})
}
