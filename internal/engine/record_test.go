package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func block(name, transcript string) string { return "-- case " + name + " --\n" + transcript }

func TestAnUpdateSaysWhatItRecorded(t *testing.T) {
	f := newSuite(t,
		"d/x.tri", `#{ args = ["out:new\n"] }`, "d/x.expected", block("gone", "exit=0\n"),
		"y.tri", `#{ cases = [{ name = "a", args = ["out:a\n"] }, { name = "b", args = ["out:b\n"] }] }`,
		"z.tri", `#{ cases = [{ name = "a" }] }`, "z.expected", block("a", "exit=0\n"))
	t.Chdir(f.Dir)
	f.Dir, f.Update = ".", true
	summary, outcomes := f.run()
	assert.DeepEqual(t, summary, Summary{Verdict: verdict.Pass, Ran: 4, Recorded: []Recorded{{"y.tri", "y.expected"}}})
	assert.Equal(t, outcomes["d/x.tri"].Recorded, filepath.Join("d", "x.expected"))
	assert.Equal(t, outcomes["d/x.tri"].Replaced[0].Got, printed("new"))
	assert.Equal(t, f.read("d/x.expected"), printed("new"))
	assert.Equal(t, f.read("y.expected"), block("a", printed("a"))+block("b", printed("b")))
	assert.Equal(t, f.runtime.calls.Load(), int64(3*2+1), "a case that changes runs twice")
}

func TestWhatBecomesOfABlockWithoutACase(t *testing.T) {
	const passes, fails, skips = ``, `kind = "refuse"`, `only = ["os:plan9"]`
	for _, c := range []struct {
		keys, flags, name, run, want string
		removed                      bool
	}{
		{keys: passes, want: "a=pass !gone=fail"},
		{keys: passes, flags: "update", want: "a=pass", removed: true},
		{keys: fails, flags: "update", want: "a=fail !gone=fail"},
		{keys: skips, flags: "update", want: "a=skip !gone=fail"},
		{keys: fails, flags: "prune", want: "a=fail !gone=pass", removed: true},
		{keys: passes, flags: "update prune none", want: "a=pass !gone=fail"},
		{keys: passes, name: "a", want: "a=pass"},
		{keys: passes, name: "gone", want: "!gone=fail"},
		{keys: passes, run: "x/^a$", want: "a=pass"},
		{keys: passes, run: "x/gone", flags: "update", want: "!gone=fail"},
		{keys: passes, run: "x/gone/inside"},
		{keys: `class = "battery"`, flags: "prune"},
	} {
		f := newSuite(t, "x.tri", `#{ cases = [{ name = "a", `+c.keys+` }] }`, "x.expected", block("a", "exit=0\n")+block("gone", "exit=0\n"))
		has := func(flag string) bool { return strings.Contains(c.flags, flag) }
		f.Update, f.Prune, f.NoUpdate, f.Case = has("update"), has("prune"), has("none"), c.name
		f.filter(c.run, "")
		got, summary := f.report()
		assert.Equal(t, strings.ReplaceAll(got, "x.tri/", ""), c.want, "%+v", c)
		assert.Equal(t, f.read("x.expected") == block("a", "exit=0\n"), c.removed, "%+v", c)
		assert.Equal(t, summary.Pruned, strings.Count(got, "gone=pass"), "%+v", c)
		assert.Equal(t, summary.Faults, strings.Count(got, "gone=fail"), "%+v", c)
	}
}

func TestAnOrphanSaysWhetherItCanBeRemoved(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ cases = [{ name = "a", class = "battery" }, { name = "b" }] }`, "x.expected", block("gone", "exit=0\n"))
	f.Case = "gone"
	for _, f.NoUpdate = range []bool{true, false} {
		out := f.only()
		assert.ErrorContains(t, out.Err, `the header has no case "gone"`)
		assert.Equal(t, out.Updatable(), !f.NoUpdate)
	}
	_, err := List(f.Config, func(id outcome.ID, _ func() outcome.Outcome) {
		assert.Check(t, id.Deep, "a rerun line must reach all the cases of its file")
	})
	assert.NilError(t, err)
	f.Prune = true
	assert.Equal(t, f.only().Pruned, `the block "gone" of `+f.path("x.expected"))
}

func TestAnOrphanThatChangedMeanwhileIsNotPruned(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ cases = [{ name = "a" }] }`, "x.expected", block("a", "exit=0\n")+block("gone", "exit=0\n"))
	edited := block("a", "exit=0\n") + block("gone", "exit=1\n")
	f.Prune, f.runtime.during = true, func() { f.write("x.expected", edited) }
	_, outcomes := f.run()
	assert.ErrorIs(t, outcomes["x.tri/gone"].Err, change.ErrStale)
	assert.Equal(t, f.read("x.expected"), edited)
}

func TestATranscriptWithoutACaseIsPrunedOnlyIfItIsOne(t *testing.T) {
	f := newSuite(t, "gone.expected", "exit=0\n", "notes.expected", "prose", "x_test.tri", `#{ cases = [{ name = "a" }] }`)
	f.Case = "a"
	f.reports("x_test.tri/a=pass")
	f.Case, f.Update = "", true
	f.reports("!gone.expected=fail !notes.expected=fail x_test.tri/a=pass")
	f.Prune = true
	summary, outcomes := f.run()
	assert.DeepEqual(t, summary, Summary{Ran: 1, Faults: 1, Pruned: 1})
	assert.Equal(t, outcomes["gone.expected"].Pruned, f.path("gone.expected"))
	assert.Equal(t, f.read("gone.expected")+f.read("notes.expected"), absent+"prose")
}

func TestAnOrphanThatCannotBeDeletedFails(t *testing.T) {
	f := newSuite(t, "a_test.tri", "", "gone.expected", "exit=0\n")
	f.Prune, f.runtime.during = true, func() { assert.Check(t, os.Remove(f.path("gone.expected"))) }
	f.Parallel = 1
	_, outcomes := f.run()
	assert.ErrorContains(t, outcomes["gone.expected"].Err, "the orphan cannot be pruned")
}

func TestAPendingChangeLastsAsLongAsItsResult(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ args = ["out:new\n", "exit:1"] }`, "x.expected", printed("old"))
	f.Pending = change.Open(t.TempDir(), f.Dir)
	isPending := func() bool {
		_, err := os.Stat(f.Pending.Dir)
		return err == nil
	}
	out := f.only()
	assert.Assert(t, out.Pending && isPending() && out.Edits[0].FlipsStatus)
	assert.Equal(t, out.Edits[0].Case, "x.tri")

	f.write("x.tri", `#{ args = ["out:old\n"] }`)
	ctx, cancel := context.WithCancel(t.Context())
	f.runtime.during = cancel
	_, err := Run(ctx, f.Config, judgeAll)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Assert(t, isPending(), "a run that is cut short shows nothing")

	f.reports("x.tri=pass")
	assert.Assert(t, !isPending())
}

func TestAChangeThatCannotBeSavedSaysWhy(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ }`, "file", "")
	f.Pending = change.Open(f.path("file"), f.Dir)
	out := f.only()
	assert.Assert(t, !out.Pending && out.Unsaved != nil && !out.Edits[0].FlipsStatus)
}

func TestAFormatMayRefuseToRecord(t *testing.T) {
	f := newSuite(t, "x.tri", "no header", "x.expected", block("a", "exit=0\n"))
	f.Update = true
	out := f.only()
	assert.ErrorContains(t, out.Err, "no header is found")
	assert.Assert(t, !out.Updatable())
}

func TestASecondRunThatHoldsRecordsNothing(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ args = ["holdLater"] }`)
	f.Pending = change.Open(t.TempDir(), f.Dir)
	for update, want := range map[bool]verdict.Verdict{false: verdict.Fail, true: verdict.Hold} {
		f.Update = update
		f.runtime.calls.Store(0)
		out := f.only()
		assert.Equal(t, out.Verdict, want)
		assert.Equal(t, out.Refusal.Reason, outcome.SecondRunFailed)
		assert.Assert(t, out.Edits == nil && f.read("x.expected") == absent)
	}
}

func TestAScrubIsProposedOnlyIfItWouldHelp(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ args = ["port"] }`, "y.tri", `#{ args = ["count"] }`)
	f.Update = true
	_, outcomes := f.run()
	assert.DeepEqual(t, outcomes["x.tri"].Refusal.Proposal, &outcome.Proposal{Scrub: []string{"port"}, Keys: []string{"args"}})
	assert.Assert(t, outcomes["y.tri"].Refusal.Proposal == nil)
	assert.Equal(t, len(outcomes["y.tri"].Refusal.Differences), 1)
}

func TestAScrubThatLeavesNothingFails(t *testing.T) {
	f := newSuite(t, "x.tri", "#{ args = [\"out:all\"], scrub = [{ pattern = `.+`, with = \"\" }] }")
	for _, f.Update = range []bool{false, true} {
		assert.ErrorContains(t, f.only().Err, "a scrub removed all the output")
	}
}

func TestWhatDeclaresANewStatus(t *testing.T) {
	const exits = "expect = [{ pattern = `exits (x)`, partial = true, exit = 70 }] }\n# exits x"
	const two = "-- step 1 --\nexit=0\n-- step 2 --\nexit=0\n"
	const fault = `{ args = ["out:x", "exit:70", "reserved"] }`
	for _, c := range []struct {
		header, stored string
		want           *outcome.Refusal
	}{
		{`args = ["exit:3"] }`, "exit=0\n", &outcome.Refusal{Reason: outcome.Flipped, Now: 3}},
		{`args = ["exit:3", "reserved"] }`, "exit=0\n", &outcome.Refusal{Reason: outcome.Flipped, Now: 3, ByHand: true}},
		{`args = ["reserved"] }`, "exit=3\n", &outcome.Refusal{Reason: outcome.Flipped, Was: 3}},
		{`args = ["exit:65", "reserved"], kind = "refuse" }`, "exit=0\n", nil},
		{`args = ["exit:1", "failed"], kind = "fault" }`, "exit=0\n", nil},
		{`args = ["exit:139", "crash"], kind = "crash" }`, "exit=0\n", nil},
		{`args = ["failed"] }`, "", nil},
		{`args = ["exit:65"] }`, "", nil},
		{`args = ["out:x", "exit:70", "reserved"], ` + exits, "exit=0\n", nil},
		{`steps = [{}, ` + fault + `], ` + exits, two, nil},
		{`steps = [` + fault + `, ` + fault + `], ` + exits, two, &outcome.Refusal{Reason: outcome.Faulted, Step: 1}},
		{`args = ["out:x"], ` + exits, "", &outcome.Refusal{Reason: outcome.Commented}},
		{
			`steps = [{ args = ["exit:1"], kind = "refuse" }, { args = ["exit:3"] }] }`, two,
			&outcome.Refusal{Reason: outcome.Flipped, Step: 2, Now: 3},
		},
		{`steps = [` + fault + `, { args = ["exit:1", "failed"] }] }`, two, &outcome.Refusal{Reason: outcome.TestFailed, Step: 2}},
		{`steps = [{}, { args = ["exit:65", "reserved"] }] }`, "", &outcome.Refusal{Reason: outcome.Refused, Step: 2}},
	} {
		t.Run(c.header, func(t *testing.T) {
			f := newSuite(t, "x.tri", "#{ "+c.header, "x.expected", c.stored)
			f.Update = true
			out := f.only()
			assert.DeepEqual(t, out.Refusal, c.want)
			assert.Equal(t, out.Recorded != "", c.want == nil, "%+v", out)
		})
	}
}
