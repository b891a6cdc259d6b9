package report_test

import (
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

func toolOutputs(tb testing.TB) []txtar.File {
	tb.Helper()
	archive, err := txtar.ParseFile("testdata/tools.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	return archive.Files
}

func formatOf(name string) report.Format { return report.Format(path.Ext(name)[1:]) }

func TestOutputOfRealTools(t *testing.T) {
	const nothing = "fail: no test ran (tests: 0, pass: 0, fail: 0)"
	const emptyFile = "fail: no test ran: all were skipped (tests: 0, pass: 0, fail: 0, skip: 1)"
	// A name without a format stands for both.
	wants := map[string]string{
		"pytest-pass":        "pass (tests: 1, pass: 1, fail: 0, skip: 1, known: 1)",
		"pytest-hold":        "hold: tests held: test_cam (no camera) (tests: 2, pass: 1, fail: 0, hold: 1, skip: 1, known: 1)",
		"pytest-fail":        "fail: tests failed: test_x (tests: 1, pass: 0, fail: 1)",
		"pytest-empty":       nothing,
		"pytest-interrupted": "fail: line 1: a testcase has no name, as after an interrupt (tests: 1, pass: 1, fail: 0)",
		"pytest-broken":      "fail: tests failed: test_a (tests: 1, pass: 0, fail: 1)",
		"pytest9-subtests":   "pass (tests: 1, pass: 1, fail: 0)",
		"node-pass":          "pass (tests: 4, pass: 4, fail: 0, skip: 1, known: 1)",
		"node-fail.tap":      "fail: tests failed: cart/sums (tests: 2, pass: 1, fail: 1)",
		"node-fail.junit":    "fail: tests failed: sums (tests: 2, pass: 1, fail: 1)",
		"node-empty":         emptyFile,
		"node-suite.tap":     nothing,
		"node-suite.junit":   emptyFile,
		"node-parent.tap":    "fail: tests failed: p (tests: 2, pass: 1, fail: 1)",
		"node-parent.junit":  "fail: the report counts 1 failures but names 0 (tests: 1, pass: 1, fail: 0)",
		"bats-pass":          "pass (tests: 2, pass: 2, fail: 0, skip: 1)",
		"bats-fail":          "fail: tests failed: b (tests: 2, pass: 1, fail: 1)",
		"bats-empty":         nothing,
		"bats-todo.tap":      "fail: tests failed: prints (tests: 2, pass: 1, fail: 1)",
		"bats-todo.junit":    "fail: tests failed: prints # todo (tests: 2, pass: 1, fail: 1)",
		"gotestsum-pass":     "pass (tests: 2, pass: 2, fail: 0, skip: 1)",
		"gotestsum-fail":     "fail: tests failed: TestA (tests: 2, pass: 1, fail: 1)",
		"gotestsum-empty":    nothing,
		"gotestsum-broken":   "fail: tests failed: TestMain (tests: 1, pass: 0, fail: 1)",
		"jest-todo":          "pass (tests: 1, pass: 1, fail: 0, skip: 2)",
		"doctest-pass":       "pass (tests: 2, pass: 2, fail: 0)",
		"doctest-fail":       "fail: tests failed: divides (tests: 2, pass: 1, fail: 1)",
		"catch2-pass":        "pass (tests: 2, pass: 2, fail: 0)",
		"catch2-fail":        "fail: tests failed: divides (tests: 2, pass: 1, fail: 1)",
		"test2-pass":         "pass (tests: 3, pass: 3, fail: 0, skip: 1, known: 1)",
		"test2-fail":         "fail: tests failed: group/deep/core (tests: 3, pass: 2, fail: 1, skip: 1, known: 1)",
		"cargo-pass":         "pass (tests: 1, pass: 1, fail: 0, skip: 1)",
	}
	for _, f := range toolOutputs(t) {
		want, ok := wants[f.Name]
		if !ok {
			want = wants[strings.TrimSuffix(f.Name, path.Ext(f.Name))]
		}
		text := string(f.Data)
		for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text)} {
			r := read(formatOf(f.Name), saved)
			if got := summary(r) + " (" + r.Totals.String() + ")"; got != want {
				t.Errorf("%s:\n got %s\nwant %s", f.Name, got, want)
				break
			}
		}
	}
}

// A report that is cut anywhere fails, unless only comments or a further whole report were lost.
func TestCutOutputOfRealTools(t *testing.T) {
	for _, f := range toolOutputs(t) {
		text, format := strings.TrimSpace(string(f.Data)), formatOf(f.Name)
		whole := read(format, text)
		for cut := range len(text) {
			// XML may be all one line, so each tag counts as one.
			if cut > 0 && text[cut-1] != '\n' && text[cut-1] != '>' {
				continue
			}
			got := read(format, text[:cut])
			lost := strings.TrimSpace(text[cut:])
			harmless := strings.HasPrefix(lost, "<?xml") || format == report.TAP && strings.Count("\n"+lost, "\n#") == strings.Count(lost, "\n")+1
			if got.Verdict != verdict.Fail && (!harmless || got.Totals != whole.Totals) {
				t.Errorf("%s is a %s without %q", f.Name, got.Verdict, lost)
			}
		}
	}
}

func TestTAPVerdicts(t *testing.T) {
	for text, want := range map[string]string{
		"1..2|ok|ok":                                        "pass",
		"ok 2 b|ok 1 a|1..2":                                "pass",
		"> npm test||1..1|ok 1 - a \\# SKIP b":              "pass",
		"TAP version 14|1..1|ok|TAP version 14|1..1|not ok": "fail: tests failed: test 1",
		"1..2|ok|ok 2 b # SKIP HOLD: no tape":               "hold: tests held: b (no tape)",
		"1..2|ok|not ok 2 b # TODO soon":                    "pass",
		"1..1|ok 1 a # TODO":                                "fail: no test ran: all were skipped",
		"1..0 # SKIP no database":                           "fail: no test ran",
		"1..2|ok|not ok 2 b # SKIP":                         "fail: tests failed: b",
		"1..1|    not ok 1 c|    1..1|ok 1 p":               "fail: tests failed: p/c",
		"1..1|    1..0|ok 1 p":                              "fail: no test ran",
		"ok":                                                "fail: the report has no plan, such as 1..4",
		"1..2|ok":                                           "fail: the plan has 2 tests but the report has 1",
		"1..1|ok|ok":                                        "fail: the plan has 1 tests but the report has 2",
		"1..2|ok 1|ok 1":                                    "fail: line 3: the number 1 is out of range, or given twice",
		"1..2|ok 1|ok 3":                                    "fail: a test has a number beyond the plan's 2",
		"1..1|ok|1..1":                                      "fail: line 3: a second plan",
		"ok|1..2|ok":                                        "fail: line 3: a test follows the closing plan",
		"1..1|ok|Bail out! no disk":                         "fail: Bail out! no disk",
		"1..1|ok|web-1: not ok 2":                           `fail: line 3: found "web-1: not ok 2", which is a failure but not a line of TAP`,
		"1..1|ok|  not ok 2":                                `fail: line 3: found "  not ok 2", which is a failure but not a line of TAP`,
		"1..1|ok|  ---|not ok 2":                            "fail: line 4: the YAML block above does not end",
		"1..1|ok|    ok 1":                                  "fail: the report is cut short",
		"1..1|    1..2|    ok|ok 1 p":                       "fail: line 4: in p, the plan has 2 tests but the report has 1",
		"1..1|        not ok|    1..0|ok 1 p":               "fail: line 4: a subtest above started and never ended",
		"1..2|ok|not ok 2 b # TODO|# (in test file a.bats, line 2)": "fail: tests failed: b",
		"1..2|\x1b[32mok\x1b[0m|\x1b[31mnot ok 2 b\x1b[0m":          "fail: tests failed: b",
		"1..1|ok 1 p {|    not ok 1 c|    1..1|}":                   "fail: tests failed: p/c",
		"1..1|not ok 1 p {|    ok 1 c|    1..1|}":                   "fail: tests failed: p",
		"1..1|ok 1 p {|    ok 1 c|    1..2|}":                       "fail: line 5: in p, the plan has 2 tests but the report has 1",
		"1..1|ok 1 p {|    ok 1 c|    1..1":                         "fail: the report is cut short",
		"1..2|ok 1 parses {|ok 2 parses }":                          "pass",
		"1..1|ok|# fail 1":                                          "fail: the report counts 1 failures but names 0",
	} {
		if got := summary(read(report.TAP, strings.ReplaceAll(text, "|", "\n")+"\n")); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestJUnitVerdicts(t *testing.T) {
	const a = `<testcase name="a"/>`
	for text, want := range map[string]string{
		`<testsuite>` + a + `</testsuite>`:                                                                                         "pass",
		`<testsuite tests="0">` + a + `</testsuite>`:                                                                               "pass",
		`<testsuite><testcase name="b" status="notrun"/></testsuite>`:                                                              "fail: no test ran: all were skipped",
		`<testsuite><testcase name="b" status="fail"/></testsuite>`:                                                                "fail: tests failed: b",
		`<testsuite><testcase name="b"><skipped/><error/></testcase></testsuite>`:                                                  "fail: tests failed: b",
		`<testsuite><testcase name="b"><error type="hold"/></testcase></testsuite>`:                                                "hold: tests held: b",
		`<testsuite name="s">` + a + `<error message="no setup"/></testsuite>`:                                                     "fail: s failed outside its tests: no setup",
		`<testsuites errors="1"><testsuite>` + a + `</testsuite></testsuites>`:                                                     "fail: line 1: the suite counts 1 failures but names 0",
		`<testsuite tests="2">` + a + `</testsuite>`:                                                                               "fail: line 1: the suite counts 2 tests but names 1",
		`<testsuite tests="1" skipped="1">` + a + `</testsuite>`:                                                                   "fail: line 1: the suite counts 1 skips but names 0",
		`<testsuite failures="-1">` + a + `</testsuite>`:                                                                           "fail: line 1: the total `failures` is \"-1\", want a count",
		`<testsuite><testcase name="b">` + a + `</testcase></testsuite>`:                                                           "fail: line 1: a testcase is inside another",
		`<testsuite>` + a + `</testsuite>FAILED`:                                                                                   `fail: line 1: found "FAILED" outside the XML: have the tool write its report to a file`,
		`<testsuite>` + a + `<testcase name="" classname="C"><skipped/></testcase></testsuite>`:                                    "pass",
		`<testsuite>` + a + `<testcase name="" classname="C"><error/></testcase></testsuite>`:                                      "fail: tests failed: C",
		`<testsuite>` + a + `<testcase name="" classname="C"/></testsuite>`:                                                        "fail: line 1: a testcase has no name, as after an interrupt",
		`<testsuite hostname="tbd" tests="3" failures="1">` + a + `</testsuite>`:                                                   "fail: line 1: the suite counts 1 failures but names 0",
		`<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="caf` + "\xe9" + `"><error/></testcase></testsuite>`: "fail: tests failed: café",
		`<coverage/>`: "fail: line 1: found <coverage>, want <testsuites> or <testsuite>",
		``:            "fail: the report has no testsuite",
		`<testsuite>` + a + `<system-out>` + strings.Repeat("x", 17<<20):              "fail: the report has a text longer than the limit of 16 MiB",
		`<!DOCTYPE t [<!ENTITY e "x">]><testsuite><testcase name="&e;"/></testsuite>`: "fail: the report is cut short, or is not XML: XML syntax error on line 1: invalid character entity &e;",
	} {
		if got := summary(read(report.JUnit, text)); got != want {
			t.Errorf("%.100s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func fuzzFormat(f *testing.F, format report.Format) {
	f.Helper()
	for _, file := range toolOutputs(f) {
		if formatOf(file.Name) == format {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkSound(t, read(format, text)) })
}

func FuzzTAP(f *testing.F)   { fuzzFormat(f, report.TAP) }
func FuzzJUnit(f *testing.F) { fuzzFormat(f, report.JUnit) }
