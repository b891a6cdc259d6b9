package testname_test

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gotest/testname"
)

var awkward = []string{"plain", "a b\tc\u00a0d", "é\u200b", "\x16\x7f", "bad\xff", `it's "$x" [a|b] (c) \d+ *`, "-x"}

func TestSpellAgreesWithGoTest(t *testing.T) {
	for _, name := range awkward {
		t.Run(name, func(sub *testing.T) {
			if want := t.Name() + "/" + testname.Spell(name); sub.Name() != want {
				t.Errorf("go test has %q, we have %q", sub.Name(), want)
			}
		})
	}
}

func TestGoTest(t *testing.T) {
	for _, test := range []struct {
		run, skip, name string
		want            testname.Match
	}{
		{"", "", "a.tri/x", testname.All},
		{"Gate", "", "a.tri/x", testname.All},
		{"Gate/a/x", "", "a.tri/box", testname.All},
		{"Gate/a/^x", "", "a.tri/box", testname.None},
		{"Gate/a/x", "", "a.tri", testname.Inside},
		{"Gate/a/x|Gate/b", "", "ab.tri", testname.All},
		{"Gate/(b|c/d)", "", "b.tri", testname.All},
		{`Gate/[/|b]\|?`, "", "b.tri", testname.All},
		{"Gate/a b", "", "a b.tri", testname.All},
		{"", "Gate/a", "a.tri/x", testname.None},
		{"", "Gate/a/x", "a.tri", testname.Most},
		{"Gate/a/y", "Gate/a/x", "a.tri", testname.Inside},
		{"", "Other", "a.tri", testname.All},
	} {
		f, err := testname.GoTest("TestGate", test.run, test.skip)
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Match(test.name); got != test.want || f.Enters(test.name) != (got != testname.None) {
			t.Errorf("%+v: got %d", test, got)
		}
	}
	if _, err := testname.GoTest("T", "a/(", ""); err == nil {
		t.Error("a bad pattern is accepted")
	}
}

func TestAnywhere(t *testing.T) {
	for _, test := range []struct {
		expr, name string
		want       testname.Match
		enters     bool
	}{
		{"late", "a/x.tri/late-ack", testname.All, true},
		{"^late-ack$", "a/x.tri/late-ack", testname.All, true},
		{`x\.tri.*ack`, "a/x.tri/late-ack", testname.All, true},
		{"the rows", "x.tri/orders the rows", testname.All, true},
		{"outer/inner", "x.tri/outer", testname.Inside, true},
		{"outer/inner", "x.tri/other", testname.Inside, false},
		{"outer/inner", "outer_test.tri/outer", testname.Inside, true},
		{"a/x.tri/first", "a/x.tri/last", testname.Inside, false},
	} {
		f, err := testname.Anywhere(test.expr)
		if err != nil {
			t.Fatal(err)
		}
		if got, enters := f.Match(test.name), f.Enters(test.name); got != test.want || enters != test.enters {
			t.Errorf("%+v: got %d, %v", test, got, enters)
		}
	}
}

func TestExactlySelectsOneName(t *testing.T) {
	for _, name := range awkward {
		f, err := testname.GoTest("T", testname.Exactly("T/d/"+name), "")
		if err != nil || f.Match("d/"+name) != testname.All || f.Match("d/"+name+"2") != testname.None || f.Match("dd/"+name) != testname.None {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestCommandSurvivesAShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	words := append([]string{""}, awkward...)
	out, err := exec.CommandContext(t.Context(), "sh", "-c", testname.Command(append([]string{"printf", `%s\n`}, words...)...)).Output()
	if want := strings.Join(words, "\n") + "\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
