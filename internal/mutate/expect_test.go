package mutate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// reported returns the trial of a report in which these tests have these
// verdicts, and those not mentioned pass.
func reported(verdicts map[string]verdict.Verdict) *Trial {
	var events strings.Builder
	worst := verdict.Pass
	for pkg, names := range map[string][]string{
		"m/one": {"TestA/x/deep", "TestA/x", "TestA/y", "TestA", "TestSame"},
		"m/two": {"TestB/y", "TestB/with_space", "TestB", "TestSame"},
	} {
		w := report.NewWriter(&events, pkg)
		all := verdict.Pass
		for _, name := range names {
			v := verdict.Pass
			for path, given := range verdicts {
				if strings.HasPrefix(path+"/", pkg+"/"+name+"/") {
					v = verdict.Worse(v, given)
				}
			}
			w.Test(name, v, 0, "")
			all = verdict.Worse(all, v)
		}
		_ = w.End(all, 0)
		worst = verdict.Worse(worst, all)
	}
	return NewTrial(report.Read(report.GoTestJSON, strings.NewReader(events.String())), worst.Exit())
}

func TestExpectNamesOneTest(t *testing.T) {
	names := newRoster(reported(nil))
	for name, want := range map[string]string{
		"TestA/x/deep": "",
		"deep":         "",
		"TestB/y":      "",
		"with space":   "",
		"two/TestSame": "",
		"y":            `--expect "y" names 2 tests, so give more of its path: TestA/y, TestB/y`,
		"TestSame":     `--expect "TestSame" names 2 tests, so give more of its path: m/one/TestSame, m/two/TestSame`,
		"TestA":        `--expect "TestA" names no test without subtests; it has TestA/x/deep, TestA/y`,
		"eep":          `--expect "eep" names no test that ran; did you mean "deep"?`,
		"unheard-of":   `--expect "unheard-of" names no test that ran; these did: TestA/x/deep, TestA/y, m/one/TestSame, TestB/with_space, TestB/y, m/two/TestSame`,
	} {
		got := ""
		if err := names.check(name); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFailingSet(t *testing.T) {
	const fail, hold = verdict.Fail, verdict.Hold
	names := newRoster(reported(nil))
	for why, c := range map[string]struct {
		verdicts map[string]verdict.Verdict
		expect   []string
		fate     string
		want     Expectation
	}{
		"parents do not count": {
			map[string]verdict.Verdict{"m/one/TestA/x/deep": fail, "m/two/TestB": fail}, []string{"deep", "x/deep"},
			"killed [TestA/x/deep] ", Expectation{Met: true},
		},
		"unless nothing else failed": {
			map[string]verdict.Verdict{"m/two/TestB": fail}, []string{"TestB/y"},
			"killed [TestB] ", Expectation{Passed: []string{"TestB/y"}, Unexpected: []string{"TestB"}},
		},
		"one too many": {
			map[string]verdict.Verdict{"m/one/TestSame": fail, "m/two/TestSame": fail}, []string{"one/TestSame"},
			"killed [m/one/TestSame m/two/TestSame] ", Expectation{Unexpected: []string{"m/two/TestSame"}},
		},
		"a hold is no kill": {
			map[string]verdict.Verdict{"m/one/TestA/y": hold}, []string{"TestA/y"},
			"survived [] a hold is no kill: TestA/y", Expectation{NotRun: []string{"TestA/y"}},
		},
	} {
		mutant := reported(c.verdicts)
		r := mutant.result(&Mutant{}, names)
		if got := fmt.Sprintf("%s %v %s", r.Fate, r.KilledBy, r.Detail); got != c.fate {
			t.Errorf("%s: got %q, want %q", why, got, c.fate)
		}
		c.want.Expected = c.expect
		if diff := cmp.Diff(&c.want, names.compare(c.expect, mutant)); diff != "" {
			t.Errorf("%s: %s", why, diff)
		}
	}
}

func TestOnlyAFailureThatRepeatsKills(t *testing.T) {
	failing := func(paths ...string) *Trial {
		verdicts := map[string]verdict.Verdict{}
		for _, path := range paths {
			verdicts[path] = verdict.Fail
		}
		return reported(verdicts)
	}
	sibling := &Trial{Tests: []Test{{Package: "m/one", Name: "TestA/z"}}}
	for why, c := range map[string]struct {
		again *Trial
		want  string
	}{
		"both again":           {failing("m/one/TestA/y", "m/two/TestB/y"), "killed [TestA/y TestB/y] "},
		"one again":            {failing("m/two/TestB/y"), "killed [TestB/y] "},
		"neither":              {failing(), "survived [] a failure that does not repeat is no kill: TestA/y, TestB/y"},
		"only others":          {failing("m/one/TestA/x/deep", "m/one/TestSame"), "survived [] a failure that does not repeat is no kill: TestA/y, TestB/y"},
		"a sibling came first": {sibling, "killed [TestA/y] "},
	} {
		r := failing("m/one/TestA/y", "m/two/TestB/y").Confirm(c.again).result(&Mutant{}, newRoster(reported(nil)))
		if got := fmt.Sprintf("%s %v %s", r.Fate, r.KilledBy, r.Detail); got != c.want {
			t.Errorf("%s: got %q, want %q", why, got, c.want)
		}
	}
}

func TestScoreIsRoundedDown(t *testing.T) {
	for want, c := range map[string]Counts{
		"99.9%": {Killed: 9998, Hung: 1, Survived: 1}, "66.6%": {Killed: 1, Hung: 1, Unreached: 1, Unviable: 7}, "100.0%": {Hung: 1}, "-": {Unviable: 1},
	} {
		if got := c.ScoreText(); got != want {
			t.Errorf("%v: got %s, want %s", c, got, want)
		}
	}
}

func TestLongListIsCut(t *testing.T) {
	if got, want := Few(strings.Split("abcdefghijkl", "")), "a, b, c, d, e, f, g, h, i, j and 2 more"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
