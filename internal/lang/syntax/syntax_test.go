package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

func parse(text string) *syntax.File { return syntax.Parse(&diag.Source{Name: "x.tri", Text: text}) }

func TestSpansAreBytesOfTheSourceAsGiven(t *testing.T) {
	const text = "\uFEFF#{ stdin = \"}\" }\r\nu8 é = -(1 +\r\n f(x).y[0]) # why\r\nif (é > 2) { return } else { é += 1 }"
	var got []string
	for _, s := range parse(text).Stmts {
		syntax.Inspect(s, func(n syntax.Node) bool {
			at := n.Where()
			got = append(got, fmt.Sprintf("%s %s", at.Pos, text[at.Start:at.End]))
			return true
		})
	}
	want := []string{
		"2:1 u8 é = -(1 +\r\n f(x).y[0])", "2:4 é", "2:8 -(1 +\r\n f(x).y[0])", "2:9 (1 +\r\n f(x).y[0])", "2:10 1 +\r\n f(x).y[0]", "2:10 1",
		"3:2 f(x).y[0]", "3:2 f(x).y", "3:2 f(x)", "3:2 f", "3:4 x", "3:9 0",
		"4:1 if (é > 2) { return } else { é += 1 }", "4:5 é > 2", "4:5 é", "4:9 2",
		"4:12 { return }", "4:14 return", "4:28 { é += 1 }", "4:30 é += 1", "4:30 é", "4:35 1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCodeLines(t *testing.T) {
	file := parse(`u8 n = 1 +
    2
# a comment
void f() {
    if (n > 1) {
        print(n); print(n)
    } else if (n > 2) {
    } else {
        assert_fault(fn() {
            return
        })
    }
}
test("t", fn() {
    f()
})`)
	if got, want := file.CodeLines(), []int{1, 5, 6, 7, 9, 10}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#{ a = \"}\" }\n(u8, error) f(text[] x) { repeat (2, u8 i = 0) { x[i] += `a` }; return 1, none }")
	f.Add("test(\"t\", fn() { foreach (v in [{ u8 k = -1.5e3 }]) { if (!v.k) { break } else { assert (v < 1h, \"n\") } } })")
	f.Add("while (true) { u8 a, _ = f(\n) } }) #{")
	f.Fuzz(func(t *testing.T, text string) {
		file := parse(text)
		if len(file.Refusals) > 0 && !strings.HasPrefix(diag.Report(file.Refusals), "x.tri:") {
			t.Error("the report does not name the file")
		}
		for _, s := range file.Stmts {
			outer := s.Where()
			syntax.Inspect(s, func(n syntax.Node) bool {
				if at := n.Where(); at.Start < outer.Start || at.End <= at.Start || at.End > min(outer.End, len(text)) {
					t.Errorf("a %T at %+v is outside its statement at %+v", n, at, outer)
				}
				return true
			})
			if again := parse(text[outer.Start:outer.End]); len(again.Refusals) > 0 && len(file.Refusals) == 0 {
				t.Errorf("the statement %q does not parse alone: %s", text[outer.Start:outer.End], again.Refusals[0].Msg)
			}
		}
	})
}
