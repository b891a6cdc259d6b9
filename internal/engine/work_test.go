package engine

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// about returns what a failure names: its mismatches, the step that has a wrong status,
// whether it shows the output, and the steps that it says ran.
func about(out outcome.Outcome) string {
	words := []string{word(out)}
	for _, m := range out.Mismatches {
		words = append(words, fmt.Sprint("differs", m.Runs))
	}
	if s := out.Status; s != nil {
		words = append(words, fmt.Sprintf("step%d:%d!=%d", s.Step, s.Exit, s.Want))
	}
	if out.Output != nil {
		words = append(words, "shows:"+strings.TrimSpace(out.Output.Stdout))
	}
	for _, ran := range out.Ran {
		words = append(words, fmt.Sprint("ran", ran.Step))
	}
	return strings.Join(words, " ")
}

func TestWhatAFailureOfStepsIsAbout(t *testing.T) {
	const good, bad = `{ args = ["out:good\n"] }`, `{ args = ["out:bad\n"] }`
	const refuses, errs = `{ args = ["out:good\n"], kind = "refuse" }`, `{ args = ["out:last", "error:no"] }`
	for _, c := range []struct {
		steps []string
		want  string
	}{
		{[]string{good, good}, "pass"},
		{[]string{good, bad, good}, "fail differs[1] ran2"},
		{[]string{bad, bad, bad, bad}, "fail differs[0 1 2 3] ran1 ran2 ran3"},
		{[]string{good, refuses, bad}, "fail differs[2] step2:0!=-1 ran2"},
		{[]string{errs, good}, "fail shows:last ran1"},
		{[]string{good, errs}, "fail shows:last ran2"},
		{[]string{bad, errs}, "fail differs[0] shows:last ran1 ran2"},
		{[]string{good, `{ args = ["hold:no"] }`}, "hold"},
		{[]string{bad, `{ args = ["hold:no"] }`}, "fail differs[0] ran1"},
		{[]string{good, `{ args = ["out:good\n", "diverge"] }`}, "fail shows:good ran2"},
		{[]string{good, `{ args = ["out:bad\n", "diverge"] }`}, "fail differs[1] ran2"},
	} {
		var stored string
		for i := range c.steps {
			stored += fmt.Sprintf("-- step %d --\n", i+1) + printed("good")
		}
		f := newSuite(t, "x.tri", "#{ steps = ["+strings.Join(c.steps, ", ")+"] }", "x.expected", stored)
		assert.Equal(t, about(f.only()), c.want, c.steps)
	}
}

func TestWhatAFailureOfASourceTestIsAbout(t *testing.T) {
	const says = "expect = [{ pattern = `says (.*)` }] }\n# says yes"
	for header, want := range map[string]string{
		`args = ["out:x", "exit:3"] }`:                                  "fail step0:3!=0 shows:x ran0",
		`args = ["exit:3"], kind = "run" }`:                             "fail step0:3!=0 shows: ran0",
		`steps = [{}, { args = ["out:x", "exit:3"] }, {}] }`:            "fail step2:3!=0 shows:x ran2",
		`steps = [{ args = ["out:a"] }, { args = ["out:b"] }], ` + says: "fail shows:b ran2",
		`args = ["out:HOLD: no", "exit:2"], ` + says:                    "hold",
		`stdinFile = "gone" }`:                                          "fail",
	} {
		assert.Equal(t, about(newSuite(t, "x_test.tri", "#{ "+header).only()), want, header)
	}
}

func TestAKindNamesTheStatusThatItWants(t *testing.T) {
	for keys, want := range map[string]int{
		`kind = "run", args = ["exit:3"]`:      0,
		`kind = "refuse"`:                      outcome.AnyFailure,
		`kind = "crash"`:                       outcome.AnyCrash,
		`kind = "refuse", args = ["reserved"]`: 65,
		`kind = "fault", args = ["reserved"]`:  70,
	} {
		f := newSuite(t, "x.tri", "#{ "+keys+" }")
		status := f.only().Status
		assert.Equal(t, status.Want, want, keys)
		assert.Equal(t, status.At, outcome.Place{Path: f.path("x.tri"), Line: 1, Col: 4})
	}
}

func TestADivergenceKeepsTheTitlesOfSteps(t *testing.T) {
	f := newSuite(t,
		"x.tri", `#{ steps = [{ name = "login" }, { name = "list", args = ["diverge"] }] }`,
		"x.expected", "-- step login --\nexit=0\n-- step list --\nexit=4\n")
	out := f.only()
	assert.Equal(t, about(out), "fail shows: ran2")
	assert.DeepEqual(t, out.Notes, []string{"record it again"})
}

func TestACommentThatIsNotMetIsNamedByItsLine(t *testing.T) {
	f := newSuite(t, "x.tri", "#{ expect = [{ pattern = `says (.*)` }], cases = [\n"+
		`{ name = "met", args = ["out:b\na\n"] }, { name = "sorted", args = ["out:b\na\n"], normalize = ["sort"] },`+
		`{ name = "unmet", args = ["out:b\nc\n"] }, { name = "other", args = ["out:c\n"], expect = [{ pattern = "# tells (.*)" }] }] }`+
		"\n# says b\n# says a\n# tells c\n")
	f.Update = true
	f.reports("x.tri/met=pass x.tri/other=pass x.tri/sorted=pass x.tri/unmet=fail")
	f.Case = "unmet"
	out := f.only()
	assert.Equal(t, fmt.Sprint(out.Unmet[0].Path, ":", out.Unmet[0].Line), f.path("x.tri")+":4")
	assert.Assert(t, out.Output == nil, "its mismatch shows the output")
}

func TestTheRuntimesFindingsReachTheOutcome(t *testing.T) {
	const findings = `"note:advice", "blocked", "vacuous"`
	f := newSuite(t,
		"pass_test.tri", "#{ args = ["+findings+"] }", "fail_test.tri", "#{ args = ["+findings+`, "exit:1"] }`,
		"compared.tri", "#{ args = ["+findings+"] }")
	_, outcomes := f.run()
	for name, want := range map[string]string{
		"pass_test.tri": "[] true true no such name",
		"fail_test.tri": "[advice] true true no such name",
		"compared.tri":  "[advice] false false no such name",
	} {
		out := outcomes[name]
		assert.Equal(t, fmt.Sprintf("%v %v %v %s", out.Notes, out.Blocked, out.Vacuous, out.CompileErrors), want, name)
	}
}

func TestAnErrorSaysWhoseItIs(t *testing.T) {
	for keys, want := range map[string]string{
		`args = ["sleep", "error:no"]`:  "1s false false",
		`args = ["shared:no"]`:          "0s false true",
		`args = ["hang"], timeout = 3s`: "3s true false",
		`args = ["hang"]`:               "7s true false",
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newSuite(t, "x_test.tri", "#{ "+keys+" }")
			f.Timeout = 7 * time.Second
			out := f.only()
			assert.Equal(t, fmt.Sprint(out.Elapsed, out.TimedOut, out.SharedErr), want, keys)
		})
	}
}

func TestOnlyTheDirectoryOfAFailureIsKept(t *testing.T) {
	f := newSuite(t, "x_test.tri", `#{ cases = [{ name = "pass", args = ["dir"] }, { name = "fail", args = ["dir", "exit:1"] }] }`)
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, t.TempDir())
	}
	_, outcomes := f.run()
	assert.Equal(t, outcomes["x_test.tri/fail"].Kept, "")
	f.Run.Keep = true
	_, outcomes = f.run()
	assert.Equal(t, outcomes["x_test.tri/pass"].Kept, "")
	assert.Equal(t, len(outcomes["x_test.tri/fail"].Notes), 0)
	_, err := os.Stat(outcomes["x_test.tri/fail"].Kept)
	assert.NilError(t, err)
}

func TestOnlyARequirementMakesARunUntracked(t *testing.T) {
	t.Setenv("SOME_VARIABLE", "set")
	assert.Assert(t, !newSuite(t, "x_test.tri", "").reports("x_test.tri=pass").Untracked)
	assert.Assert(t, newSuite(t, "x_test.tri", `#{ requires = ["env:SOME_VARIABLE"] }`).reports("x_test.tri=pass").Untracked)
}

func TestWhatIsEvidenceOfAKnownBug(t *testing.T) {
	const noEvidence, needsResult = "this is no evidence", "needs the wanted result"
	for _, c := range []struct{ name, args, stored, want string }{
		{"x", `"misbehave:crashed"`, "exit=0\n", ""},
		{"x", `"misbehave:crashed"`, "", needsResult},
		{"x", `"out:wrong"`, "", needsResult},
		{"x", `"error:no"`, "exit=0\n", noEvidence},
		{"x", ``, "exit=0\n", "the known bug is fixed"},
		{"x_test", `"misbehave:crashed"`, "", ""},
		{"x_test", `"blocked", "exit:1"`, "", noEvidence},
		{"x_test", `"block:fails", "block:one/holds"`, "", noEvidence},
	} {
		f := newSuite(t, c.name+".tri", `#{ known = "a bug", args = [`+c.args+`] }`)
		if c.stored != "" {
			f.write("x.expected", c.stored)
		}
		f.Update = true
		out := f.only()
		if c.want == "" {
			assert.DeepEqual(t, out.Skip, &outcome.Skip{Kind: outcome.KnownBug, Cause: "a bug"})
			continue
		}
		assert.Equal(t, out.Verdict, verdict.Fail, "%+v", c)
		assert.Assert(t, strings.Contains(fmt.Sprint(out.Err, out.Notes), c.want), "%+v: %+v", c, out)
		assert.Equal(t, len(out.Mismatches) > 0, c.want == needsResult, "%+v", c)
	}
}

func TestAFlipAmongSeveralCommandsIsNotDeclaredByTheirKind(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ args = ["referee", "exit:3"], kind = "fault" }`, "x.expected", "exit=0\n")
	f.Update = true
	assert.Equal(t, f.only().Refusal.Reason, outcome.Flipped)
	assert.Equal(t, f.read("x.expected"), "exit=0\n")
}

func TestACaseThatCannotRunHereIsReportedUnderAnyFilter(t *testing.T) {
	f := newSuite(t, "x_test.tri", `#{ args = ["block:one"], cases = [
		{ name = "a", requires = ["env:NO_SUCH_VARIABLE"] }, { name = "b", only = ["os:plan9"] }] }`)
	f.filter("x/./one", "")
	f.reports("x_test.tri/a=hold x_test.tri/b=skip")
}
