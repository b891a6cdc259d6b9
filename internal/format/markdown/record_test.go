package markdown

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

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
		doc, _ := parse(t, save(text), 2)
		got, err := doc.Record(2, map[string][]transcript.Run{"one": runs})
		assert.NilError(t, err)
		assert.Equal(t, string(got), save(want), name)
	}

	doc, _ := parse(t, text, 2)
	_, err := doc.Record(2, map[string][]transcript.Run{"one": runs[:2]})
	assert.Error(t, err, "x.md:3: the case has 3 commands, but there are results for 2")
	_, err = doc.Record(2, map[string][]transcript.Run{"three": runs})
	assert.Error(t, err, `x.md:1: the file has no case "three"`)
}

func TestAnEditIsReadBack(t *testing.T) {
	doc, _ := parse(t, block("$ a\n"), 0)
	results := map[string][]transcript.Run{"": {{Stdout: "x\n"}}}
	assert.NilError(t, doc.checkEdit([]byte(block("$ a\nx\n")), 0, results))
	assert.ErrorContains(t, doc.checkEdit([]byte(block("$ a\nx\n$ b\n")), 0, results), "more than expected output")
	assert.ErrorContains(t, doc.checkEdit([]byte(block("$ a\ny\n")), 0, results), "would still differ")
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
}

func randomDocument(random *rand.Rand) (text string, commands int) {
	var b strings.Builder
	for range 1 + random.IntN(2) {
		margins, fence := containers[random.IntN(len(containers))], pick(random, "```", "~~~", "````")
		var body string
		for range 1 + random.IntN(3) {
			commands++
			body += pick(random, "$ a\n", "$ a \\\n> b\n") + repeat(random, 3, "a\n", "...\n", "[..]\n", "b [..] c\n", "[..]a[..]\n", "! ...\n", "! a[..]\n", "\n") +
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
	for range 1500 {
		text, commands := randomDocument(random)
		runs := make([]transcript.Run, commands)
		for i := range runs {
			runs[i] = transcript.Run{Stdout: repeat(random, 12, hostile...), Stderr: repeat(random, 6, hostile...), Exit: random.IntN(3)}
		}
		results := map[string][]transcript.Run{"": runs}
		doc, before := parse(t, text, 0)
		recorded, err := doc.Record(0, results)
		assert.NilError(t, err, "recording %+v in:\n%s", runs, text)

		for name, save := range savedForms {
			saved := save(string(recorded))
			doc, after := parse(t, saved, 0)
			assert.Equal(t, len(after[0].Match(runs)), 0, "saved %s:\n%s", name, saved)
			assert.Equal(t, strings.Join(commandTexts(after[0]), ";"), strings.Join(commandTexts(before[0]), ";"))
			again, err := doc.Record(0, results)
			assert.NilError(t, err)
			assert.Equal(t, string(again), saved)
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
