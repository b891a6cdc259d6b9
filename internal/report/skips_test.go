package report_test

import (
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/report"
)

const heldSkips = "hold: tests were skipped; to allow that, give the leaf skips = "

func TestHoldSkips(t *testing.T) {
	text := events("start; " + passA + "run Slow1; run Slow1/x; skip Slow1/x; pass Slow1; run B[1]; why B[1] known; skip B[1]; pass")
	for allowed, want := range map[string]string{
		"":             heldSkips + `["Slow1/x", "B[1]"] (tests: 3, pass: 1, fail: 0, hold: 2)`,
		"Slow B":       heldSkips + `["Slow", "B", "Slow1/x", "B[1]"] (tests: 3, pass: 1, fail: 0, hold: 2)`,
		"Slow1":        heldSkips + `["Slow1", "B[1]"] (tests: 2, pass: 1, fail: 0, hold: 1, skip: 1)`,
		"Slow* p.B[1]": "pass (tests: 1, pass: 1, fail: 0, skip: 1, known: 1)",
	} {
		r := read(report.GoTestJSON, text)
		r.HoldSkips(strings.Fields(allowed))
		if got := summary(r) + " (" + r.Totals.String() + ")"; got != want {
			t.Errorf("%q:\n got %s\nwant %s", allowed, got, want)
		}
	}
}

// However a tool says that something did not run, that holds until the leaf has the pattern.
func TestEveryKindOfSkipHolds(t *testing.T) {
	const (
		idle = `{"Action":"start","Package":"db"}` + "\n" + `{"Action":"pass","Package":"db"}` + "\n"
		why  = `{"Action":"output","Package":"p","Test":"B","Output":"    b_test.go:7: needs ninja\n"}` + "\n"
	)
	explained := events("start; "+passA+"run B") + why + events("skip B; pass")
	for _, c := range []struct {
		format                report.Format
		text, pasted, allowed string
	}{
		{report.GoTestJSON, events("start; "+passA+"pass") + idle, `"db.TestMain"`, "db.TestMain"},
		{report.GoTestJSON, events("start; run P; run P/a; pass P/a; skip P; pass"), `"P"`, "P"},
		{report.GoTestJSON, explained, `"B"`, "reason:needs *"},
		{report.TAP, "1..2\nok\nok 2 a  \"b\"\tc # SKIP no disk\n", `"a*\"b\"*c"`, `a*"b"*c`},
		{report.TAP, "1..2\nok\nok 2 b # SKIP no disk\n", `"b"`, "reason:no disk"},
		{report.TAP, "1..2\nok\nok 2 b {\n    1..0 # SKIP no disk\n}\n", `"b"`, "reason:no disk"},
		{report.TAP, "1..2\nok\nok 2 b # SKIP\n  ---\n  type: 'suite'\n  ...\n", `"b"`, "b"},
		{report.TAP, "1..1\nok\nTAP version 14\n1..0 # SKIP no disk\n", `"1..0"`, "1..0"},
		{report.JUnit, `<testsuite><testcase name="a"/><testcase name="" classname="C"><skipped message="no disk"/></testcase></testsuite>`, `"C"`, "reason:no*"},
	} {
		held, passed := read(c.format, c.text), read(c.format, c.text)
		held.HoldSkips([]string{"reason:disk"})
		if got, want := summary(held), heldSkips+`["reason:disk", `+c.pasted+"]"; got != want {
			t.Errorf("%s:\n got %s\nwant %s", c.text, got, want)
		}
		passed.HoldSkips([]string{c.allowed})
		if got := summary(passed); got != "pass" {
			t.Errorf("%s: with %s got %s", c.text, c.allowed, got)
		}
	}
}
