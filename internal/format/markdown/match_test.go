package markdown

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/transcript"
)

func command(t *testing.T, expected string) *Command {
	t.Helper()
	_, cases := parse(t, block("$ a\n"+expected), 0)
	return cases[0].Commands()[0]
}

func TestWildcardsKeepToTheirPlace(t *testing.T) {
	for _, test := range []struct {
		expected string
		run      transcript.Run
		want     bool
	}{
		{"...\n", transcript.Run{}, true},
		{"...\n", transcript.Run{Stdout: "a\nb"}, true},
		{"...\n", transcript.Run{Stderr: "a\n"}, false},
		{"...\n", transcript.Run{Exit: 1}, false},
		{"! ...\n", transcript.Run{Stdout: "a\n"}, false},
		{"[..]\n", transcript.Run{Exit: 1}, false},
		{"[..]\n", transcript.Run{}, false},
		{"[..]\n", transcript.Run{Stdout: "a\nb\n"}, false},
		{"[..]\n", transcript.Run{Stdout: "a"}, false},
		{"[..] a\n", transcript.Run{Stderr: "a\n"}, false},
		{"a[..]a\n", transcript.Run{Stdout: "a\n"}, false},
		{"a...\n", transcript.Run{Stdout: "ab\n"}, false},
		{"\\ \"[..]\\n\"\n", transcript.Run{Stdout: "a\n"}, false},
		{"\\ \"...\\n\"\n", transcript.Run{Stdout: "a\n"}, false},
		{"[exit ?]\n", transcript.Run{}, false},
		{"! err\nout\n", transcript.Run{Stdout: "out\n", Stderr: "err\n"}, true},
	} {
		assert.Check(t, command(t, test.expected).Matches(test.run) == test.want, "%q and %+v", test.expected, test.run)
	}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func repeat(random *rand.Rand, most int, choices ...string) string {
	var b strings.Builder
	for range random.IntN(most + 1) {
		b.WriteString(pick(random, choices...))
	}
	return b.String()
}

// TestMatchingIsComplete compares the matcher with regular expressions, which find any match that exists.
func TestMatchingIsComplete(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	toRegexp := strings.NewReplacer("...\n", `(.*\n)*`, "[..]", ".*")
	matched := 0
	for range 1500 {
		expected := repeat(random, 7, "...\n", "...\n", "a\n", "a\n", "b\n", "[..]\n", "a[..]\n", "[..]b[..]a\n", "[..]a[..]a[..]\n")
		oracle, c := regexp.MustCompile(`\A`+toRegexp.Replace(expected)+`\z`), command(t, expected)
		for range 20 {
			output := repeat(random, 9, "a\n", "a\n", "b\n", "aba\n", "ab\n")
			want := oracle.MatchString(output)
			if c.Matches(transcript.Run{Stdout: output}) != want {
				t.Fatalf("%q against %q: want %v", expected, output, want)
			}
			if want {
				matched++
			}
		}
	}
	assert.Assert(t, matched > 1000, "only %d outputs matched", matched)
}

// A matcher that goes back, or compares each run afresh at each line, would not finish these.
func TestMatchingIsBounded(t *testing.T) {
	many := strings.Repeat("a\n", 400_000)
	for _, test := range []struct{ expected, output string }{
		{strings.Repeat("[..]a", 200) + "b[..]\n", strings.Repeat("a", 400_000) + "\n"},
		{strings.Repeat("...\na\n", 200) + "b\n...\n", many},
		{"...\n" + strings.Repeat("a[..]\n", 100_000) + "b\n...\n", many},
		{"...\n" + strings.Repeat("a[..]\n", 100_000) + "...\n", strings.Repeat(many[:199_998]+"b\n", 4)},
	} {
		assert.Check(t, !command(t, test.expected).Matches(transcript.Run{Stdout: test.output}))
	}
}

func TestUpdateKeepsWildcards(t *testing.T) {
	for _, test := range []struct{ name, old, stdout, want string }{
		{"beside a change", "v[..]\nold\n", "v1\nnew\n", "v[..]\nnew\n"},
		{"after a new line", "v[..]\n", "new\nv1\n", "new\nv[..]\n"},
		{"that moved past a removed line", "gone\nv[..]\n", "v1\n", "v[..]\n"},
		{"but not one that no longer fits", "v[..]\n", "other\n", "other\n"},
		{"with a changed first line", "head 1\n...\n", "head 2\na\nb\n", "head 2\n...\n"},
		{"with a changed last line", "...\ntail 1\n", "a\nb\nquite different\n", "...\nquite different\n"},
		{"with a change between two", "...\nsum: 5\n...\n", "a\nb\nsum: 6\nc\n", "...\nsum: 6\n...\n"},
		{"that match no line now", "a\n...\nb\n", "a\nc\n", "a\n...\nc\n"},
		{"in a changed line", "took [..] ms for 3 files\n", "took 17 ms for 4 files\n", "took [..] ms for 4 files\n"},
		{"at both ends of a changed line", "[..] read 3 files in [..]\n", "12:01 read 4 files in 2s\n", "[..] read 4 files in [..]\n"},
		{"whose neighbour changed", "took [..] ms\n", "took 17 s\n", "took [..] s\n"},
		{"around a changed word", "[..] -lang=go1.21.2 [..]\n", "version 7 -lang=go1.21 -mod=a\n", "[..] -lang=go1.21 [..]\n"},
		{"but not in another line", "took [..] ms\n", "error: no such file\n", "error: no such file\n"},
		{"but not where the checked line after it is gone", "...\nfailed: 0\n", "", "\n"},
		{"or the one before it", "a\nfailed: 0\n...\n", "a\n", "a\n"},
		{"or has only an empty line for it", "...\nfailed: 0\n", "\n", "\\ \"\\n\"\n"},
		{"or around a line that has no like", "...\nfailed: 0\n...\n", "working\ndone\n", "working\ndone\n"},
		{"or as a line that matches any", "[..]\nfailed: 0\n", "failed: 3\n", "failed: 3\n"},
		{"or where the checked end of its line is gone", "done in [..], failed: 0\n", "done in \n", "\\ \"done in \\n\"\n"},
		{"or most of it", "finished in [..], failed: 0\n", "finished in 2s\n", "finished in 2s\n"},
		{"before a line with no newline", "a\n...\n", "b", "...\n\\ \"b\"\n"},
	} {
		got := command(t, test.old).Lines(transcript.Run{Stdout: test.stdout})
		assert.Check(t, strings.Join(got, "\n")+"\n" == test.want, "%s: got %q", test.name, got)
	}
}

func TestUpdateKeepsWildcardsInLongOutput(t *testing.T) {
	var old, output strings.Builder
	output.WriteString("new\n")
	for i := range 2100 {
		fmt.Fprintf(&old, "%d took [..]\n", i)
		fmt.Fprintf(&output, "%d took %ds\n", i, i%7)
	}
	got := command(t, old.String()).Lines(transcript.Run{Stdout: output.String()})
	assert.Assert(t, strings.Join(got, "\n")+"\n" == "new\n"+old.String())
}

func TestStatusChanges(t *testing.T) {
	for _, test := range []struct {
		status string
		exit   int
		want   string
		flip   bool
	}{
		{"", 1, "[exit 1]", true},
		{"[exit 0]\n", 1, "[exit 1]", true},
		{"[exit 1]\n", 0, "", true},
		{"[exit 1]\n", 2, "[exit 2]", false},
		{"[exit ?]\n", 2, "[exit 2]", false},
		{"[exit ?]\n", 0, "", false},
	} {
		_, cases := parse(t, block("$ a\nv[..]\n! ...\n"+test.status), 0)
		m := differences(cases[0], []transcript.Run{{Stdout: "v1\n", Stderr: "e\n", Exit: test.exit}})[0]
		assert.Equal(t, strings.TrimSpace(m.Got), strings.TrimSpace("v[..]\n! ...\n"+test.want))
		assert.Equal(t, m.Flips != nil, test.flip)
	}
}
