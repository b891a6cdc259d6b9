package render_test

import (
	"errors"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// catBecame returns the outcome of a case whose second line went from "cat" to now.
func catBecame(now string) *outcome.Outcome {
	m := outcome.Differs("x.expected", "the transcript", 1, "exit=0\ncat\n", "exit=0\n"+now+"\n")
	return &outcome.Outcome{Mismatches: []outcome.Mismatch{m}}
}

const (
	head   = "x.expected:2: the result differs from the transcript\n"
	sides  = "--- expected\n+++ actual\n"
	catDog = "@@ -1,2 +1,2 @@\n exit=0\n-cat\n+dog\n"
)

func TestAReportTellsEverythingInItsOrder(t *testing.T) {
	o := catBecame("dog")
	o.Preface = []string{"recorded x.tape"}
	o.Refusal = &outcome.Refusal{Reason: outcome.SecondRunFailed}
	o.Unmet = []outcome.Unmet{{Path: "x.c", Line: 3, Msg: "no such error"}, {Path: "x.c", Msg: "not expected"}}
	o.Err = errors.New("timed out\x16")
	o.Output = &transcript.Run{Stdout: "out", Stderr: "err"}
	o.Notes = []string{"a hint"}
	o.Ran = []outcome.Command{{Case: outcome.Place{Path: "x.c", Line: 1}}}
	o.Recorded, o.Pruned, o.Kept, o.Rerun = "x.expected", "y.expected", "a dir", "a dir/rerun.sh"
	assert.Equal(t, render.Outcome(o), `recorded x.tape
not recorded: the second run gave no result
x.c:3: no such error
x.c: not expected
timed out\x16
[stderr]
err
[stdout]
out
`+head+sides+catDog+`a hint
ran:    x.c:1
recorded in x.expected
pruned y.expected
the work directory is kept: a dir
to rerun it there: sh 'a dir/rerun.sh'
`)
}

func TestACaseThatDoesNotFail(t *testing.T) {
	for want, o := range map[string]outcome.Outcome{
		"":                       {Verdict: verdict.Pass},
		"HOLD: no git\n":         outcome.Held("no git"),
		"KNOWN: one\\ntwo\n":     outcome.Skipped(outcome.KnownBug, "one\ntwo"),
		"SKIP: only on Darwin\n": outcome.Skipped(outcome.NotHere, "only on Darwin"),
	} {
		assert.Equal(t, render.Outcome(&o), want)
	}
}

func TestAWrongStatus(t *testing.T) {
	at := outcome.Place{Path: "x.tri", Line: 2, Col: 5}
	const streams = "[stderr]\nerr\n[stdout]\nout\n"
	for _, c := range []struct {
		status outcome.WrongStatus
		want   string
	}{
		{outcome.WrongStatus{Exit: 3}, "exit=3, but a source test must exit 0\n" + streams},
		{outcome.WrongStatus{Exit: 3, Step: 2, Explained: true}, "step 2: err\n[stdout]\nout\n"},
		{
			outcome.WrongStatus{Exit: 1, Step: 1, Kind: "refuse", At: at, Want: 65},
			"x.tri:2:5: step 1: exit=1, but kind = \"refuse\" must exit 65\n" + streams,
		},
		{
			outcome.WrongStatus{Kind: "fault", At: at, Want: outcome.AnyFailure},
			"x.tri:2:5: exit=0, but kind = \"fault\" must exit with a status other than 0\n" + streams,
		},
		{
			outcome.WrongStatus{Exit: 1, Kind: "crash", At: at, Want: outcome.AnyCrash},
			"x.tri:2:5: exit=1, but kind = \"crash\" must exit by a signal or a panic\n" + streams,
		},
	} {
		o := outcome.Outcome{Status: &c.status}
		o.Output = &transcript.Run{Stdout: "out\n", Stderr: "err\n"}
		assert.Equal(t, render.Outcome(&o), c.want)
	}
}

func TestAMismatch(t *testing.T) {
	m := catBecame("dog").Mismatches[0]
	m.Title, m.Binary = "$ pet\x1b", []outcome.BinaryDifference{{Name: "stdout", Offset: 4}, {Offset: 0}}
	assert.Equal(t, render.Mismatch(&m), head+"$ pet\\x1b\n"+sides+catDog+
		"stdout first differs at byte offset 4\nthe file first differs at byte offset 0\n")
	m.Missing, m.Got = outcome.NoFile, "dog\a"
	assert.Equal(t, render.Mismatch(&m), "x.expected: the transcript is missing; the case gave:\ndog\\a\n")
	m.Missing = outcome.NoPart
	assert.Equal(t, render.Mismatch(&m),
		"x.expected: the transcript has no block for this case; the case gave:\ndog\\a\n")
}

func TestWhatRan(t *testing.T) {
	most := strings.Repeat("x", 200)
	for want, ran := range map[string]outcome.Command{
		", step 2: sort 'a b' 'c\\nd'": {Step: 2, Words: []string{"sort", "a b", "c\nd"}},
		`: cat, with the input "b\n"`:  {Words: []string{"cat"}, Stdin: "b\n"},

		`, with the input "` + most + `"`:              {Stdin: most},
		`, with 201 bytes of input: "` + most + `..."`: {Stdin: most + "y"},
	} {
		ran.Case = outcome.Place{Path: "x.tri", Line: 4, Col: 9}
		var o outcome.Outcome
		o.Ran = []outcome.Command{ran}
		assert.Equal(t, render.Outcome(&o), "ran:    x.tri:4"+want+"\n")
	}
}

func refused(r outcome.Refusal) string {
	var o outcome.Outcome
	o.Refusal = &r
	return render.Outcome(&o)
}

func TestEachRefusalNamesItsCauseAndItsRemedy(t *testing.T) {
	for _, c := range []struct {
		refusal       outcome.Refusal
		cause, remedy string
	}{
		{outcome.Refusal{Reason: outcome.NoUpdate}, "has NoUpdate", "another suite records"},
		{outcome.Refusal{Reason: outcome.Refused}, "does not record this: the program is refused", `kind = "refuse"`},
		{outcome.Refusal{Reason: outcome.Faulted, Step: 2}, "step 2: the program faults", `kind = "fault"`},
		{outcome.Refusal{Reason: outcome.TestFailed}, "a test in the program fails", "*_test.tri"},
		{outcome.Refusal{Reason: outcome.Crashed, Crash: "it panics", Now: 2}, "this: it panics;", `kind = "fault"`},
		{outcome.Refusal{Reason: outcome.Crashed, Crash: "a race", Command: "$ ls"}, "$ ls: a race;", `kind = "crash"`},
		{outcome.Refusal{Reason: outcome.Commented}, "comments expect something else", "fix the program"},
		{outcome.Refusal{Reason: outcome.Flipped, Now: 2}, "from 0 to 2", `kind = "refuse" or "fault"`},
		{outcome.Refusal{Reason: outcome.Flipped, Was: 2}, "from 2 to 0", `kind = "run"`},
		{outcome.Refusal{Reason: outcome.Flipped, Was: 2, ByHand: true}, "from 2 to 0", "by hand"},
		{outcome.Refusal{Reason: outcome.Flipped, Now: 1, Command: "$ ls"}, "from 0 to 1", "last line under $ ls"},
		{outcome.Refusal{Reason: outcome.Unstable}, "two runs differ", "replace what varies with `scrub`"},
	} {
		text := refused(c.refusal)
		assert.Check(t, strings.Contains(text, c.cause) && strings.Contains(text, c.remedy), "%+v: %s", c, text)
	}
}

func TestAProposalCanBePasted(t *testing.T) {
	rules, modes := []string{"time", "port"}, []string{"sort"}
	for want, p := range map[string]outcome.Proposal{
		"add this to the header:\n    scrub = [\"time\", \"port\"], normalize = [\"sort\"]": {
			Scrub: rules, Normalize: modes,
		},
		"add \"sort\" to `normalize`": {Normalize: modes, Keys: []string{"scrub", "normalize"}},
		"add \"time\" to `scrub`, and add this to the header:\n    normalize = [\"sort\"]": {
			Scrub: rules[:1], Normalize: modes, Keys: []string{"scrub"},
		},
	} {
		differences := catBecame("dog").Mismatches
		differences[0].Title = "$ pet"
		assert.Equal(t, refused(outcome.Refusal{Reason: outcome.Unstable, Differences: differences, Proposal: &p}),
			"not recorded: two runs differ (- first, + second)\n$ pet\n"+catDog+"if that is meant to vary, "+want+"\n")
	}
}

func TestABlockMarksAHoldOnce(t *testing.T) {
	b := outcome.Block{Verdict: verdict.Hold, Messages: []string{"no git", "HOLD: no curl"}}
	assert.Equal(t, render.Block(b), "HOLD: no git\nHOLD: no curl\n")
	b = outcome.Block{Verdict: verdict.Fail, Messages: []string{"1 is not 2\r"}}
	assert.Equal(t, render.Block(b), "1 is not 2\\r\n")
}

func TestNotRun(t *testing.T) {
	for n, want := range map[outcome.NotRun]string{
		{}:                    "",
		{Blocks: 1}:           "not run: 1 skipped console block\n",
		{Files: 1, Blocks: 2}: "not run: 1 file without a command, 2 skipped console blocks\n",
	} {
		assert.Equal(t, render.NotRun(n), want)
	}
}
