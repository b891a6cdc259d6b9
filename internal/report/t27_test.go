package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

const heading = "--- test report: a.t27 ---\n"

func totals(tests, pass, fail int) string {
	return fmt.Sprintf("\n  tests       %d\n  pass        %d\n  FAIL        %d\n", tests, pass, fail)
}

func tree(pass, fail, blocked int) string {
	return fmt.Sprintf("  specs BLOCKED   %d\n\n  tests run   %d\n  pass        %d\n  FAIL        %d\n", blocked, pass+fail, pass, fail)
}

func TestT27CountsVacuousPasses(t *testing.T) {
	got := read(report.T27, totals(3, 3, 0)+"  vacuous passes  2 of 3\n").Totals.String()
	if want := "tests: 3, pass: 3, fail: 0, vacuous: 2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestT27Verdicts(t *testing.T) {
	for _, c := range []struct{ why, text, want string }{
		{"a pass", heading + totals(2, 2, 0) + "  invariants  2\n", "pass"},
		{"three spaces lead a total", "  tests   1\n  pass   1\n  FAIL   0  \n", "pass"},
		{"other lines", "FAIL  x\n FAIL  x\n   FAIL  x\n  FAIL x\n  FAILED  x\n  tests  9\nBLOCKED\n" + totals(1, 1, 0), "pass"},
		{"two reports", heading + totals(1, 1, 0) + heading + totals(2, 2, 0), "pass"},
		{"a failure", "  FAIL  clips\n" + totals(4, 3, 1), "fail: tests failed: clips"},
		{"a number as a name", "  FAIL  0\n" + totals(1, 0, 1), "fail: tests failed: 0"},
		{"nothing", "", "fail: the report has no totals"},
		{"no totals", heading + "  pass  a\n", "fail: a.t27: the report has no totals"},
		{"none in the first report", heading + heading + totals(1, 1, 0), "fail: a.t27: the report has no totals"},
		{"a total is missing", "  tests   1\n  pass   1\n", "fail: the report lacks one of the totals `tests`, `pass` and `FAIL`"},
		{"a wrong sum", totals(3, 2, 0), "fail: the totals do not add up: tests 3, pass 2, FAIL 0"},
		{"a name too many", "  FAIL  x\n" + totals(1, 1, 0), "fail: the report counts 0 failures but names 1; tests failed: x"},
		{"a name too few", totals(2, 1, 1), "fail: the report counts 1 failures but names 0"},
		{"too few passes are named", "  pass  x\n" + totals(2, 2, 0), "fail: the report counts 2 passes but names 1"},
		{"no tests", totals(0, 0, 0) + "  invariants  2\n", "fail: no test ran"},
		{"no tests in one report", totals(1, 1, 0) + heading + totals(0, 0, 0), "fail: a.t27: no test ran"},
		{"a total twice", totals(1, 1, 0) + "  FAIL   0\n", "fail: line 5: the total `FAIL` is given twice"},
		{"a total that is no count", totals(1, 2, -1), "fail: line 4: the total `FAIL` is \"-1\", want a count"},
		{"cut in a line", totals(1, 1, 0) + "  FAI", "fail: line 5: the report is cut short"},
		{"a tree", tree(3, 0, 0), "pass"},
		{"a tree after a file", heading + totals(1, 1, 0) + tree(3, 0, 0), "pass"},
		{"a tree with failures", tree(3, 2, 0), "fail: tests failed: 2 without a name"},
		{"a row that the totals deny", "    3/4   75.0%  a.t27\n" + tree(4, 0, 0), "fail: a.t27: 3 of 4 tests pass"},
		{"a tree without its blocked specs", "  tests run   1\n  pass        1\n  FAIL        0\n", "fail: the report lacks the total `specs BLOCKED`"},
		{"blocked specs", tree(3, 0, 2), "fail: specs BLOCKED: 2"},
		{"some vacuous passes", totals(2, 2, 0) + "  vacuous passes  1 of 2  (no asserts)\n", "pass"},
		{"vacuous passes were not counted", totals(2, 2, 0) + "  vacuous passes  unknown  (no build)\n", "pass"},
		{"only vacuous passes", totals(2, 2, 0) + "  vacuous passes  2 of 2  (no asserts)\n", "fail: every pass is vacuous: no test asserted anything"},
		{"blocked", heading + "  BLOCKED  does not compile\n", "fail: BLOCKED: does not compile"},
		{"blocked beside totals", "  BLOCKED\n" + totals(1, 1, 0), "fail: BLOCKED"},
	} {
		got := read(report.T27, c.text)
		if summary(got) != c.want || got.Blocked != strings.HasPrefix(c.why, "blocked") {
			t.Errorf("%s:\n got %s, blocked %v\nwant %s", c.why, summary(got), got.Blocked, c.want)
		}
	}
}

func TestT27Result(t *testing.T) {
	got := read(report.T27, heading+"  pass  a b\n  FAIL  clips\n"+totals(2, 1, 1))
	want := []report.Test{{Package: "a.t27", Name: "a b", Verdict: verdict.Pass}, {Package: "a.t27", Name: "clips"}}
	if diff := cmp.Diff(want, got.Tests); diff != "" || got.Totals != (report.Totals{Pass: 1, Fail: 1}) {
		t.Error(diff, got.Totals)
	}
}

func TestT27Cut(t *testing.T) {
	text := heading + totals(12, 12, 0)
	checkWhole(t, report.T27, text, func(string) bool { return false })
	checkWhole(t, report.T27, text+"  invariants  2\n", func(left string) bool { return left == text || left+"\n" == text })
}

func TestParseFormat(t *testing.T) {
	for name, known := range map[string]bool{"t27": true, "go-test-json": true, "xunit": false, "": false} {
		if format, err := report.ParseFormat(name); (err == nil) != known || known && string(format) != name {
			t.Errorf("ParseFormat(%q) = %q, %v", name, format, err)
		}
	}
}

func FuzzT27(f *testing.F) {
	f.Add(heading + totals(1, 1, 0))
	f.Add("  FAIL  x\n  BLOCKED  y\n" + totals(2, 1, 1))
	f.Fuzz(func(t *testing.T, text string) { checkSound(t, read(report.T27, text)) })
}
