package markdown

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/transcript"
)

// md lets a test write ”' for a fence inside a raw string.
func md(text string) string { return strings.ReplaceAll(text, "'''", "```") }

func block(body string) string { return "```console\n" + body + "```\n" }

func parse(t *testing.T, text string, split int) (*Document, []*Case) {
	t.Helper()
	doc, err := Parse("x.md", []byte(text))
	assert.NilError(t, err, "in:\n%s", text)
	cases, err := doc.Cases(split)
	assert.NilError(t, err)
	return doc, cases
}

// savedForms are the ways in which people's editors store one text.
var savedForms = map[string]func(string) string{
	"as it is":        func(s string) string { return s },
	"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":             func(s string) string { return bom + s },
	"no last newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

// TestVersion1 reads the sample, which never changes.
func TestVersion1(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1.md")
	assert.NilError(t, err)
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			doc, cases := parse(t, save(string(sample)), 2)
			assert.Equal(t, doc.Skipped, 1)
			assert.Equal(t, doc.Header.Text, "<!-- #{ split = 2, timeout = 10s } -->\n")
			assert.Equal(t, outline(cases), `case "Streams and statuses" at 8
shared.txt = "for each case\n"
a.txt = "a\n"
dir/b.txt = "b\n"
20: "plain"
25: "continued <<END\ntext\n\nEND"
33: "zero"
35: "unknown"
case "Wildcards-escapes" at 43
case header at 45
shared.txt = "for each case\n"
block header at 49
51: "wildcards"
with space.sh = "#!/bin/sh\n"
63: "escapes"
`)
			left := differences(cases[0], []transcript.Run{{Stdout: "one\n\ntwo\n"}, {Stdout: "out\n", Stderr: "err\n\n", Exit: 3}, {}, {}})
			assert.Equal(t, len(left), 1)
			assert.Equal(t, left[0].Title, "$ unknown")
			assert.Equal(t, len(differences(cases[1], []transcript.Run{
				{Stdout: "version 1 of 2\na\nb\nlast\n", Stderr: "any"},
				{Stdout: "$ no prompt\n[..]\n...\n\xff\x00\r\nno newline", Stderr: "trailing \n"},
			})), 0)
		})
	}
}

func outline(cases []*Case) string {
	var b strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&b, "case %q at %d\n", c.Name, c.Line)
		if c.Header != nil {
			fmt.Fprintf(&b, "case header at %d\n", c.Header.Line)
		}
		for _, block := range c.Blocks {
			if block.Header != nil {
				fmt.Fprintf(&b, "block header at %d\n", block.Header.Line)
			}
			for _, f := range block.Files {
				fmt.Fprintf(&b, "%s = %q\n", f.Name, f.Content)
			}
			for _, command := range block.Commands {
				fmt.Fprintf(&b, "%d: %q\n", command.Line, command.Text)
			}
		}
	}
	return b.String()
}

func TestErrors(t *testing.T) {
	ok := block("$ true\n")
	for _, test := range []struct {
		text  string
		split int
		want  string
	}{
		{"'''console\n$ true\n", 0, "x.md:1: this block is never closed"},
		{"- '''console\n  $ true\n\ntext\n", 0, "x.md:1: this block is never closed"},
		{"> '''console\n> $ true\n\n", 0, "x.md:1: this block is never closed"},
		{"'''console\n$ a\n\nProse.\n\n" + ok, 0, "x.md:1: this block is not closed before the next one opens on line 6"},
		{"'''text\nforgotten\n\n" + ok, 0, "x.md:1: this block is not closed before the next one opens on line 4"},
		{"~~~text\nforgotten\n\n" + ok, 0, "x.md:1: this block is never closed"},
		{ok + "'''text file=a\n", 0, "x.md:4: this block is never closed"},
		{block("output\n$ true\n"), 0, `x.md:2: found "output", which is the output of no command`},
		{block("# Build it\n$ make\n"), 0, "write it as `$ # text`"},
		{block("$ a \\\n$ b\n"), 0, "x.md:2: this line ends in a backslash"},
		{block("$ a \\\n  b \\\n\n  c\n"), 0, "x.md:3: this line ends in a backslash"},
		{"# Tool <!-- #{ timeout = 1s } -->\n" + ok, 0, "x.md:1: this looks like a header"},
		{"<h1>Tool</h1> <!-- #{ timeout = 1s } -->\n\n" + ok, 0, "x.md:1: this looks like a header"},
		{"<!--- #{ timeout = 1s } --->\n" + ok, 0, "x.md:1: this looks like a header"},
		{"<!-- keys:\n#{ timeout = 1s } -->\n" + ok, 0, "x.md:1: this looks like a header"},
		{"<!-- a --> <!-- #{ timeout = 1s } -->\n" + ok, 0, "x.md:1: this looks like a header"},
		{"Text\nmore <!-- #{ timeout = 1s } -->\n" + ok, 0, "x.md:2: this looks like a header"},
		{"{/* #{ timeout = 1s } */}\n" + ok, 0, "x.md:1: this looks like a header"},
		{"# Tool\n\n    <!-- #{ timeout = 1s } -->\n" + ok, 0, "x.md:3: this looks like a header"},
		{"'''Shell-Session skp\n$ a\n'''\n", 0, "after the fence"},
		{block("$true\n"), 0, "the output of no command"},
		{block("$ true\n$ # comment\nlost\n"), 0, `x.md:4: found "lost"`},
		{block(""), 0, "x.md:1: this console block has no command"},
		{block("$ # comment\n"), 0, "has no command"},
		{block("$ a\nout\n> b\n"), 0, "x.md:4: a line with `> ` must directly follow"},
		{block("$ a\n[exit 1]\nlate\n"), 0, "x.md:4: found output after [exit 1]"},
		{block("$ a\n[exit [..]]\n"), 0, "want a status such as [exit 1]"},
		{block("$ a\n[exit 1\n"), 0, "want a status such as [exit 1]"},
		{block("$ a\n\\ \"open\n"), 0, "want one Go-quoted string"},
		{block("$ a\n\\ \"a\\nb\\n\"\n"), 0, "stands for one line"},
		{block("$ a\n\\ \"a\"\nb\n"), 0, "x.md:4: the escaped line before this one has no"},
		{block("$ a\n<<<<<<< ours\n"), 0, "resolve the merge conflict"},
		{"'''console skp\n$ a\n'''\n", 0, `x.md:1: found "console skp" after the fence`},
		{"'''console,ignore\n$ a\n'''\n", 0, "after the fence"},
		{"'''{.console}\n$ a\n'''\n", 0, "after the fence"},
		{"'''console file=a\n$ a\n'''\n", 0, "after the fence"},
		{"<details>\n" + ok + "</details>\n", 0, "x.md:2: Markdown reads this console block as text"},
		{"Text.\n\n    '''console\n    $ a\n    '''\n", 0, "x.md:3: Markdown reads this console block as text"},
		{"\u00a0'''console\n$ a\n\u00a0'''\n", 0, "x.md:1: Markdown reads"},
		{"<!-- never closed\n\n" + ok, 0, "x.md:3: Markdown reads"},
		{strings.ReplaceAll("Text.\n"+ok, "\n", "\r"), 0, "ends in CR alone"},
		{"\xff\xfe" + strings.Join(strings.Split(ok, ""), "\x00"), 0, "UTF-16"},
		{ok + "'''text file=../a\n'''\n", 0, `x.md:4: found the file name "../a"`},
		{ok + "'''text file=\n'''\n", 0, `found the file name ""`},
		{ok + "'''txtar files\n-- /a --\n'''\n", 0, `found the file name "/a"`},
		{ok + "'''txtar files\n-- a --\n-- b -- \n'''\n", 0, "x.md:6: white space follows the marker"},
		{ok + "'''txtar files\n-- a --\n-- a --\n'''\n", 0, "twice"},
		{ok + "'''txtar files\ntext\n'''\n", 0, "has no file"},
		{ok + "<!-- #{ timeout = 1s } -->\nText.\n" + ok, 0, "x.md:4: this header belongs to nothing"},
		{ok + "## a\n" + ok, 2, "x.md:1: this block is in no case"},
		{"## a b\n" + ok + "## a_b\n" + ok, 2, "x.md:5: the heading on line 1 already names a case a_b"},
		{"##\n" + ok, 2, "x.md:1: this heading names a case, so it cannot be empty"},
	} {
		doc, err := Parse("x.md", []byte(md(test.text)))
		if err == nil {
			_, err = doc.Cases(test.split)
		}
		assert.Check(t, err != nil && strings.Contains(err.Error(), test.want), "%q gave %v, want %s", test.text, err, test.want)
	}
}

func TestProse(t *testing.T) {
	for text, skipped := range map[string]int{
		"":                               0,
		"'''go\nnever closed\n":          0,
		"'''text file=/etc/hosts\n'''\n": 0,
		"'''sh\n\n$ a\n'''\n'''\n$ b\n'''\n'''sh\nc\n'''\n": 2,
		"'''sh-session skip\n$ a\n'''\n":                    1,
		"Use '''console''' blocks.\n":                       0,
		"~~~md\n" + block("$ a\n") + "~~~\n":                0,
		"'''console skip\nno command\n'''\n":                1,
		"<!--\n" + block("$ a\n") + "-->\n":                 1,
		"    '''console skip\n    $ a\n    '''":             0,
	} {
		doc, cases := parse(t, md(text), 0)
		assert.Check(t, !doc.HasCommands() && cases == nil && doc.Skipped == skipped, "%q", text)
	}
}

func TestRealPages(t *testing.T) {
	for text, want := range map[string]string{
		block("$ a \\\n    -b \\\n> -c\nout\n$ d \\\\\nout\n"):                                                                                         "a \\\n    -b \\\n-c;d \\\\",
		"'''Shell-Session\n$ a\n'''\n'''sh-session\n$ b\n'''\n~~~ShellSession title=\"x\"\n$ c\n~~~\n":                                                 "a;b;c",
		"!!! note \"Title\"\n\n    Text.\n\n    '''console\n    $ a\n\n    $ b\n    '''\n\n" + block("$ c\n"):                                          "a;b;c",
		"???+ tip\n    === \"Linux\"\n\n        '''console\n        $ a\n        '''\n    === \"Mac\"\n        '''console\n        $ b\n        '''\n": "a;b",
		"1. Step\n\n    !!! note\n\n        '''console\n        $ a\n        '''\n":                                                                    "a",
		"---\nNote: no front matter\n" + block("$ a\n") + "---\n":                                                                                      "a",
	} {
		for name, save := range savedForms {
			_, cases := parse(t, save(md(text)), 0)
			assert.Equal(t, strings.Join(commandTexts(cases[0]), ";"), want, name)
		}
	}
}

func TestMarksOfTrycmd(t *testing.T) {
	doc, cases := parse(t, block("$ a\n? failed\nUsage: a[EXE]\n"), 0)
	notes := strings.Join(doc.source.trycmdNotes(cases[0].Commands()[0]), "\n")
	assert.Assert(t, strings.Contains(notes, "x.md:3: `? failed` is read as output: write the status last, as `[exit 1]`"), notes)
	assert.Assert(t, strings.Contains(notes, "x.md:4: `[EXE]` is read as text: write `[..]`"), notes)
}

func TestWhoseHeader(t *testing.T) {
	const header = "<!-- #{ timeout = 1s } -->\n"
	ok := block("$ true\n")
	for text, want := range map[string]string{
		header + ok:                                                       "file",
		"<!-- licence -->\n" + header + ok:                                "file",
		"# Title\n" + header + "Text\n" + ok:                              "file",
		"# Title\n" + header + "\n" + ok:                                  "block",
		"Text\n\n" + header + ok:                                          "block",
		"---\ntitle: Usage\n# a comment\n---\n" + header + ok:             "file",
		"+++\ntitle = 'Usage'\n+++\n\n# Title\n" + header + "Text\n" + ok: "file",
		"<h1>Title</h1>\n" + header + "\nText\n" + ok:                     "file",
		"<h1>Title</h1>\n" + header + "<p>Text</p>\n\n" + ok:              "file",
		"Text\n\n<details>\n" + header + "\n" + ok:                        "block",
		"Write `" + header + "` there.\n" + ok:                            "",
		"<!-- plain -->\n" + ok:                                           "",
		md("'''tri\n#{ a = 1 }\n'''\n") + ok:                              "",
	} {
		doc, cases := parse(t, text, 0)
		assert.Check(t, (doc.Header != nil) == (want == "file"), "%q", text)
		assert.Check(t, (cases[0].Blocks[0].Header != nil) == (want == "block"), "%q", text)
	}
}

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("testdata/v1.md")
	assert.NilError(f, err)
	f.Add(string(sample), "$ out\n", 2)
	f.Add(md("-\t'''console\n\t$ a\n\t[..] b\n\t...\n\t'''"), " x\n\n```\n", 0)
	f.Add(md(">'''console\r\n>$ a\r\n>'''\r\n"), "\tx", 0)
	f.Fuzz(func(t *testing.T, text, output string, split int) {
		split = int(uint(split) % 4)
		doc, err := Parse("x.md", []byte(text))
		if err != nil {
			assert.Assert(t, errors.As(err, new(*Error)), err)
			return
		}
		cases, err := doc.Cases(split)
		if err != nil {
			return
		}
		// Whatever parses can record any output.
		for _, c := range cases {
			run := transcript.Run{Stdout: output, Stderr: output, Exit: len(output) % 2}
			update(t, doc, split, c, slices.Repeat([]transcript.Run{run}, len(c.Commands())))
		}
	})
}
