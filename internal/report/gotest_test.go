package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// events spells a stream briefly. Each step is "ACTION [TEST [REST]]" in package
// p, with "." for no test; "in PACKAGE" moves to another, and "text ..." is no event.
func events(steps string) string {
	var out strings.Builder
	pkg := "p"
	for step := range strings.SplitSeq(steps, "; ") {
		action, rest, _ := strings.Cut(step, " ")
		test, text, _ := strings.Cut(rest, " ")
		e := map[string]string{"Action": action, "Package": pkg, "Test": strings.TrimPrefix(test, ".")}
		switch action {
		case "in":
			pkg = rest
			continue
		case "text":
			out.WriteString(rest + "\n")
			continue
		case "output":
			e["Output"] = text + "\n"
		case "mark":
			e["Action"], e["Key"], e["Value"] = "attr", report.VerdictAttr, text
		case "why":
			e["Action"], e["Key"], e["Value"] = "attr", report.SkipAttr, text
		case "cases":
			e["Action"], e["Key"], e["Value"] = "attr", report.CasesAttr, text
		}
		_ = json.NewEncoder(&out).Encode(e)
	}
	return out.String()
}

func read(format report.Format, text string) *report.Result {
	return report.Read(format, strings.NewReader(text))
}

// summary is a result's verdict and cause, as in "fail: no test ran".
func summary(r *report.Result) string {
	return strings.TrimSuffix(r.Verdict.String()+": "+r.Cause, ": ")
}

const (
	passA  = "run A; pass A; "
	heldX  = "run G/a/x; mark G/a/x hold; output G/a/x     x.go:1: HOLD: no camera; fail G/a/x; "
	passY  = "run G/a/y; mark G/a/y pass; pass G/a/y; "
	knownK = "run G/k; why G/k known; skip G/k; "
	isHeld = "hold: tests held: G/a/x (no camera)"
)

func TestGoVerdicts(t *testing.T) {
	for _, c := range []struct{ why, steps, want string }{
		{"a pass", "start; " + passA + "pass", "pass"},
		{"other text and unknown events", "text go: downloading x; start; run A; pause A; artifacts A; pass A; pass", "pass"},
		{"a package without tests beside one with", "start; " + passA + "pass; in q; start; skip", "pass"},
		{"a benchmark has no end", "start; " + passA + "run BenchmarkA; output BenchmarkA-2 1 ns/op; pass", "pass"},
		{"a passing test may print anything", "start; run A; output A panic: x; output A testing: warning: no tests to run; pass A; pass", "pass"},
		{"a failure", "start; " + passA + "run B; run B/c; fail B/c; fail B; fail", "fail: tests failed: B/c"},
		{"many failures", "start; " + strings.Repeat("run A; fail A; ", 7) + "fail", "fail: tests failed: A, A, A, A, A and 2 more"},
		{"five failures", "start; " + strings.Repeat("run A; fail A; ", 5) + "fail", "fail: tests failed: A, A, A, A, A"},
		{"TestMain drops the status", "start; " + passA + "run B; fail B; pass", "fail: tests failed: B"},
		{"one run of -count fails", "start; run A; fail A; " + passA + "fail", "fail: tests failed: A"},
		{"TestMain fails", "start; " + passA + "fail", "fail: package p failed outside its tests"},
		{"no events", "text ok p 0.1s", "fail: the report has no events of go test -json"},
		{"no tests", "start; pass", "fail: no test ran"},
		{"only a benchmark", "start; run BenchmarkA; pass", "fail: no test ran"},
		{"only skips", "start; run A; run A/b; skip A/b; pass A; pass", "fail: no test ran: all were skipped"},
		{"-run matches no subtest", "start; " + passA + "output . testing: warning: no tests to run; pass", "fail: no test ran: all were skipped"},
		{"a suite of no cases", "start; run G; cases G 0; pass G; pass", "fail: no test ran: all were skipped"},
		{"a test never ends", "start; " + passA + "run B; pass", "fail: B started and never ended; tests failed: B"},
		{"a package never ends", "start; " + passA + "pass; in q; start", "fail: package q started and never ended"},
		{"a package starts twice", "start; start; " + passA + "pass", "fail: package p started and never ended"},
		{"a package never starts", "text x; pass", `fail: line 2: "pass" event for package p, which is not running`},
		{"another name ends", "start; " + passA + "pass B; pass", `fail: line 4: "pass" event for test B, which is not running`},
		{"a test ends twice", "start; run A; skip A; pass A; pass", `fail: line 4: "pass" event for test A, which is not running`},
		{"a mark for nobody", "start; " + passA + "mark B hold; pass", `fail: line 4: "attr" event for test B, which is not running`},
		{"JSON of another kind", "start; " + passA + "pass; text {}", "fail: line 5: not an event of go test -json: it has no Action"},
		{"a damaged line", "start; " + passA + "pass; text {", "fail: line 5: not an event of go test -json: unexpected end of JSON input"},
		{"a run without -json", "start; " + passA + "pass; text FAIL q", `fail: line 5: found "FAIL q", want the events of go test -json`},
		{"a build failure as text", "start; " + passA + "pass; text FAIL\tq [build failed]", "fail: build failed: q [build failed]"},
		{"a setup failure as text", "start; " + passA + "pass; text FAIL\tq [setup failed]", "fail: build failed: q [setup failed]"},
		{"only the package names the build", `start; text {"Action":"fail","Package":"p","FailedBuild":"q"}`, "fail: build failed: q"},

		{"a failure as text", "start; " + passA + "pass; text     --- FAIL: TestB (0.00s)", `fail: line 5: found "    --- FAIL: TestB (0.00s)", want the events of go test -json`},
		{"a panic as text", "start; " + passA + "pass; text web-1 | panic: x", `fail: line 5: found "web-1 | panic: x", want the events of go test -json`},
		{"a failed package behind a prefix", "start; " + passA + "pass; text web-1 | FAIL\tq", `fail: line 5: found "web-1 | FAIL\tq", want the events of go test -json`},
		{"a damaged event behind a prefix", "start; " + passA + `pass; text > {"Action":"fa`, "fail: line 5: not an event of go test -json: unexpected end of JSON input"},
		{"an event glued to output", `start; run A; text 50%{"Action":"pass","Package":"p","Test":"A"}; pass`, "pass"},
		{"an event glued to JSON", `start; run A; text {"a":1}{"Action":"pass","Package":"p","Test":"A"}; pass`, "pass"},
		{"an end that test2json missed", "start; run A; output A abc--- PASS: A (0.00s); pass",
			"fail: package p: output without a final newline hides the end of a test: use go test -json, or -test.v=test2json; tests failed: A"},

		{"a known bug beside a pass", "start; run G; " + passY + knownK + "cases G 2; pass G; pass", "pass"},
		{"a suite of known bugs beside a pass", "start; " + passA + "run G; " + knownK + "cases G 1; skip G; pass", "fail: G: no case ran: all are skips or known bugs"},
		{"a known bug that passes is no evidence", "start; run A; why A known; pass A; pass", "fail: no test ran: all were skipped"},
		{"a known bug that fails", "start; " + passA + "run B; why B known; fail B; fail", "fail: tests failed: B"},
		{"a skip of an unknown kind", "start; " + passA + "run B; why B slow; skip B; pass", `fail: line 5: gate.skip is "slow", want only or known`},

		{"a hold", "start; run G; " + heldX + passY + "cases G 2; mark G hold; fail G; fail", isHeld},
		{"a hold below plain parents", "start; run G; " + heldX + "fail G; output . exit status 1; fail", isHeld},
		{"a skipped hold", "start; run G; mark G hold; skip G; " + passA + "pass", "hold: tests held: G"},
		{"a passed hold", "start; run G; mark G hold; pass G; pass", "hold: tests held: G"},
		{"a pass marked fail", "start; run G; mark G fail; pass G; pass", "fail: tests failed: G"},
		{"a race fails a case marked pass", "start; run G; mark G pass; fail G; fail", "fail: tests failed: G"},
		{"a parent marked pass fails by itself", "start; run G; " + heldX + "mark G pass; fail G; fail", "fail: tests failed: G"},
		{"the worst mark counts", "start; run G; " + heldX + "mark G fail; mark G hold; fail G; fail", "fail: tests failed: G"},
		{"a failure beside a hold", "start; run G; " + heldX + "run G/z; fail G/z; mark G hold; fail G; fail", "fail: tests failed: G/z"},
		{"a skipped hold explains no failure", "start; run G; run G/x; mark G/x hold; skip G/x; fail G; fail", "fail: tests failed: G"},
		{"nor does another package's hold", "start; run G; " + heldX + "fail G; fail; in q; start; fail", "fail: package q failed outside its tests"},
		{"a panic after a hold", "start; run G; " + heldX + "output G panic: boom; output G exit status 2; fail G; fail", "fail: package p: panic: boom"},
		{"a race beside a hold", "start; run G; output G WARNING: DATA RACE; " + heldX + "fail G; fail", "fail: package p: WARNING: DATA RACE"},
		{"TestMain fails after a hold", "start; run G; " + heldX + "fail G; output . exit status 3; fail", "fail: package p: exit status 3"},
		{"a time-out", "start; output . panic: test timed out", "fail: package p: panic: test timed out"},
		{"an unknown mark", "start; run A; mark A fine; pass A; pass", `fail: line 3: unknown verdict "fine": want pass, fail or hold; tests failed: A`},

		{"two suites in one test", "start; run G; " + passY + "cases G 1; run G/a/y/z; mark G/a/y/z pass; pass G/a/y/z; cases G 1; pass G; pass", "pass"},
		{"a subtest that is no case", "start; run G; " + passY + "run G/own; pass G/own; cases G 1; pass G; pass", "pass"},
		{"fewer names than cases", "start; run G; " + passY + "cases G 2; pass G; pass", "fail: G counts 2 cases but names 1"},
		{"more names than cases", "start; run G; " + passY + passY + "cases G 1; pass G; pass", "fail: G counts 1 cases but names 2"},
		{"a count that is none", "start; run A; cases A -1; pass A; pass", `fail: line 3: gate.cases is "-1", want a count`},
	} {
		if got := summary(read(report.GoTestJSON, events(c.steps))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.why, got, c.want)
		}
	}
}

func TestGoResult(t *testing.T) {
	got := read(report.GoTestJSON, events("start; run G; "+heldX+passY+"run G/s; output G/s why; skip G/s; fail G; "+
		"run B; output B === RUN B; output B --- want; output B --- FAIL: B; fail B; output . FAIL; output . FAIL p; fail; text note"))
	want := []report.Test{
		{Package: "p", Name: "G", Verdict: verdict.Hold, HasSubtests: true, Inherited: true},
		{Package: "p", Name: "G/a/x", Verdict: verdict.Hold, Output: "    x.go:1: HOLD: no camera\n"},
		{Package: "p", Name: "G/a/y", Verdict: verdict.Pass},
		{Package: "p", Name: "G/s", Verdict: verdict.Pass, Skipped: true, Reason: "why\n"},
		{Package: "p", Name: "B", Output: "--- want\n"},
	}
	if diff := cmp.Diff(want, got.Tests); diff != "" {
		t.Error(diff)
	}
	if got, want := got.Totals.String(), "tests: 3, pass: 1, fail: 1, hold: 1, skip: 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := got.Details(), "--- HOLD: p G/a/x\n    x.go:1: HOLD: no camera\n--- FAIL: p B\n--- want\nFAIL p\nnote\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEventsBehindAPrefix(t *testing.T) {
	good, bad := events("start; "+passA+"pass"), events("in q; start; run B; fail B; fail")
	for _, prefix := range []string{" ", "2026-01-02T03:04:05.678Z ", "web-1 | "} {
		text := good
		for line := range strings.Lines(bad) {
			text += prefix + line
		}
		if got := summary(read(report.GoTestJSON, text)); got != "fail: tests failed: B" {
			t.Errorf("behind %q: %s", prefix, got)
		}
	}
}

func TestVacuousPassesAreCounted(t *testing.T) {
	const attr = `text {"Action":"attr","Package":"p","Test":"A","Key":"gate.vacuous","Value":"1"}; `
	r := read(report.GoTestJSON, events("start; run A; "+attr+"pass A; pass"))
	if got := summary(r) + "; " + r.Totals.String(); got != "pass; tests: 1, pass: 1, fail: 0, vacuous: 1" {
		t.Error(got)
	}
}

func TestWithExit(t *testing.T) {
	const pass, hold, fail = verdict.Pass, verdict.Hold, verdict.Fail
	for steps, want := range map[string][4]verdict.Verdict{ // by exit status
		"start; " + passA + "pass":                {pass, fail, hold, fail},
		"start; run G; " + heldX + "fail G; fail": {hold, hold, hold, fail},
		"start; run G; mark G hold; skip G; pass": {hold, fail, hold, fail},
		"start; run A; fail A; fail":              {fail, fail, fail, fail},
	} {
		for status, want := range want {
			if got, cause := read(report.GoTestJSON, events(steps)).WithExit(status); got != want || (cause == "") != (got == pass) {
				t.Errorf("%s, exit %d: got %s (%s), want %s", steps, status, got, cause, want)
			}
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	out := read(report.GoTestJSON, events("start; run A; "+strings.Repeat("output A 0123456789; ", 20000)+"output A last; fail A; fail")).Tests[0].Output
	if len(out) > 33<<10 || len(out) < 15<<10 || !strings.HasPrefix(out, "...\n0123456789\n") || !strings.HasSuffix(out, "\nlast\n") {
		t.Errorf("kept %d bytes: %.20q", len(out), out)
	}
}

func TestLineLimit(t *testing.T) {
	whole := events("start; " + passA + "pass")
	for extra, want := range []string{"pass", "fail: the report cannot be read: a line is longer than the limit of 16 MiB"} {
		in := strings.NewReader(strings.Repeat("x", 16<<20+extra) + "\n" + whole)
		if got := summary(report.Read(report.GoTestJSON, in)); got != want || in.Len() > 0 {
			t.Errorf("got %q with %d bytes unread, want %q", got, in.Len(), want)
		}
	}
}

func TestReadErrorFails(t *testing.T) {
	in := io.MultiReader(strings.NewReader(events("start; "+passA+"pass")), iotest.ErrReader(errors.New("disk")))
	if got := summary(report.Read(report.GoTestJSON, in)); got != "fail: the report cannot be read: disk" {
		t.Error(got)
	}
}

// checkWhole wants the same result from a passing report however it was saved,
// and a fail wherever it is cut, except where whole says that what is left is
// a whole report.
func checkWhole(t *testing.T, format report.Format, text string, whole func(left string) bool) {
	t.Helper()
	text = strings.TrimSuffix(text, "\n")
	want := read(format, text+"\n")
	for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text+"\n", "\n", "\r\n")} {
		if got := read(format, saved); got.Verdict != verdict.Pass || !cmp.Equal(got.Tests, want.Tests) || got.Totals != want.Totals {
			t.Errorf("%.30q: got %+v, want a pass like %+v", saved, got, want)
		}
	}
	for cut := range len(text) {
		if got := read(format, text[:cut]); got.Verdict != verdict.Fail && !whole(text[:cut]) {
			t.Fatalf("a %s when cut at byte %d: %q", got.Verdict, cut, text[:cut])
		}
	}
}

func TestRealGoTest(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/module.txtar")
	dir := t.TempDir()
	if err != nil || txtar.Write(archive, dir) != nil {
		t.Fatal("cannot unpack the module: ", err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-json", "-vet=off", "./...")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=-buildvcs=false", "GOWORK=off")
	out, _ := cmd.Output()
	of := func(pkg string) string {
		var lines []byte
		for line := range bytes.Lines(out) {
			if bytes.Contains(line, []byte(`":"m/`+pkg)) {
				lines = append(lines, line...)
			}
		}
		return string(lines)
	}
	for pkg, want := range map[string]string{
		"good":    "pass",
		"held":    "hold: tests held: TestGate/a/b.tri/c (no camera)",
		"panics":  "fail: package m/panics: panic: boom",
		"broken":  "fail: build failed: m/broken",
		"nothing": "fail: no test ran",
	} {
		got := read(report.GoTestJSON, of(pkg))
		if !strings.HasPrefix(summary(got), want) || got.Blocked != (pkg == "broken") {
			t.Errorf("%s: got %s, blocked %v; want %s\n%s", pkg, summary(got), got.Blocked, want, of(pkg))
		}
	}
	if all := read(report.GoTestJSON, string(out)); !all.Blocked || !strings.Contains(all.Details(), "undefined: missing") {
		t.Errorf("all together: %s\n%s", summary(all), all.Details())
	}
	checkWhole(t, report.GoTestJSON, of("good"), func(string) bool { return false })
}

func FuzzGoTestJSON(f *testing.F) {
	f.Add(events("start; " + passA + "pass"))
	f.Add(events("start; run G; " + heldX + passY + "cases G 2; mark G hold; fail G; fail"))
	f.Fuzz(func(t *testing.T, text string) { checkSound(t, read(report.GoTestJSON, text)) })
}

// checkSound checks what every pass must have, and every other verdict.
func checkSound(t *testing.T, r *report.Result) {
	t.Helper()
	bad := len(r.Culprits(verdict.Fail))+len(r.Culprits(verdict.Hold)) > 0
	if passed := r.Verdict == verdict.Pass; passed != (r.Cause == "") || passed && (bad || r.Blocked || r.Totals.Pass <= 0) {
		t.Errorf("unsound: %+v", r)
	}
}
