package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trigate/trigate/transcript"
)

// stderrDiff returns the diff of two runs that differ only in their stderr,
// without the two lines that name its sides.
func stderrDiff(want, got string) string {
	_, diff := transcript.Diff(
		&transcript.Case{Runs: []transcript.Run{{Stderr: want}}},
		&transcript.Case{Runs: []transcript.Run{{Stderr: got}}},
	)
	return strings.TrimPrefix(diff, "--- expected\n+++ actual\n")
}

// distinctLines returns n lines that start with word, no two alike.
func distinctLines(word string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "%s %d\n", word, i)
	}
	return lines.String()
}

func TestEveryConflictMarkerIsEscaped(t *testing.T) {
	for _, line := range []string{"<<<<<<< ours", "||||||| base", "=======", ">>>>>>> theirs"} {
		got := string(transcript.Format(transcript.Case{Runs: []transcript.Run{{Stderr: line + "\n"}}}))
		if want := "exit=0\n\\ \"" + line + "\\n\"\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFilesStoredOutOfOrderAreSorted(t *testing.T) {
	cases, err := transcript.Parse("x", []byte("exit=0\n-- file b --\n2\n-- file a --\n1\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%q", cases[0].Runs[0].Files); got != `[{"a" "1\n"} {"b" "2\n"}]` {
		t.Errorf("got %s", got)
	}
}

func TestLongLineIsShownAroundItsDifference(t *testing.T) {
	x, euro := func(n int) string { return strings.Repeat("x", n) }, func(n int) string { return strings.Repeat("€", n) }
	for why, c := range map[string]struct{ lead, rest, wantLead, wantRest string }{
		"400 bytes are whole":        {x(399), "", x(399), ""},
		"one more is cut":            {x(400), "", "..." + x(200), ""},
		"nothing to skip":            {x(200), x(300), x(200), x(199) + "..."},
		"what is left fits":          {x(300), x(199), "..." + x(200), x(199)},
		"cut on both sides":          {x(1000), x(1000), "..." + x(200), x(199) + "..."},
		"between characters, always": {euro(300), euro(300), "..." + euro(67), euro(66) + "..."},
	} {
		before := distinctLines("line", 50)
		diff := stderrDiff(before+c.lead+"A"+c.rest+"\n", before+c.lead+"B"+c.rest+"\n")
		want := " line 49\n-" + c.wantLead + "A" + c.wantRest + "\n+" + c.wantLead + "B" + c.wantRest + "\n"
		if !strings.HasSuffix(diff, want) {
			t.Errorf("%s: got %q, want it to end %q", why, diff, want)
		}
	}
}

func TestDiffSaysItIsCutOnlyIfItIs(t *testing.T) {
	for removed, cut := range map[int]bool{80: false, 81: true} {
		if diff := stderrDiff(distinctLines("old", removed), ""); strings.Contains(diff, "... more - lines") != cut {
			t.Errorf("%d lines removed: got\n%s", removed, diff)
		}
	}
	// With the three heads, the status and the two kept lines, these make 200 and 201.
	for last, cut := range map[int]bool{34: false, 35: true} {
		diff := stderrDiff(distinctLines("a", 80)+"kept\n"+distinctLines("b", 80)+"also kept\n"+distinctLines("c", last), "kept\nalso kept\n")
		if strings.Contains(diff, "the diff is cut here") != cut || strings.Count(diff, "\n") != 198 {
			t.Errorf("%d more lines removed: got\n%s", last, diff)
		}
	}
}

// A diff compares a window of each side. Where that ends, lines seem to come or go.
func TestWindowEdgeIsNoDifference(t *testing.T) {
	same := distinctLines("same", 2000)
	if diff := stderrDiff("gone\n"+same, same); strings.Contains(diff, "\n+") {
		t.Errorf("a line that both sides have is shown as added:\n%s", diff)
	}
	diff := stderrDiff("one\n"+same[:500]+"two"+same[500:]+"far\n", "1\n"+same[:500]+"2"+same[500:])
	if strings.Count(diff, "@@ -") != 2 {
		t.Errorf("a hunk well inside the window is lost:\n%s", diff)
	}
}
