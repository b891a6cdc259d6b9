package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trigate/trigate/transcript"
)

func stdout(text string) *transcript.Case {
	return &transcript.Case{Runs: []transcript.Run{{Stdout: text}}}
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestDiffNamesTheStoredLine(t *testing.T) {
	const stored = "-- case a --\r\nexit=0\r\n\r\n-- case b --\r\nexit=1\r\n\\ \"one\\ntwo\\n\"\r\nthree\r\n\r\n\r\n-- stdout --\r\nout\r\n"
	cases, err := transcript.Parse("x", []byte(stored))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		why  string
		got  transcript.Run
		line int
	}{
		{"equal", transcript.Run{Exit: 1, Stderr: "one\ntwo\nthree\n", Stdout: "out\n"}, 0},
		{"the status", transcript.Run{Exit: 2, Stderr: "one\ntwo\nthree\n", Stdout: "out\n"}, 5},
		{"inside an escape", transcript.Run{Exit: 1, Stderr: "one\n2\nthree\n", Stdout: "out\n"}, 6},
		{"after an escape", transcript.Run{Exit: 1, Stderr: "one\ntwo\n3\n", Stdout: "out\n"}, 7},
		{"a missing section", transcript.Run{Exit: 1, Stderr: "one\ntwo\nthree\n"}, 10},
		{"after empty lines", transcript.Run{Exit: 1, Stderr: "one\ntwo\nthree\n", Stdout: "in\n"}, 11},
		{"more at the end", transcript.Run{Exit: 1, Stderr: "one\ntwo\nthree\n", Stdout: "out\nmore\n"}, 12},
	} {
		line, diff := transcript.Diff(&cases[1], &transcript.Case{Name: "b", Runs: []transcript.Run{test.got}})
		if line != test.line || (diff == "") != (line == 0) {
			t.Errorf("%s: line %d, want %d\n%s", test.why, line, test.line, diff)
		}
	}
}

func TestDiffIsBounded(t *testing.T) {
	const cut = "... the diff is cut here: more lines differ\n"
	same, long := strings.Repeat("same\n", 100_000), strings.Repeat("é", 50_000)
	for _, test := range []struct {
		why, want, got string
		shows          []string
		most           int
	}{
		{"all lines differ", numbered("a%d\n", 200_000), numbered("b%d\n", 200_000), []string{"\n-a0\n", "\n+b0\n", "... more - lines\n", cut}, 200},
		{"far changes in repetitive text", same + "a\n" + same + "c\n", same + "b\n" + same + "d\n", []string{"@@ -100000,7 +100000,7 @@\n", "\n-a\n+b\n", cut}, 12},
		{"one line put into a long text", numbered("%d\n", 5000), "new\n" + numbered("%d\n", 5000), []string{"\n+new\n"}, 10},
		{"many small changes", numbered("%[1]d\na%[1]d\n", 400), numbered("%[1]d\nb%[1]d\n", 400), []string{"\n-a9\n+b9\n", cut}, 200},
		{"a change deep in a long line", long + "a" + long, long + "b" + long, []string{"\n-...é", "éaé", "ébé", "é...\n"}, 7},
	} {
		_, diff := transcript.Diff(stdout(test.want), stdout(test.got))
		if lines := strings.Count(diff, "\n"); lines > test.most || len(diff) > 4000 {
			t.Errorf("%s: %d lines and %d bytes", test.why, lines, len(diff))
		}
		for _, part := range test.shows {
			if !strings.Contains(diff, part) {
				t.Errorf("%s: no %q in\n%.2000s", test.why, part, diff)
			}
		}
	}
}

func BenchmarkDiff200000Lines(b *testing.B) {
	want, got := stdout(numbered("a%d\n", 200_000)), stdout(numbered("b%d\n", 200_000))
	for b.Loop() {
		transcript.Diff(want, got)
	}
}
