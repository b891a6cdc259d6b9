package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

func asJUnit(t *testing.T, cases []report.Test) string {
	t.Helper()
	var out strings.Builder
	if err := report.WriteJUnit(&out, cases); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestJUnitKeepsTheVerdict(t *testing.T) {
	results := []*report.Result{
		read(report.GoTestJSON, events("start; "+passA+"pass; in q; start")),
		read(report.GoTestJSON, events("start; run G; mark G hold; skip G; "+passA+"pass")),
		read(report.T27, totals(2, 2, 0)),
	}
	for _, f := range toolOutputs(t) {
		results = append(results, read(formatOf(f.Name), string(f.Data)))
	}
	for _, r := range results {
		text := asJUnit(t, r.Cases("report"))
		if again := read(report.JUnit, text); again.Verdict != r.Verdict || again.Faulty {
			t.Errorf("%s became %s:\n%s", summary(r), summary(again), text)
		}
		isGreen := !strings.Contains(text, "<failure") && !strings.Contains(text, "<error")
		if annotations := report.Annotations(r.Cases("report")); isGreen != (r.Verdict == verdict.Pass) || isGreen != (annotations == nil) {
			t.Errorf("%s has the annotations %q and the XML\n%s", summary(r), annotations, text)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = "a,b::c 100%0A \"/><testcase name=\"x\"/>]]>&\r\n::error::forged"
	in := report.Test{Package: hostile, Name: hostile, Output: hostile + "\x1b[31m\x00\xff"}
	want := in
	want.Output = hostile + "\uFFFD\uFFFD\n"
	if diff := cmp.Diff([]report.Test{want}, read(report.JUnit, asJUnit(t, []report.Test{in})).Tests); diff != "" {
		t.Error(diff)
	}

	in = report.Test{Name: "a,b::c\n", Verdict: verdict.Hold, File: "x,y.go", Line: 3, Output: "100%0A\r\n::error::forged\x1b[31m\x07\n"}
	const line = "::warning file=x%2Cy.go,line=3,title=hold%3A a%2Cb%3A%3Ac::100%250A%0D%0A::error::forged\uFFFD"
	if got := report.Annotations([]report.Test{in})[0].String(); got != line {
		t.Errorf("got %q, want %q", got, line)
	}

	var out strings.Builder
	_, _ = report.Inert(&out).Write([]byte("a::b\n \t::stop-commands::x\nsay ##[error]"))
	if want := "a::b\n \t:\\:stop-commands::x\nsay ##\\[error]"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestLocate(t *testing.T) {
	root := t.TempDir()
	files := "-- .git --\n-- m/go.mod --\nmodule x.org/m\n-- m/a_test.go --\n-- m/sub/a_test.go --\n-- m/my cases/a.expected --\n-- m/t/a.bats --\n-- m/b.tri --\n"
	if err := txtar.Write(txtar.Parse([]byte(files)), root); err != nil {
		t.Fatal(err)
	}
	outside := filepath.Join(t.TempDir(), "testing.go")
	if err := os.WriteFile(outside, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		in   report.Test
		file string
		line int
	}{
		{report.Test{Package: "x.org/m/sub", Output: "    a_test.go:7: wrong"}, "m/sub/a_test.go", 7},
		{report.Test{Package: "x.org/m", Output: "    my cases/a.expected:2: differs"}, "m/my cases/a.expected", 2},
		{report.Test{Output: "\t" + outside + ":9 +0x1\n\t" + filepath.Join(root, "m/a_test.go") + ":4 +0x2"}, "m/a_test.go", 4},
		{report.Test{Output: "(in test file t/a.bats, line 3)"}, "m/t/a.bats", 3},
		{report.Test{Name: "b.tri/plain", Verdict: verdict.Hold}, "m/b.tri", 1},
		{report.Test{File: "gone.go", Line: 2, Output: "gone.go:3: x"}, "", 0},
	} {
		cases := []report.Test{c.in}
		report.Locate(cases, filepath.Join(root, "m"))
		if got := cases[0]; got.File != c.file || got.Line != c.line {
			t.Errorf("%+v is at %s:%d, want %s:%d", c.in, got.File, got.Line, c.file, c.line)
		}
	}
}
