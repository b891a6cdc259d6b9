package report_test

import (
	"testing"

	"github.com/trigate/trigate/internal/report"
)

func TestTotalsLeaveOutWhatIsZero(t *testing.T) {
	if got, want := (report.Totals{Pass: 2, Fail: 1}).String(), "tests: 3, pass: 2, fail: 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachDetailEndsItsLine(t *testing.T) {
	r := report.Result{Tests: []report.Test{{Name: "A", Output: "no newline"}, {Name: "B"}, {Name: "C", Output: "whole\n"}}}
	if got, want := r.Details(), "--- FAIL: A\nno newline\n--- FAIL: B\n--- FAIL: C\nwhole\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHoldThatDoesNotFailKeepsItsCause(t *testing.T) {
	for _, end := range []string{"skip", "pass"} {
		got := summary(read(report.GoTestJSON, events("start; run G; mark G hold; output G HOLD: no camera; "+end+" G; pass")))
		if want := "hold: tests held: G (no camera)"; got != want {
			t.Errorf("after %s: got %q, want %q", end, got, want)
		}
	}
}

func TestT27NeedsNoLastNewline(t *testing.T) {
	for _, last := range []string{"  FAIL  clips", "  BLOCKED  no compiler", "--- test report: b.t27 ---"} {
		text := totals(1, 0, 1) + last
		if last[0] == '-' {
			text = totals(1, 1, 0) + last
		}
		if got, want := summary(read(report.T27, text)), summary(read(report.T27, text+"\n")); got != want {
			t.Errorf("%q: got %q, want %q", last, got, want)
		}
	}
}
