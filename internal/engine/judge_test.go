package engine

import (
	"fmt"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// None of these verdicts is one that an update may change.
func TestVerdictsOfComparedCases(t *testing.T) {
	const comment = "expect = [{ pattern = `says (.*)` }] }\n# says yes"
	for name, c := range map[string]struct{ header, stored, want string }{
		"equal":                   {`args = ["out:a", "exit:3"] }`, "3 a", "pass"},
		"error":                   {`args = ["error:no"] }`, "0 ", "fail"},
		"hold":                    {`args = ["hold:no"] }`, "0 ", "hold"},
		"unmet requirement":       {`requires = ["env:NO_SUCH_VARIABLE"] }`, "0 ", "hold"},
		"another host":            {`only = ["os:plan9"] }`, "0 other", "skip"},
		"run that fails":          {`kind = "run", args = ["exit:1"] }`, "1 ", "fail"},
		"refusal":                 {`kind = "refuse", args = ["exit:1"] }`, "1 ", "pass"},
		"refusal that succeeds":   {`kind = "refuse" }`, "0 ", "fail"},
		"reserved refusal":        {`kind = "refuse", args = ["exit:65", "reserved"] }`, "65 ", "pass"},
		"fault for a refusal":     {`kind = "refuse", args = ["exit:70", "reserved"] }`, "70 ", "fail"},
		"refusal for a fault":     {`kind = "fault", args = ["exit:65", "reserved"] }`, "65 ", "fail"},
		"failed test for a fault": {`kind = "fault", args = ["exit:1", "reserved", "failed"] }`, "1 ", "pass"},
		"failed test for a run":   {`kind = "run", args = ["exit:1", "reserved", "failed"] }`, "1 ", "fail"},
		"crash that is none":      {`kind = "crash", args = ["exit:1"] }`, "1 ", "fail"},
		"a later step's kind":     {`steps = [{ args = ["out:a"] }, { kind = "refuse" }] }`, "0 a", "fail"},
		"against its comment":     {`args = ["out:no"], ` + comment, "0 no", "fail"},
		"known bug":               {`known = "bug", args = ["out:wrong"] }`, "0 right", "skip"},
		"known bug that is fixed": {`known = "bug", args = ["out:right"] }`, "0 right", "fail"},
		"known bug that holds":    {`known = "bug", args = ["hold:no"] }`, "0 right", "hold"},
		"known bug, not started":  {`known = "bug", args = ["error:no"] }`, "0 right", "fail"},
		"failure before a hold":   {`steps = [{ kind = "refuse" }, { args = ["hold:no"] }] }`, "0 ", "fail"},
		"mismatch before a hold":  {`steps = [{ args = ["out:b"] }, { args = ["hold:no"] }] }`, "0 a", "fail"},
		"pass before a hold":      {`steps = [{ args = ["out:a"] }, { args = ["hold:no"] }] }`, "0 a", "hold"},
	} {
		t.Run(name, func(t *testing.T) {
			before := "default " + c.stored + "\n"
			f := newFixture(t, "x.tri", "#{ "+c.header, "x.want", before)
			for _, f.Update = range []bool{false, true} {
				summary, outcomes := f.run()
				assert.Equal(t, summary.Ran, 1, "%v", outcomes)
				assert.Equal(t, word(outcomes["x.tri"]), c.want)
				assert.Equal(t, summary.Verdict, outcomes["x.tri"].Verdict)
				assert.Equal(t, summary.OnlySkips(), c.want == "skip")
				assert.Equal(t, f.stored(), before)
			}
		})
	}
}

func TestVerdictsOfSourceTests(t *testing.T) {
	for keys, want := range map[string]string{
		`args = ["exit:2"]`:                                       "fail",
		`args = ["exit:2", "out:HOLD: no"]`:                       "hold",
		`args = ["exit:1", "out:HOLD: no"]`:                       "fail",
		`args = ["exit:2", "out:HOLD: no", "reserved"]`:           "fail",
		`steps = [{ args = ["exit:0"] }, { args = ["exit:0"] }]`:  "pass",
		`steps = [{ args = ["exit:0"] }, { args = ["exit:1"] }]`:  "fail",
		`steps = [{ args = ["exit:1"] }, { args = ["hold:no"] }]`: "fail",
		`steps = [{ args = ["exit:0"] }, { args = ["hold:no"] }]`: "hold",
		`known = "bug", args = ["exit:1"]`:                        "skip",
		`known = "bug"`:                                           "fail",
	} {
		summary, outcomes := newFixture(t, "x_test.tri", "#{ "+keys+" }").run()
		assert.Equal(t, fmt.Sprint(summary.Ran, " ", word(outcomes["x_test.tri"])), "1 "+want, keys)
	}
}

func TestNoUpdateOutranksUpdate(t *testing.T) {
	f := newFixture(t, "x.tri", `#{ args = ["out:new"] }`, "x.want", "default 0 old\n")
	f.Update, f.NoUpdate = true, true
	summary, outcomes := f.run()
	assert.Equal(t, summary.Verdict, verdict.Fail)
	assert.Equal(t, outcomes["x.tri"].Refusal.Reason, outcome.NoUpdate)
	assert.Equal(t, f.stored(), "default 0 old\n")
}

func TestADeclinedCaseIsNotCountedAsRun(t *testing.T) {
	f := newFixture(t, "x_test.tri", "")
	summary, err := Run(t.Context(), f.Config, func(outcome.ID, func() outcome.Outcome) {})
	assert.NilError(t, err)
	why, _ := summary.Empty(&f.Config)
	assert.Equal(t, fmt.Sprintf("%d %d %q", summary.Ran, summary.Declined, why), `0 1 ""`)
}
