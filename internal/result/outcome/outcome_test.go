package outcome_test

import (
	"errors"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

func TestVerdicts(t *testing.T) {
	assert.Equal(t, outcome.Outcome{}.Verdict, verdict.Fail, "an outcome that nobody has filled in is no pass")
	assert.Equal(t, outcome.Failure(errors.New("no result")).Verdict, verdict.Fail)
	assert.Equal(t, outcome.Held("no git").Verdict, verdict.Hold)
	assert.Equal(t, outcome.Skipped(outcome.KnownBug, "bug 1").Verdict, verdict.Pass)
	assert.Equal(t, outcome.Compared(nil).Verdict, verdict.Pass)
	assert.Equal(t, outcome.Compared(make([]outcome.Mismatch, 1)).Verdict, verdict.Fail)
}

func TestNames(t *testing.T) {
	named, alone := outcome.ID{Path: "d/x.tri", Case: "small"}, outcome.ID{Path: "d/x.tri"}
	assert.Equal(t, named.String(), "d/x.tri/small")
	assert.Equal(t, named.CaseName(), "small")
	assert.Equal(t, alone.String(), "d/x.tri")
	assert.Equal(t, alone.CaseName(), "default")
}

func TestOnlyAFailureWithAnEditThatIsNotRefusedIsUpdatable(t *testing.T) {
	var o outcome.Outcome
	assert.Assert(t, !o.Updatable())
	o.Edits = make([]change.Edit, 1)
	assert.Assert(t, o.Updatable())
	o.Verdict = verdict.Hold
	assert.Assert(t, !o.Updatable())
	o.Verdict, o.Refusal = verdict.Fail, &outcome.Refusal{}
	assert.Assert(t, !o.Updatable())
}

func block(v verdict.Verdict, inner ...outcome.Block) outcome.Block {
	return outcome.Block{Verdict: v, Blocks: inner}
}

func TestTheWorstBlockCountsAtAnyDepth(t *testing.T) {
	pass, hold, fail := block(verdict.Pass), block(verdict.Hold), block(verdict.Fail)
	assert.Equal(t, outcome.Worst(nil), verdict.Pass)
	assert.Equal(t, outcome.Worst([]outcome.Block{pass, hold, pass}), verdict.Hold)
	deep := block(verdict.Pass, block(verdict.Pass, fail))
	assert.Equal(t, outcome.Worst([]outcome.Block{hold, deep, pass}), verdict.Fail)
}

func TestWhoGetsARerunLine(t *testing.T) {
	own := outcome.Block{Verdict: verdict.Fail, Messages: []string{"1 is not 2"}}
	held := outcome.Block{Verdict: verdict.Hold, Messages: []string{"no git"}}
	parent := block(verdict.Fail, own)
	assert.Assert(t, own.FailedItself() && !held.FailedItself() && !parent.FailedItself())

	wrote := func(run transcript.Run) outcome.Presentation { return outcome.Presentation{Output: &run} }
	failed := []outcome.Block{held, parent}
	for name, c := range map[string]struct {
		outcome.Outcome
		only bool
	}{
		"a block":          {outcome.Outcome{Blocks: failed}, true},
		"a block, and out": {outcome.Outcome{Blocks: failed, Presentation: wrote(transcript.Run{Stdout: "x"})}, true},
		"main too":         {outcome.Outcome{Blocks: failed, Presentation: wrote(transcript.Run{Stderr: "x"})}, false},
		"an error too":     {outcome.Outcome{Blocks: failed, Err: errors.New("timed out")}, false},
		"no block":         {outcome.Outcome{Blocks: failed[:1]}, false},
	} {
		assert.Equal(t, c.FailedOnlyInBlocks(), c.only, name)
	}
}

func TestVacuousTestsHaveTheirWholeNames(t *testing.T) {
	o := outcome.Outcome{Verdict: verdict.Pass, Vacuous: true, Blocks: []outcome.Block{
		{Name: "a", Blocks: []outcome.Block{{Name: "inner", Vacuous: true}}},
		{Name: "b", Vacuous: true},
	}}
	assert.DeepEqual(t, o.VacuousTests("x"), []string{"x", "x/a/inner", "x/b"})
	o.Verdict = verdict.Fail
	assert.DeepEqual(t, o.VacuousTests("x"), []string{"x/a/inner", "x/b"})
	o.Verdict, o.Vacuous = verdict.Pass, false
	assert.DeepEqual(t, o.VacuousTests("x"), []string{"x/a/inner", "x/b"})
}

func TestDiffersCountsLinesAsTheFileDoes(t *testing.T) {
	m := outcome.Differs("f", "the file", 10, "a\nb\n", "a\nc\n")
	assert.Equal(t, m.Diff.Line, 11)
	assert.Equal(t, m.Diff.Unified(), "@@ -10,2 +10,2 @@\n a\n-b\n+c\n")
	assert.Assert(t, m.Binary == nil)
}

func TestDiffersDescribesBothSidesIfOneIsBinary(t *testing.T) {
	for want, got := range map[string]string{"ab\x00": "abc", "abc": "ab\x00"} {
		m := outcome.Differs("f", "the file", 1, want, got)
		assert.DeepEqual(t, m.Binary, []outcome.BinaryDifference{{Offset: 2}})
		assert.Equal(t, m.Want, diff.Describe(want))
		assert.Equal(t, m.Got, diff.Describe(got))
	}
}
