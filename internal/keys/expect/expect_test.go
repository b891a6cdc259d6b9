package expect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/transcript"
)

const rules = "// #{ expect = [{ pattern = `// out: ?(.*)` }, { pattern = `// fails`, exit = 3 }\n" +
	"// { pattern = `// error: (.*)`, text = \"{file}:{line}: ${1}\", in = \"stderr\", exit = 65 }\n" +
	"// { pattern = `// trace: (.*)`, text = \"${1}\\n[line {line}]\", in = \"stderr\", partial = true }] }\n"

func TestCheck(t *testing.T) {
	for _, test := range []struct {
		body string
		run  transcript.Run
		want string
	}{
		{"a // out: 1\n// out:\nb // out: {line} $1", transcript.Run{Stdout: "1\n\n{line} $1\n"}, ""},
		{"// out: 1\n// out: 2\n", transcript.Run{Stdout: "2\n1\n"}, `4: this line expects "1", but line 1 of stdout is "2"`},
		{"// out: 1\n", transcript.Run{Stdout: "10\n"}, `4: this line expects "1", but line 1 of stdout is "10"`},
		{"// out: 1\n// out: 1\n", transcript.Run{Stdout: "1\n"}, `5: this line expects "1", which is missing from stdout`},
		{"// out: 1\n", transcript.Run{Stdout: "1\n\n"}, `0: line 2 of stdout is "", which no comment expects`},
		{"code\n", transcript.Run{Stderr: "warning\n"}, `0: line 1 of stderr is "warning", which no comment expects`},
		{"\n// error: bad\n", transcript.Run{Exit: 65, Stderr: "x$1.c:5: bad\n"}, ""},
		{"// error: bad\n", transcript.Run{Exit: 1, Stderr: "x$1.c:4: bad\n"}, "4: exit=1, but this line expects exit=65"},
		{"// error: bad\n", transcript.Run{Exit: 65, Stderr: "x$1.c:4: bad\nmore\n"}, `0: line 2 of stderr is "more", which no comment expects`},
		{"// fails\n", transcript.Run{Exit: 3}, ""},
		{"// fails\n", transcript.Run{}, "4: exit=0, but this line expects exit=3"},
		{"// trace: boom\n", transcript.Run{Stderr: "x\nboom\ny\n[line 4]\nz"}, ""},
		{"// trace: boom\n", transcript.Run{Stderr: "boom!\n[line 4]\n"}, `4: this line expects "boom", which is missing from stderr`},
		{"// trace: boom\n", transcript.Run{Stderr: "[line 4]\nboom\n"}, `4: this line expects "[line 4]", which stderr does not have after its line 2`},
	} {
		for _, src := range []string{rules + test.body, "\uFEFF" + strings.ReplaceAll(rules+test.body, "\n", "\r\n")} {
			h := header.Find("x.c", []byte(src))
			file, err := h.Over(nil)
			if err != nil {
				t.Fatal(err)
			}
			want := expect.Read(file.Case(0).Expect, &expect.Source{Name: "x$1.c", Text: []byte(src), First: h.First, Last: h.Last})
			got := ""
			for _, miss := range want.Check([]transcript.Run{test.run}, false) {
				got += fmt.Sprintf("%d: %s", miss.Line, miss.Msg)
			}
			if got != test.want {
				t.Errorf("%q:\n got %s\nwant %s", test.body, got, test.want)
			}
		}
	}
}
