package render_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A said is what a Reporter has for one case.
type said struct {
	Text  string
	Whole bool
}

// report gives r the outcomes as the cases c0, c1 and so on.
func report(r *render.Reporter, outcomes ...*outcome.Outcome) []said {
	all := make([]said, len(outcomes))
	for i, o := range outcomes {
		all[i].Text, all[i].Whole = r.Case(fmt.Sprint("c", i), o)
	}
	return all
}

func TestWhatManyCasesShareIsSaidOnce(t *testing.T) {
	r := &render.Reporter{Review: "tri review"}
	same, odd := catBecame("dog"), catBecame("hen")
	assert.DeepEqual(t, report(r, &outcome.Outcome{Verdict: verdict.Pass}, same, same, same, odd), []said{
		{"", true},
		{head + sides + catDog, true},
		{"-cat\n+dog\n", false},
		{"", false},
		{head + "@@ -1,2 +1,2 @@\n exit=0\n-cat\n+hen\n", true},
	})
	const groups = "\n  3  \"cat\" -> \"dog\"  (such as c1)\n  1  \"cat\" -> \"hen\"  (c4)\n"
	assert.Equal(t, r.Differences(), "differences in 4 cases, in 2 groups"+groups)
	assert.Equal(t, r.Updates(), "")

	pending, unsaved := outcome.Held("busy"), outcome.Held("busy")
	pending.Pending, unsaved.Unsaved = true, errors.New("disk full")
	report(r, &pending)
	assert.Equal(t, r.Differences(),
		"differences in 4 cases, in 2 groups; to accept or reject each group, run tri review"+groups)
	report(r, &unsaved, &pending)
	assert.Equal(t, r.Differences(), "differences in 4 cases, in 2 groups (not saved for review: disk full)"+groups)
}

func TestVerboseShowsEveryCaseWhole(t *testing.T) {
	same, whole := catBecame("dog"), said{head + sides + catDog, true}
	assert.DeepEqual(t, report(&render.Reporter{Verbose: true}, same, same, same), []said{whole, whole, whole})
}

func TestACaseWithMoreThanADifferenceIsNeverFoldedAway(t *testing.T) {
	for name, c := range map[string]struct {
		add    func(o *outcome.Outcome)
		folded bool
	}{
		"an error":         {add: func(o *outcome.Outcome) { o.Err = errors.New("timed out") }},
		"a wrong status":   {add: func(o *outcome.Outcome) { o.Status = &outcome.WrongStatus{Exit: 1} }},
		"an unmet comment": {add: func(o *outcome.Outcome) { o.Unmet = make([]outcome.Unmet, 1) }},
		"a crash":          {add: func(o *outcome.Outcome) { o.Refusal = &outcome.Refusal{Reason: outcome.Crashed} }},
		"a kept directory": {add: func(o *outcome.Outcome) { o.Kept = "dir" }},
		"no expectation":   {add: func(o *outcome.Outcome) { o.Mismatches[0].Missing = outcome.NoFile }},
		"no mismatch":      {add: func(o *outcome.Outcome) { o.Mismatches = nil }},
		"NoUpdate": {folded: true, add: func(o *outcome.Outcome) {
			o.Refusal = &outcome.Refusal{Reason: outcome.NoUpdate}
		}},
		"a flip": {folded: true, add: func(o *outcome.Outcome) {
			o.Refusal, o.Edits = &outcome.Refusal{Reason: outcome.Flipped}, []change.Edit{{FlipsStatus: true}}
		}},
	} {
		o := catBecame("dog")
		c.add(o)
		assert.Equal(t, report(new(render.Reporter), o, o, o)[2].Whole, !c.folded, name)
	}
}

func TestAnErrorOfTheSuiteIsSaidOnce(t *testing.T) {
	shared := func(text string) *outcome.Outcome {
		o := outcome.Failure(errors.New(text))
		o.SharedErr = true
		return &o
	}
	const pointer = "no result, for the cause that an earlier case gave\n"
	for verbose, again := range map[bool]string{false: "", true: pointer} {
		r := &render.Reporter{Verbose: verbose}
		assert.DeepEqual(t, report(r, shared("no build"), shared("no disk"), shared("no build")),
			[]said{{"no build\n", true}, {"no disk\n", true}, {again, false}})
		assert.Equal(t, r.Differences(), "")
	}
}

func TestUpdatesAreSummedUp(t *testing.T) {
	replaced := outcome.Outcome{Verdict: verdict.Pass}
	replaced.Replaced = catBecame("dog").Mismatches
	fresh := func(text string) *outcome.Outcome {
		o := replaced
		o.Replaced = []outcome.Mismatch{{Missing: outcome.NoFile, Got: text}}
		return &o
	}
	const lost = "exit=2\nno such file\n"
	r := new(render.Reporter)
	report(r, fresh("exit=0\n-- stdout --\n1\n"), &replaced, &replaced, fresh(lost), fresh(lost+"more\n"), fresh("exit=0\n"))
	assert.Equal(t, r.Updates(), `updated 6 cases, in 4 groups
  2  "cat" -> "dog"  (such as c1)
  2  new, exit=2, stderr "no such file"  (such as c3)
  1  new  (c0)
  1  new, with no output  (c5)
`)
	assert.Equal(t, r.Differences(), "")
}

func TestOfManyGroupsTheCommonestAndTheRarestAreListed(t *testing.T) {
	r := new(render.Reporter)
	var want []string
	for i := range 43 {
		name := fmt.Sprintf("c%02d", i)
		r.Case(name, catBecame(name))
		want = append(want, fmt.Sprintf("  1  \"cat\" -> %q  (%[1]s)\n", name))
	}
	assert.Equal(t, r.Differences(), "differences in 43 cases, in 43 groups\n"+
		strings.Join(want[:10], "")+"  ... 3 groups more\n"+strings.Join(want[13:], ""))
}

func TestLikeness(t *testing.T) {
	most := strings.Repeat("x", 40)
	edits := []diff.WordEdit{{New: "a"}, {Old: "b\n"}, {Kind: diff.Reordered}, {Old: most, New: most + "y"}}
	for want, like := range map[string]outcome.Likeness{
		`added "a", removed "b\n", numbers swapped`:                  {Edits: edits[:3]},
		`added "a", removed "b\n", numbers swapped, and 1 more edit`: {Edits: edits},
		`THE STATUS FLIPS: new, added "a"`:                           {Edits: edits[:1], New: true, Flips: true},
		`"` + most + `" -> "` + most + `..."`:                        {Edits: edits[3:]},
	} {
		assert.Equal(t, render.Likeness(&like), want)
	}
}

func TestTheReviewCommandWorksInAnyDirectory(t *testing.T) {
	root := t.TempDir()
	assert.NilError(t, os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o666))
	from, dir := filepath.Join(root, "pkg"), filepath.Join(root, "to review")
	assert.Equal(t, render.ReviewCommand("", from), "tri review")
	for _, setting := range []string{"to review", dir} {
		assert.Equal(t, render.ReviewCommand(setting, from), "tri review --from "+testname.Command(dir))
	}
}

func TestFailuresOutsideTheGroupsAreNamed(t *testing.T) {
	r := new(render.Reporter)
	broken, held := outcome.Failure(errors.New("timed out")), outcome.Held("no git")
	report(r, &broken, catBecame("dog"), &held, &broken)
	assert.Assert(t, strings.HasSuffix(r.Differences(), "\n2 other failures that no update or review mends: c0, c3\n"))
}

func TestOnlyWhatIsNewInACaseIsShown(t *testing.T) {
	mixed := catBecame("dog")
	mixed.Mismatches = append(mixed.Mismatches, catBecame("hen").Mismatches...)
	text := report(new(render.Reporter), catBecame("dog"), mixed)[1].Text
	assert.Equal(t, text, head+"@@ -1,2 +1,2 @@\n exit=0\n-cat\n+hen\nand 1 difference like those above\n")
}

func TestADifferenceIsNotShownTwice(t *testing.T) {
	both := catBecame("dog")
	both.Mismatches = append(both.Mismatches, both.Mismatches[0])
	both.Mismatches[1].File = "other"
	logged := catBecame("dog")
	logged.Err, logged.Log = errors.New("the script failed"), "--- stdout\n+++ want\n@@\n-dog\n+cat\n"
	for _, o := range []*outcome.Outcome{both, logged} {
		assert.Equal(t, strings.Count(report(new(render.Reporter), o)[0].Text, "dog"), 1)
	}
}

func TestCasesAreFoldedOnceTheirNewMemberHasHadManyStrings(t *testing.T) {
	r := new(render.Reporter)
	var wholes []bool
	for _, text := range []string{"a", "b", "c", "d", "e", "f", "g", "h", ""} {
		got := fmt.Sprintf("{\n\"name\": %q\n}\n", text)
		o := outcome.Compared([]outcome.Mismatch{outcome.Differs("x.golden", "golden file", 1, "{\n}\n", got)})
		_, whole := r.Case("c"+text, &o)
		wholes = append(wholes, whole)
	}
	assert.DeepEqual(t, wholes, []bool{true, true, true, true, true, true, false, false, true})
	assert.Equal(t, r.Differences(), "differences in 9 cases, in 2 groups\n"+
		"  8  added the line `\"name\": TEXT`  (such as ca)\n  1  added the line `\"name\": \"\"`  (c)\n")
}
