package transcript_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trigate/trigate/transcript"
)

var ignoreStorage = cmpopts.IgnoreFields(transcript.Case{}, "Line", "Text")

// savings returns a transcript as people's editors would save it.
func savings(clean []byte) map[string][]byte {
	crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	return map[string][]byte{
		"clean":                  clean,
		"CRLF":                   crlf,
		"BOM":                    slices.Concat([]byte("\uFEFF"), clean),
		"a newline more":         slices.Concat(clean, []byte("\n")),
		"a newline less":         clean[:len(clean)-1],
		"BOM, CRLF and one less": slices.Concat([]byte("\uFEFF"), crlf[:len(crlf)-2]),
		"CRLF and one more":      slices.Concat(crlf, []byte("\r\n")),
	}
}

func checkRoundTrip(t *testing.T, cases []transcript.Case) {
	t.Helper()
	for how, data := range savings(transcript.Format(cases...)) {
		got, err := transcript.Parse("x.expected", data)
		if err != nil {
			t.Fatalf("%s: %v\n%s", how, err, data)
		}
		if !slices.EqualFunc(cases, got, func(a, b transcript.Case) bool { return a.Equal(&b) }) {
			t.Fatalf("%s: (-written +read)\n%s\n%s", how, cmp.Diff(cases, got, ignoreStorage), data)
		}
	}
}

func randomBytes(r *rand.Rand) string {
	pieces := []string{
		"\n", "\n", "\n", "\r\n", "\r", " ", "\t", "a", "é", "-- ", " --", "--", "stdout", "case x", "exit=0", `\ `, `"`, `\`,
		"\uFEFF", "\u202e", "\u00a0", "\u0085", "\x00", "\x16", "\xff", "\xe2\x82", "=======", "<<<<<<< ",
	}
	var b strings.Builder
	for range r.IntN(10) {
		if r.IntN(8) == 0 {
			b.WriteByte(byte(r.UintN(256)))
		}
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestAnyBytesRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 7))
	for range 3000 {
		named := r.IntN(3)
		cases := make([]transcript.Case, max(named, 1))
		for i := range cases {
			steps := r.IntN(3)
			c := transcript.Case{Stepped: steps > 0}
			if named > 0 {
				c.Name = randomBytes(r) + strconv.Itoa(i) + randomBytes(r)
			}
			for step := range max(steps, 1) {
				run := transcript.Run{Exit: r.IntN(300) - 20, Stderr: randomBytes(r), Stdout: randomBytes(r)}
				for f := range r.IntN(3) {
					run.Files = append(run.Files, transcript.File{Name: strconv.Itoa(f) + randomBytes(r), Content: randomBytes(r)})
				}
				if c.Stepped && r.IntN(2) == 0 {
					run.Title = randomBytes(r) + strconv.Itoa(step)
				}
				c.Runs = append(c.Runs, run)
			}
			cases[i] = c
		}
		checkRoundTrip(t, cases)
	}
}

func TestWhatIsEscaped(t *testing.T) {
	for output, stored := range map[string]string{
		"plain\ttext, é\n": "plain\ttext, é",
		"\na\n":            "\na",
		"-- a\n":           "-- a",
		"========\n":       "========",
		"a":                `\ "a"`,
		"a\n\n\n":          "a\n\n" + `\ "\n"`,
		"a\r\n":            `\ "a\r\n"`,
		"a \n":             `\ "a \n"`,
		"a\x16b\n":         `\ "a\x16b\n"`,
		"a\u0090b\n":       `\ "a\u0090b\n"`,
		"\uFEFFa\n":        `\ "\ufeffa\n"`,
		"a\u202eb\n":       `\ "a\u202eb\n"`,
		"a\u2028b\n":       `\ "a\u2028b\n"`,
		"\xffa\n":          `\ "\xffa\n"`,
		"-- a --\n":        `\ "-- a --\n"`,
		"\\ \"a\"\n":       `\ "\\ \"a\"\n"`,
		"=======\n":        `\ "=======\n"`,
		">>>>>>> main\n":   `\ ">>>>>>> main\n"`,
	} {
		got := transcript.Format(transcript.Case{Runs: []transcript.Run{{Stderr: output}}})
		if want := "exit=0\n" + stored + "\n"; string(got) != want {
			t.Errorf("%q is stored as %q, want %q", output, got, want)
		}
	}
}

func TestEmptyLinesBeforeABlockAreLayout(t *testing.T) {
	cases, err := transcript.Parse("x.expected", []byte("\n\n-- case a --\n\n\nexit=3\n"))
	if err != nil || len(cases) != 1 || cases[0].Name != "a" || cases[0].Line != 3 || cases[0].Runs[0].Exit != 3 {
		t.Errorf("got %+v, %v", cases, err)
	}
}

func TestOnlyAWholeMarkerOrAnOddNameIsQuoted(t *testing.T) {
	got := transcript.Format(transcript.Case{Name: "x", Runs: []transcript.Run{{Stderr: "usage: x --\n", Files: []transcript.File{{}}}}})
	if want := "-- case x --\nexit=0\nusage: x --\n-- file \"\" --\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "x:1: found the end of the file, want a status such as exit=0",
		"hello\n":                              `x:1: found "hello", want a status such as exit=0`,
		"exit=0\rhello\r":                      "x:1: a line ends in CR alone: save the file with LF or CRLF line ends",
		"7\n":                                  `x:1: found "7", want a status such as exit=0`,
		"exit=zero\n":                          `x:1: found "exit=zero", want a status such as exit=0`,
		"-- case a --\n":                       "x:2: found the end of the file, want a status such as exit=0",
		"-- case a --\n-- case b --\n":         `x:2: found "-- case b --", want a status such as exit=0`,
		"exit=0\n-- stderr --\n":               `x:2: unknown marker "-- stderr --": want case, step, stdout or file; as output, write the line as \ "-- stderr --\n"`,
		"exit=0\n-- stdout --\n-- stdout --\n": "x:3: this run already has a `-- stdout --`",
		"exit=0\n-- file a --\n-- file a --\n": `x:3: file "a" is already on line 2`,
		"exit=0\n-- file --\n":                 "x:2: found \"-- file --\", want a name after `file`, plain or Go-quoted",
		"exit=0\n-- case a --\nexit=0\n":       "x:2: a named case follows one without a name",
		"exit=0\n-- step 1 --\nexit=0\n":       "x:2: a step follows a run that is no step",
		"-- step a --\nexit=0\n-- step a --\n": `x:3: step "a" is already on line 1`,
		"-- step a --\nexit=0\n-- step 2 --\n": "x:3: found step 2, want step 1",
		"-- step 2 --\nexit=0\n":               "x:1: found step 2, want step 1",
		"exit=0\na\n\\ \"b\nc\n":               `x:3: found "\\ \"b", want one Go-quoted string after the backslash`,
		"exit=0\n\\ \"\xff\"\n":                `x:2: found "\\ \"\xff\"", want one Go-quoted string after the backslash`,

		"-- case a --\nexit=0\n-- case \"a\" --\n": `x:3: case "a" is already on line 1`,
	} {
		if _, err := transcript.Parse("x", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("Parse(%q):\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	data := make([]byte, transcript.MaxSize+1)
	copy(data, "exit=0\n")
	if _, err := transcript.Parse("x", data); err == nil || !strings.Contains(err.Error(), "limit of 512 MiB") {
		t.Errorf("one byte past the limit: %v", err)
	}
	data[transcript.MaxSize-1] = '\n'
	cases, err := transcript.Parse("x", data[:transcript.MaxSize])
	if err != nil || len(cases[0].Runs[0].Stderr) != transcript.MaxSize-len("exit=0\n") {
		t.Errorf("at the limit: %v", err)
	}
}

// The sample is a transcript as the first release wrote it. It must never change.
func TestStoredSampleOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.expected")
	if err != nil {
		t.Fatal(err)
	}
	want := []transcript.Case{
		{Name: "plain", Runs: []transcript.Run{{Exit: 65, Stderr: "refused\n\n  here\n", Stdout: "partial"}}},
		{Name: " padded", Stepped: true, Runs: []transcript.Run{
			{Stdout: "dos\r\n-- stdout --\n\n"},
			{Exit: 3, Files: []transcript.File{{Name: "empty"}, {Name: "out/a b.bin", Content: "\x00\xff\n"}}},
		}},
	}
	got, err := transcript.Parse("v1.expected", data)
	if diff := cmp.Diff(want, got, ignoreStorage); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
	if text := transcript.Format(want...); !bytes.Equal(text, data) {
		t.Errorf("it is now written as:\n%s", text)
	}
	if got[0].Text+got[1].Text != string(data) || got[0].Line != 1 || got[1].Line != 8 {
		t.Errorf("the cases do not know how they are stored: %+v", got)
	}
	checkRoundTrip(t, want)
}

func FuzzParse(f *testing.F) {
	f.Add("exit=0\na\n-- stdout --\n\\ \"b\"\n-- file c --\n")
	f.Add("\uFEFF-- case \"a\" --\r\n-- step 1 --\r\nexit=1\r\n\r\n-- step 2 --\nexit=2")
	f.Fuzz(func(t *testing.T, text string) {
		raw := transcript.Case{Name: "n" + text, Runs: []transcript.Run{{Stderr: text, Stdout: text}}}
		checkRoundTrip(t, []transcript.Case{raw})
		cases, err := transcript.Parse("x", []byte(text))
		if err != nil {
			return
		}
		checkRoundTrip(t, cases)
		if line, diff := transcript.Diff(&cases[0], &raw); line < 1 || strings.Count(diff, "\n") > 200 {
			t.Errorf("line %d, diff:\n%s", line, diff)
		}
	})
}
