package markdown

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

func TestRecordChangesOnlyExpectedOutput(t *testing.T) {
	text := md(`Prose  with  spaces.  

## one

1. Step:
   > '''console
   > $ a \
   > > b
   > old
   >
   > $ # comment
   > $ same
   > \ "hand-written\n"
   > $ c
   > '''

## two

'''console
$ other
untouched
'''
`)
	want := strings.NewReplacer("   > old\n", "   >   new\n   >\n   > end\n", "$ c\n", "$ c\n   > ! e\n   > !\n   > [exit 2]\n").Replace(text)
	runs := []transcript.Run{{Stdout: "  new\n\nend\n"}, {Stdout: "hand-written\n"}, {Stderr: "e\n\n", Exit: 2}}
	for name, save := range savedForms {
		doc, cases := parse(t, save(text), 2)
		assert.Equal(t, update(t, doc, 2, cases[0], runs), save(want), name)
	}
}

func TestAnUpdateKeepsWhatAPersonWrote(t *testing.T) {
	for line, want := range map[string]string{
		" $ test -f x": "one plain space", "$\u00a0test -f x": "one plain space", "$\ttest": "one plain space",
		"$test -f x": "one plain space", "me@host:~$ ls": "one plain space", "(venv) $ ls": "one plain space",
		"$/bin/ls": "one plain space", "$CC=cc make": "one plain space", "[me@host src]$ ls": "one plain space",
		"bash-5.2$ ls": "one plain space", "~/src $ ls": "one plain space", "root@host:~# ls": "one plain space",
		"% ls": "one plain space", "me@mac ~ % ls": "one plain space", "(venv)$ ls": "one plain space",
		"# then build": "`$ # text`", "  ## Step 2": "`$ # text`", "#build": "`$ # text`",
	} {
		text := block("$ a\nout\n\n" + line + "\n$ b\n")
		doc, cases := parse(t, text, 0)
		_, err := doc.record(cases[0], []transcript.Run{{Stdout: "out\n"}, {}})
		assert.ErrorContains(t, err, "x.md:5: no update removes")
		assert.ErrorContains(t, err, want)
		_, err = Editor{}.Write("x.md", []byte(text), []change.Edit{{New: block("$ a\nout\n$ b\n")}})
		assert.ErrorContains(t, err, want)

		// As output it stays, and what an update has recorded it can also remove.
		runs := []transcript.Run{{Stdout: "new\n\n" + line + "\n"}, {}}
		assert.Equal(t, update(t, doc, 0, cases[0], runs), strings.Replace(text, "out", "new", 1))
		doc, cases = parse(t, block("$ a\n$ b\n"), 0)
		doc, cases = parse(t, update(t, doc, 0, cases[0], runs), 0)
		assert.Equal(t, update(t, doc, 0, cases[0], []transcript.Run{{}, {}}), block("$ a\n$ b\n"))
	}
}

func TestAnUpdateKeepsTheRestOfACommand(t *testing.T) {
	for _, test := range []struct{ command, line, want string }{
		{"a \\ ", "  --flag", "white space after the backslash"},
		{"a \\\u00a0", "--flag", "white space after the backslash"},
		{"a \\ # why", "  --flag", "remove the comment"},
		{"a \\\n  # why", "  --flag", "move any comment"},
		{"a \\\n  -b # why", "  --flag", "move any comment"},
		{`a \\`, "  --flag", "in one backslash"},
		{"a", " > b", "`>` and one plain space"},
		{"a", ">\u00a0b", "`>` and one plain space"},
		{"a", "  | sort", "in a backslash"},
		{"a", "  && make", "in a backslash"},
	} {
		alone := block("$ " + test.command + "\n")
		doc, cases := parse(t, block("$ "+test.command+"\n"+test.line+"\n"), 0)
		_, err := doc.record(cases[0], []transcript.Run{{Stdout: "out\n"}})
		assert.ErrorContains(t, err, test.want, "%+v", test)

		// What an update has recorded it can also remove.
		doc, cases = parse(t, alone, 0)
		doc, cases = parse(t, update(t, doc, 0, cases[0], []transcript.Run{{Stdout: test.line + "\n"}}), 0)
		assert.Equal(t, update(t, doc, 0, cases[0], []transcript.Run{{}}), alone)
	}
}

func TestOrdinaryOutputIsRecordedPlainly(t *testing.T) {
	for _, line := range []string{"| name | age |", ">seq1", "100% done", "$WORK/file", "$HOME=x", "costs 5$ each", "  -h"} {
		doc, cases := parse(t, block("$ a\n"), 0)
		assert.Equal(t, update(t, doc, 0, cases[0], []transcript.Run{{Stdout: line + "\n"}}), block("$ a\n"+line+"\n"))
	}
}

func TestALineThatMatchesStaysAsItIs(t *testing.T) {
	text := md("> '''console\n> $ a\n> ! warning\n>padded  \n> \n> ! \n> \\ \"plain\\n\"\n> old\n> ! last\n> [exit 1] \n> '''\n")
	doc, cases := parse(t, text, 0)
	runs := []transcript.Run{{Stdout: "padded  \n\nplain\nnew\n", Stderr: "warning\n\nlast\n", Exit: 1}}
	assert.Equal(t, update(t, doc, 0, cases[0], runs), strings.Replace(text, "old", "new", 1))
	m := differences(cases[0], runs)[0]
	assert.Equal(t, m.Got, strings.Replace(m.Want, "old", "new", 1))
}

// An edit may come from anywhere, so the editor trusts none of it.
func TestEditorRefusesMoreThanOutput(t *testing.T) {
	const file = "```text file=f\ncontent\n```\n"
	one, two := "## one\nProse.\n"+file+block("$ a\nold\n"), "## two\n"+block("$ b\n")
	write := func(edit change.Edit) (string, error) {
		edited, err := Editor{}.Write("x.md", []byte(one+two), []change.Edit{edit})
		return string(edited), err
	}
	replaced := func(old, with string) change.Edit {
		return change.Edit{Part: "## one", New: strings.Replace(one, old, with, 1)}
	}
	edited, err := write(replaced("old", "new"))
	assert.NilError(t, err)
	assert.Equal(t, edited, strings.Replace(one+two, "old", "new", 1))

	for name, edit := range map[string]change.Edit{
		"a command":      replaced("$ a", "$ evil"),
		"a new command":  replaced("old", "$ evil"),
		"a continuation": replaced("old", "> evil"),
		"a comment":      replaced("old", "$ # text"),
		"a fence":        replaced("old", "```\n```console\n$ evil"),
		"a fence by CR":  replaced("old", "x\r```"),
		"prose":          replaced("Prose.", "Other."),
		"a file":         replaced("content", "evil"),
		"a header":       replaced("## one\n", "## one\n<!-- #{ known = \"x\" } -->\n"),
		"another case":   {Part: "## one", New: one + strings.Replace(two, "$ b\n", "$ b\nx\n", 1)},
		"no case":        {Part: "## three", New: one},
		"nothing":        {Part: "## one"},
		"a deletion":     {Part: "## one", New: one, Delete: true},
	} {
		_, err := write(edit)
		assert.Check(t, err != nil, name)
	}
}

func TestWhatMakesAnEditStale(t *testing.T) {
	text := "```text file=f\nshared\n```\n## one\n" + block("$ a\n") + "## two\n" + block("$ b\n")
	digest := func(text string) string {
		parts, err := Editor{}.Parts("x.md", []byte(text))
		assert.NilError(t, err)
		return parts["## two"].Digest()
	}
	assert.Equal(t, digest(strings.Replace(text, "$ a\n", "$ a\nrecorded\n", 1)), digest(text))
	assert.Equal(t, digest(savedForms["CRLF"](text)), digest(text))
	assert.Assert(t, digest(strings.Replace(text, "shared", "other", 1)) != digest(text))
	assert.Assert(t, digest(strings.Replace(text, "$ b", "$ c", 1)) != digest(text))
}

// update returns the file once the runs are recorded for one of its cases.
func update(t *testing.T, doc *Document, split int, c *Case, runs []transcript.Run) string {
	t.Helper()
	recorded, err := doc.record(c, runs)
	assert.NilError(t, err, "recording %+v in:\n%s", runs, doc.source.stored)
	edit := change.Edit{Part: partName(split, c), New: recorded.source.stored}
	edited, err := Editor{}.Write("x.md", []byte(doc.source.stored), []change.Edit{edit})
	assert.NilError(t, err, "recording %+v in:\n%s", runs, doc.source.stored)
	return string(edited)
}

func differences(c *Case, runs []transcript.Run) []outcome.Mismatch {
	return compare("x.md", 0, c.Commands(), runs)
}

// Pieces of output that mean something to the format, to Markdown or to an editor.
var hostile = []string{
	"\n", "\n", "\n", "\n", "\n", " ", "\t", "    ", "\r", "a", "b c", "$", "$ ", "$ rm x", ">", "> ", "!", "! ", "#", "## h",
	"...", "[..]", "[.", ".]", "[exit 1]", "[exit ?]", "[exit ", "```", "~~~", "```console", `\ `, `\ "x"`, `"`, "- ", "1. ",
	"<!--", "-->", "<!-- #{ a = 1 } -->", "=======", "-- stdout --", "\x00", "\xff", "\x1b[1m", bom, "\u2028", "\u00a0", "é",
}

// The margins of a block's opening and of its other lines.
var containers = [][2]string{
	{"", ""}, {"  ", "  "}, {"  ", ""}, {"> ", "> "}, {">", ">"}, {"- ", "  "}, {"-\t", "\t"},
	{"10. ", "    "}, {"> - ", ">   "}, {"- > ", "  > "}, {">\t", ">\t"}, {"> ", ">"},
	{"!!! note\n\n    ", "    "}, {"=== \"Tab\"\n\t", "\t"},
}

func randomDocument(random *rand.Rand) (text string, commands int) {
	var b strings.Builder
	for range 1 + random.IntN(2) {
		margins, fence := containers[random.IntN(len(containers))], pick(random, "```", "~~~", "````")
		var body string
		for range 1 + random.IntN(3) {
			commands++
			body += pick(random, "$ a\n", "$ a \\\n> b\n", "$ a \\\n  b\n") + repeat(random, 3, "a\n", "...\n", "[..]\n", "b [..] c\n", "[..]a[..]\n", "! ...\n", "! a[..]\n", "\n") +
				pick(random, "", "", "[exit ?]\n", "[exit 1]\n") + pick(random, "", "\n", "$ # comment\n")
		}
		b.WriteString("Prose.\n\n" + margins[0] + fence + "console\n")
		for line := range strings.Lines(body + fence + "\n") {
			b.WriteString(margins[1] + line)
		}
		b.WriteString("\n")
	}
	return b.String(), commands
}

func commandTexts(c *Case) (texts []string) {
	for _, command := range c.Commands() {
		texts = append(texts, command.Text)
	}
	return texts
}

// TestAnyOutputRoundTrips: once recorded, any output passes, runs nothing else,
// and is unchanged by a second update, however the file is saved.
func TestAnyOutputRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		text, commands := randomDocument(random)
		runs := make([]transcript.Run, commands)
		for i := range runs {
			runs[i] = transcript.Run{Stdout: repeat(random, 12, hostile...), Stderr: repeat(random, 6, hostile...), Exit: random.IntN(3)}
		}
		doc, before := parse(t, text, 0)
		recorded := update(t, doc, 0, before[0], runs)

		for name, save := range savedForms {
			saved := save(recorded)
			doc, after := parse(t, saved, 0)
			assert.Equal(t, len(differences(after[0], runs)), 0, "saved %s:\n%s", name, saved)
			assert.Equal(t, strings.Join(commandTexts(after[0]), ";"), strings.Join(commandTexts(before[0]), ";"))
			assert.Equal(t, update(t, doc, 0, after[0], runs), saved)
		}
	}
}

// Output that is recorded afresh has no wildcard by accident, so any other output fails.
func TestRecordedOutputIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		run := transcript.Run{Stdout: repeat(random, 8, hostile...), Stderr: repeat(random, 8, hostile...)}
		c := command(t, strings.Join(command(t, "").Lines(run), "\n")+"\n")
		assert.Assert(t, c.Matches(run))
		for _, p := range append(c.stdout, c.stderr...) {
			assert.Assert(t, !p.hasWildcard(), "%q", p.stored)
		}
		extra := pick(random, hostile...)
		assert.Assert(t, !c.Matches(transcript.Run{Stdout: run.Stdout + extra, Stderr: run.Stderr}))
		assert.Assert(t, !c.Matches(transcript.Run{Stdout: run.Stdout, Stderr: extra + run.Stderr}))
	}
}
