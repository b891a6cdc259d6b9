package header_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/keys/header"
)

// savedAs returns a text in the ways in which editors save it.
func savedAs(text string) []string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return []string{text, crlf, "\uFEFF" + crlf, strings.TrimRight(text, "\n")}
}

func parse(path string, src []byte) (*keys.File, error) { return header.Find(path, src).Over(nil) }

func TestHeaderIsReadInEveryComment(t *testing.T) {
	const line = `#{ args = ["x"] }`
	lines := func(text string) string { return strings.Repeat(text+"\n", 300) }
	for _, src := range []string{
		"/* " + line + " */ code\n",
		"/** " + line + " */\n",
		"/*! #{\n args = [\"x\"] } */\n",
		"/* #{\n   args = [\"x\"]\n} */\n",
		"/*\n" + line + "\n*/\n",
		"/*\n * Why.\n * #{\n *   args = [\"x\"]\n * }\n */\n",
		"/* #{ inputs = [\"**/*.c\"]\n * args = [\"x\"] } */\n",
		"/*\n// #{\n// args = [\"x\"] }\n*/\n",
		"<!-- " + line + " -->\n# Title\n",
		"<!--\n#{\n  args = [\"x\"]\n}\n-->\n",
		"<?xml version=\"1.0\"?>\n" + lines("<!-- licence -->") + "<!-- " + line + " -->\n",
		"(* #{ scrub = [{ pattern = `(.*)`, with = \"\" }]\n   args = [\"x\"] } *)\n",
		"{- " + line + " -}\n",
		"--[[ #{\nargs = [\"x\"] } ]]\n",
		"//! #{\n//! args = [\"x\"] }\n",
		"! " + line + "\n",
		"#{ # why\n# args = [\"x\"] }\n",
		"package p\n\n/* " + line + " */\n",
		lines("// licence") + "// " + line + "\n",
		lines("# licence") + line + "\n",
		"/*\n" + lines("Licence { in prose }") + "*/\n\n// " + line + "\n",
		lines("// licence") + "package p\n// " + line + "\n",
		"// " + line + "\n// timeout = 5s would be too short\n// stdin is empty\n",
		"// " + line + "\n// # timeout = 5s\n",
		"# " + line + "\ncat <<EOF\n# #{ args = [] }\nEOF\n",
		"// Write #{ args = [...] } to pass arguments.\n// " + line + "\n",
		"// " + line + "\rcode\r",
	} {
		for _, saved := range savedAs(src) {
			file, err := parse("x.txt", []byte(saved))
			if err != nil || !slices.Equal(file.Case(0).Args, []string{"x"}) {
				t.Errorf("%.200q: the header is not read: %v", saved, err)
			}
		}
	}
}

func TestOtherTextIsNoHeader(t *testing.T) {
	for path, sources := range map[string][]string{
		"x.txt": {
			"// args: --flag\n// timeout = 5s\n", "// { \"env\": {} }\n", "/* { dg-do run } */\n", "# { kind: Pod }\n",
			"# prints #{args} and #{env::HOME}\n", "# #{args[0]}\n", "; #{args files}\n", "//! #{\n//! a: 1 }\n",
			"/* #{\n :a } */\n", "let m =\n#{ kind: 1 };\n", "code\rmore\r", utf16Of("// plain\n", true), "\x00\x01binary",
		},
		"x.tri": {
			"# { a comment }\nprint(1)\n", "print(`\n#{ args = [] }`)\n", "duration timeout = 5s\n",
			"#{ }\nduration timeout = 5s\nvoid main() { }\n", "#{ }\n# timeout = 5s\n# { args = [] }\n", "#{ }\n{\"kind\": 1}\n",
		},
	} {
		for _, src := range sources {
			file, err := parse(path, []byte(src))
			if err != nil || len(file.Case(0).Keys()) > 0 {
				t.Errorf("%s, %q: %v", path, src, err)
			}
		}
	}
}

func utf16Of(text string, littleEndian bool) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		if littleEndian {
			unit = unit>>8 | unit<<8
		}
		b = append(b, byte(unit>>8), byte(unit))
	}
	return string(b)
}

func TestNearMissIsRefused(t *testing.T) {
	for _, test := range []struct{ path, src, want string }{
		{"x.c", `// #{ args: ["x"] }`, "1:11: found `:`, want `=` after `args`"},
		{"x.c", `// #{ "args": ["x"] }`, "1:13: found `:`, want `=` after `args`"},
		{"x.c", "code\n/* #{ args [\"x\"] } */", "2:7: `args` is no type"},
		{"x.c", `// #{ timeout 5s }`, "1:"},
		{"x.c", `// #{timeout 5s}`, "1:"},
		{"x.c", `// #{ Args: ["x"] }`, "1:"},
		{"x.c", `// #{ timeuot: 5s }`, "1:"},
		{"x.c", `// #{ kind refuse }`, "1:"},
		{"x.c", `// #{kind refuse}`, "1:"},
		{"x.c", `// #{ strict }`, "1:"},
		{"x.c", `/* #{ purpose: "x", args: [] } */`, "1:"},
		{"x.sh", "#!/bin/sh\n#{ timeout 5s }", "2:"},
		{"x.c", "// #{ args = [] }\n// #{ Timeout 5s }", "2:4: found `#{` outside the header"},
		{"x.tri", `# #{ timeout 5s }`, "1:3: in a .tri file the header is in no comment"},
		{"x.sh", "#{\n# args: []\n# }", "2:7: found `:`, want `=`"},
		{"x.c", "// #{ // note\n// args = [] }", "1:7: found `/`, want a key: a comment in a header starts with `#`"},
		{"x.sh", `# { args = ["x"] }`, "1:3: found `{`, want `#{`"},
		{"x.c", `// # { args = ["x"] }`, "1:4: found `# {`, want `#{`"},
		{"x.c", `// test: #{ args = ["x"] }`, "1:10: other text stands before this header"},
		{"x.vb", `' #{ args = ["x"] }`, "1:1: a header is not read after `'`"},
		{"x.c", "/* #{ args = [] */\n}", "1:4: this bracket is never closed: add its `}` before the comment ends with `*/`"},
		{"x.c", "/* #{ timeuot = 1s } */", "1:7: unknown key `timeuot`"},
		{"x.c", "// #{ args = [] }\n\n/* #{ stdin = \"\" } */", "3:4: found `#{` outside the header: a file has one, so move these keys to line 1"},
		{"x.c", "// #{ args = [] } #{ stdin = \"\" }", "1:19: found `#{` outside the header"},
		{"x.c", `// #{ args = [] }, stdin = "x" }`, "1:20: `stdin` stands after the header, which ends with the `}` at 1:17"},
		{"x.c", "// #{ env = { A = 1 } }\n//    files = [\n// ] }", "2:7: `files` stands after the header"},
		{"x.c", "/* #{ args = [] }\n * duration timeout = 1s\n */", "2:13: `timeout` stands after the header"},
		{"x.c", "//\u00a0#{ args = [] }", "1:3: found a no-break space"},
		{"x.c", "// #{\u00a0args = [] }", "1:6: found a no-break space"},
		{"x.c", "// #{ args\u00a0= [] }", "1:11: found a no-break space"},
		{"x.c", "\u200b// #{ args = [] }", "1:1: found U+200B before the header"},
		{"x.c", utf16Of("// é\r\n// #{ args = [] }\r\n", true), "1:1: the file is UTF-16"},
		{"x.c", utf16Of("// #{ args = [] }", false)[2:], "1:1: the file is UTF-16"},
		{"x.c", "// why\r// #{ args = [] }\rcode\r", "1:1: a line ends in CR alone"},
		{"x.c", "code\r// #{\r// args = [] }\r", "1:1: a line ends in CR alone"},
		{"x.c", "// #{\r// args = [] }\r", "1:1: a line ends in CR alone"},
		{"x.tri", `# #{ args = ["x"] }`, "1:3: in a .tri file the header is in no comment"},
		{"x.tri", "// #{\n// args = [] }", "1:4: in a .tri file the header is in no comment"},
		{"x.tri", "// why\n#{ args = [] }", "1:1: only blank lines and `#` comments may stand before the header on line 2"},
		{"x.tri", `# { args = ["x"] }`, "1:3: found `{`, want `#{`"},
		{"x.tri", `{ "args": ["x"] }`, "1:1: found `{`, want `#{`"},
		{"x.tri", `"args": ["x"]`, "1:1: found a text literal, want `#{`"},
		{"x.tri", "#{ args = [] }\n# why\n#{ stdin = \"\" }", "3:1: found `#{` outside the header"},
		{"x.tri", "#{ args = [] }\n  stdin = \"x\"\n}", "2:3: `stdin` stands after the header"},
		{"x.tri", "#{ args = [] }\n  text stdin = \"x\"\n}", "2:8: `stdin` stands after the header"},
		{"x.tri", "\u00a0#{ args = [] }", "1:1: found a no-break space"},
		{"x.tri", utf16Of("#{ args = [] }", true), "1:1: the file is UTF-16"},
		{"x.tri", "# why\r#{ args = [] }\r", "1:1: a line ends in CR alone"},
	} {
		_, err := parse(test.path, []byte(test.src))
		if !errors.As(err, new(*keys.Error)) || !strings.HasPrefix(err.Error(), test.path+":"+test.want) {
			t.Errorf("%q:\n got %v\nwant %s:%s", test.src, err, test.path, test.want)
		}
	}
}

func TestAllErrorsAreReportedAtOnce(t *testing.T) {
	for src, want := range map[string][]string{
		`#{ timeuot = 5s, args: ["x"], pool = 1, pool = "p"
		    requires = ["os:linx", "arch:x64"], steps = [{ stdin = 2 }]
		    cases = [{ name = "a", kind = "nope" }, { name: "b" }, { name = "a" }] }`: {
			"1:4: unknown key `timeuot`: did you mean `timeout`?",
			"1:22: found `:`, want `=` after `args`",
			"1:38: `pool`: found 1, want text",
			"1:41: `pool` is already set on line 1",
			"2:19: `requires`: found \"os:linx\", which is no GOOS: did you mean `os:linux`?",
			"2:30: `requires`: found \"arch:x64\", which is no GOARCH: did you mean `arch:amd64`?",
			"2:62: `stdin`: found 2, want text",
			"3:37: `kind`: found \"nope\"",
			"3:53: found `:`, want `=` after `name`",
			"3:71: case name \"a\" is already used on line 3",
		},
		// What follows an open bracket is not known to be wrong.
		"#{ args = [\"x\"\nstdin = \"\"\npool = \"\" }": {"2:1: found `stdin`, want a value"},
		"#{ args = []\nprint(1)\nprint(2)":              {"2:6: found `(`"},
	} {
		_, err := parse("x.tri", []byte(src))
		got := strings.Split(fmt.Sprint(err), "\n")
		if !slices.EqualFunc(got, want, func(line, want string) bool { return strings.HasPrefix(line, "x.tri:"+want) }) {
			t.Errorf("got\n%v\nwant\n%s", err, strings.Join(want, "\n"))
		}
	}
	_, err := parse("x.tri", []byte("#{ cases = ["+strings.Repeat("{},", 25)+"] }"))
	if !strings.HasSuffix(fmt.Sprint(err), "\n... and 5 more errors") {
		t.Errorf("25 errors: %v", err)
	}
}

func TestTheLinesOfAHeader(t *testing.T) {
	for _, test := range []struct {
		found header.Header
		want  string // its first and last line, and where its key stands
	}{
		{header.Find("x.c", []byte("code\n  // #{\n  //   args = []\n  // }\n// more\n")), "2 4 3:8"},
		{header.Find("x.c", []byte("\uFEFF/* é */\r\n/* #{ args = [] } */")), "2 2 2:7"},
		{header.Find("x.tri", []byte("# why\n\n#{ args = [\n] }\nprint(1)\n")), "3 4 3:4"},
		{header.InComment("x.md", []byte("<!-- #{\n args = [] } -->"), 70), "70 71 71:2"},
		// These are in no file, so they take up none of its lines.
		{header.Keys("k", "args = []"), "0 0 1:1"},
		{header.Keys("k", "\nargs = [] # why"), "0 0 2:1"},
		{header.Keys("k", " #{ args = [] }"), "0 0 1:5"},
	} {
		h := test.found
		if h.Value == nil || len(h.Errs) > 0 {
			t.Errorf("%s: no header: %v", test.want, h.Errs)
		} else if got := fmt.Sprint(h.First, h.Last, h.Value.Field("args").Pos); got != test.want {
			t.Errorf("%s: got %s, want %s", h.Path, got, test.want)
		}
	}
}

func TestKeysThatABraceEndsEarly(t *testing.T) {
	_, err := header.Keys("k", "args = []\n}, pool = \"p\"").Over(nil)
	if got, want := fmt.Sprint(err), "k:2:1: a `}` ends the keys early: remove it"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAHeaderAfterTriCodeIsKeptApart(t *testing.T) {
	for src, want := range map[string]string{
		"print(1)\n#{ args = [] }":          "2:1: a file has one header, before its code: move these keys to the top",
		"#{ }\nprint(1)\n #{ args = [] }":   "3:2: a file has one header, before its code: move these keys to the top",
		"print(\"#{ args = [] }\")\n":       "<nil>",
		"print(1)\n#{ unheardOf = true }\n": "<nil>",
	} {
		if h := header.Find("x.tri", []byte(src)); len(h.Errs) > 0 || fmt.Sprint(h.Stray) != want {
			t.Errorf("%q: got %v and %v, want %s", src, h.Errs, h.Stray, want)
		}
	}
}

func BenchmarkParseWithoutHeader(b *testing.B) {
	src := []byte("// A comment.\n" + strings.Repeat("fun f(a) { print a + 1; } // expect: 2\n", 10_000))
	for b.Loop() {
		if _, err := parse("x.lox", src); err != nil {
			b.Fatal(err)
		}
	}
}
