package gosource_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/format/gosource"
)

const head = `package m

import (
	"fmt"
	"strings"
	"testing"

	"example.com/m/check"
	"github.com/MakeNowJust/heredoc"
	"github.com/lithammer/dedent"
	"github.com/trigate/trigate/gatetest/golden"
)

`

// around are the files beside each test: the program, and a helper package.
var around = map[string]string{
	"go.mod": "module example.com/m\n",
	"m.go":   "package m\n\nconst Greeting = \"old\"\n\ntype Page struct{ Title string }\ntype Book struct{ Lines []string }\n",
	"check/check.go": `package check

import g "github.com/trigate/trigate/gatetest/golden"

type Row struct{ Name, Want string }

func Text(t T, row Row) {
	g.Inline(t, f(), row.Want)
}
`,
}

func writeModule(t *testing.T, source string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	assert.NilError(t, os.Mkdir(filepath.Join(dir, "check"), 0o777))
	for name, content := range around {
		assert.NilError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "m_test.go"), []byte(source), 0o666))
	return dir
}

// callIn returns a call whose stack has the lines that are marked /*1*/, /*2*/ and so on,
// with paths as -trimpath gives them. If no line is marked /*1*/, it starts in the helper package.
func callIn(source, test, want string) gosource.Call {
	c := gosource.Call{Test: test, Want: want}
	if !strings.Contains(source, "/*1*/") {
		c.Stack = []runtime.Frame{{File: "example.com/m/check/check.go", Line: 8}}
	}
	for n := range 9 {
		if before, _, ok := strings.Cut(source, "/*"+strconv.Itoa(n)+"*/"); ok {
			c.Stack = append(c.Stack, runtime.Frame{File: "example.com/m/m_test.go", Line: strings.Count(before, "\n") + 1})
		}
	}
	c.Stack = append(c.Stack, runtime.Frame{File: "testing/testing.go", Line: 1})
	return c
}

// rewrite returns the source after a call has got a text.
func rewrite(t *testing.T, source string, c gosource.Call, got string) (string, error) {
	t.Helper()
	p, err := gosource.Load(writeModule(t, source))
	assert.NilError(t, err)
	l, value, err := p.Pick(c).Rewrite(got)
	if err != nil {
		return "", err
	}
	content, err := l.File.With(map[string]string{l.Name: value})
	return string(content), err
}

// edit finds «before→after» in a source. In a source, ' stands for a back quote.
var edit = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

func inTest(body string) string { return "func TestX(t *testing.T) {\n" + body + "\n}\n" }

// table returns a test that runs a subtest with this body for each of the rows.
func table(rows, body string) string {
	return inTest("for _, tc := range []struct{ name, in, want string }{" + rows + "} {\n" +
		"t.Run(tc.name, func(t *testing.T) {\n" + body + "\n})\n}")
}

const inline = "golden.Inline(t, f(tc.in), tc.want) /*1*/"

func TestTheLiteralIsFound(t *testing.T) {
	const mine = `«"old"→"new"»`
	for name, source := range map[string]string{
		"an argument": inTest(`golden.Inline(t, "old", "old")` + "\ngolden.Inline(t, f(), " + mine + ") /*1*/"),
		"a constant":  "const want = " + mine + "\n" + inTest("golden.Inline(t, f(), (want)) /*1*/"),
		"a variable that is set again": inTest("want := \"old\"\ngolden.Inline(t, f(), want)\nwant = " + mine +
			"\ngolden.Inline(t, f(), want) /*1*/\nwant = f()"),
		"a shadowed variable": "var want = \"old\"\n" + inTest("want := "+mine+"\ngolden.Inline(t, f(), want) /*1*/"),
		"bytes":               inTest("want := []byte(" + mine + ")\ngolden.Inline(t, f(), string(want)) /*1*/"),
		"a row by its name":   table(`{"a", "b", "old"}, {"b", "a", `+mine+`}, {name: "c", want: f()}`, inline),
		"a row by its value":  table(`{"b", "", "other"}, {"b", "", `+mine+`}`, "tc := tc\n"+inline),
		"a row that is shown": table(`{"b", "", `+mine+`}`, "if tc.want != \"\" { t.Logf(\"%s\", tc.want) }\n"+inline),
		"a row of a map": inTest(`rows := map[string]*struct{ want string }{"a": {"old"}, "b": {` + mine + "}}\n" +
			"for name, tc := range rows { t.Run(name, func(t *testing.T) {\ngolden.Inline(t, f(), tc.want) /*1*/\n}) }"),
		"a row by its index": inTest(`rows := []struct{ name, want string }{{"a", "old"}, {"b", ` + mine + "}}\n" +
			"for i := range rows { t.Run(rows[i].name, func(t *testing.T) {\ngolden.Inline(t, f(), rows[i].want) /*1*/\n}) }"),
		"a constant index": inTest(`wants := []string{"old", ` + mine + "}\ngolden.Inline(t, f(), wants[1]) /*1*/"),
		"an appended row, embedded": "type out struct{ want string }\ntype row struct { name string; out }\n" +
			inTest("var rows []row\nrows = append(rows, row{\"a\", out{\"old\"}})\nrows = append(rows, row{\"b\", out{"+mine+"}})\n"+
				"for _, tc := range rows { t.Run(fmt.Sprintf(\"%s\", tc.name+\"\"), func(t *testing.T) {\n"+
				"golden.Inline(t, f(), tc.want) /*1*/\n}) }"),
		"rows from functions": "type row struct{ name, want string }\nfunc of(n, w string) row { return row{n, w} }\n" +
			"func rows() []row { return []row{of(\"a\", \"old\"), of(\"b\", " + mine + ")} }\n" +
			inTest("for _, tc := range rows() { t.Run(tc.name, func(t *testing.T) {\ngolden.Inline(t, f(), tc.want) /*1*/\n}) }"),
		"a helper's parameter": "func is(t *testing.T, want string) {\ngolden.Inline(t, f(), want) /*1*/\n}\n" +
			inTest("is(t, \"old\")\nis(t, "+mine+") /*2*/"),
		"a closure's parameter": inTest("is := func(want string) { golden.Inline(t, f(), want) } /*1*/\nis(\"old\")\nis(" +
			mine + ") /*2*/"),
		"a helper that starts a subtest": "func is(t *testing.T, name, want string) {\nt.Run(name, func(t *testing.T) {\n" +
			"golden.Inline(t, f(), want) /*1*/\n})\n}\nfunc TestOther(t *testing.T) { is(t, \"b\", \"old\") }\n" +
			inTest("is(t, \"a\", \"old\")\nis(t, \"b\", "+mine+")"),
		"a method as the subtest": "type row struct{ name, want string }\n" +
			"func (r row) run(t *testing.T) {\ngolden.Inline(t, f(), r.want) /*1*/\n}\n" +
			inTest("for _, tc := range []row{{\"a\", \"old\"}, {\"b\", "+mine+"}} { t.Run(tc.name, tc.run) }"),
		"a helper package": inTest("check.Text(t, check.Row{Want: \"old\"})\ncheck.Text(t, check.Row{Want: " + mine + "}) /*2*/"),
	} {
		t.Run(name, func(t *testing.T) { checkRewrite(t, source, "old", "new") })
	}
}

func checkRewrite(t *testing.T, source, want, got string) {
	t.Helper()
	source = head + strings.ReplaceAll(source, "'", "`")
	before := edit.ReplaceAllString(source, "$1")
	after, err := rewrite(t, before, callIn(before, "TestX/b", want), got)
	assert.NilError(t, err)
	assert.Equal(t, after, edit.ReplaceAllString(source, "$2"))
}

func TestTheLiteralKeepsItsStyle(t *testing.T) {
	for _, c := range []struct{ row, want, got string }{
		{`want: «'old'→'a"b'»`, "old", `a"b`},
		{`want: «'old'→"a\rb"»`, "old", "a\rb"},
		{`want: «"old"→"a\nb"»`, "old", "a\nb"},
		{"want: «\"\"→'a\nb\n'»", "", "a\nb\n"},
		{"want: «'old'→'a\n' + \"'\" + 'b' + \"'\"»", "old", "a\n`b`"},
		{"want: «\"a\\n\" +\n\"b\"→\"a\\n\" +\n\t\"c\\n\" +\n\t\"d\"»", "a\nb", "a\nc\nd"},
		{"want: '\n«a→b\nc»'[1:]", "a", "b\nc"},
		{"want: strings.TrimSpace('\n«a→b»\n\t')", "a", "b"},
		{`want: fmt.Sprintf("%s «is→100%% was» %d", "x", 7)`, "x is 7", "x 100% was 7"},
		{"want: heredoc.Doc('\n\t\ta\n\t\t\n\t\t  «b→c\n\n\t\td»\n\t')", "a\n\n  b\n", "a\n\n  c\n\nd\n"},
		{"want: heredoc.Docf('\n\t\t%[1]s«a→b%[1]s»%[1]s\n\t', \"'\")", "`a`\n", "`b``\n"},
		{"want: dedent.Dedent('\n\t\t«a→b»\n\t')", "\na\n", "\nb\n"},
		{`in: "x"«→, want: "new"»`, "", "new"},
		{"\n\tin: \"x\", // why\n«→\twant: \"new\",\n»", "", "new"},
	} {
		t.Run(c.row, func(t *testing.T) {
			checkRewrite(t, table(`{name: "a"}, {name: "b", `+c.row+"}", inline), c.want, c.got)
		})
	}
	t.Run("a call at the assertion", func(t *testing.T) {
		source := table("{want: '\n\t«a→b»\n'}", "golden.Inline(t, f(), heredoc.Doc(tc.want)) /*1*/")
		checkRewrite(t, strings.Replace(source, "{want:", `{name: "b", want:`, 1), "a\n", "b\n")
	})
}

func TestDoubtIsARefusal(t *testing.T) {
	for _, c := range []struct{ source, got, why string }{
		{table(`{"b", "1", "old"}, {"b", "2", "old"}`, inline), "new", "may be the one at m_test.go:15 or at"},
		{table(`{"b", "1", "old"}, {"b", "2", g()}`, inline), "new", "may be the one at"},
		{table(`{"b", "1", "old"}`, "if linux { tc.want = \"old\" }\n"+inline), "new", "may be the one at"},
		{table(`{"b", "1", "other"}`, inline), "new", "no literal that leads to this call"},
		{table(`{"b", "", g("old")}`, inline), "new", "is in a call of g, whose result cannot be checked"},
		{table(`{"b", "", "o" + g()}`, inline), "new", "is computed"},
		{table(`{"b", "", "o" + /* why */ "ld"}`, inline), "new", "comment among its pieces"},
		{table(`{"b", "", heredoc.Doc("\n\told")}`, inline), "  new", "a call that cannot give the result"},
		{table(`{"b", "", strings.TrimSpace("old")}`, inline), "new\n", "a call that cannot give the result"},
		{table(`{"b", "", Greeting}`, inline), "new", "is not in a _test.go file"},
		{table(`{"b", "", "old"}`, "golden.Inline(t, f(tc.want), tc.want) /*1*/"), "new", "may be an input"},
		{table(`{"b", "", "old"}`, "in := tc.want\n"+inline+"\nf(in)"), "new", "may be an input"},
		{"const s = \"old\"\n" + table(`{"b", s, s}`, inline), "new", "may be an input"},
		{inTest("s := heredoc.Doc(\"old\")\ngolden.Inline(t, f(s), s) /*1*/"), "new", "may be an input"},
		{inTest("s := []string{\"old\"}\ngolden.Inline(t, f(s), s[0]) /*1*/"), "new", "may be an input"},
		{inTest("s := []string{\"old\"}\ngolden.Inline(t, f(s[:1]), s[0]) /*1*/"), "new", "may be an input"},
		{inTest("s := [][]string{{\"old\"}}\ngolden.Inline(t, f(s), s[0][0]) /*1*/"), "new", "may be an input"},
		{inTest("s := []string{\"old\"}\nb := Book{Lines: s}\ngolden.Inline(t, f(b), s[0]) /*1*/"), "new", "may be an input"},
		{inTest("s := []string{\"old\"}\ncmd.Args = s\ngolden.Inline(t, f(), s[0]) /*1*/"), "new", "may be an input"},
		{inTest("p := struct{ Name string }{\"old\"}\ngolden.Inline(t, f(&p), p.Name) /*1*/"), "new", "may be an input"},
		{inTest("p := Page{Title: \"old\"}\ngolden.Inline(t, f(p), p.Title) /*1*/"), "new", "may be an input"},
		{"type fake struct{ s string }\nfunc (k fake) String() string { return k.s }\n" +
			inTest("k := fake{\"old\"}\ngolden.Inline(t, f(k), k.s) /*1*/"), "new", "may be an input"},
		{table(`{"b", "", "old"}`, "if tc.want != \"\" {\n"+inline+"\n}"), "", "is empty, and that would change"},
		{inTest("for want := range map[string]int{\"old\": 1} {\ngolden.Inline(t, f(), want) /*1*/\n}"), "new", "key of a map"},
		{inTest("same := golden.Inline\nsame(t, f(), \"old\") /*1*/"), "new", "is not found in the source"},
		// The name is that of another row than the text.
		{inTest("rows := []struct{ name, want string }{{\"a\", \"old\"}, {\"b\", \"old\"}}\n" +
			"for _, x := range rows { for _, y := range rows { t.Run(x.name, func(t *testing.T) {\n" +
			"golden.Inline(t, f(), y.want) /*1*/\n}) } }"), "new", "may be the one at"},
	} {
		source := head + c.source
		_, err := rewrite(t, source, callIn(source, "TestX/b", "old"), c.got)
		assert.Check(t, err != nil && strings.Contains(err.Error(), c.why), "found %v, want %q, for:\n%s", err, c.why, c.source)
	}
}

func TestARowThatLosesItsTypeMayBeAnInput(t *testing.T) {
	const row = "type row struct{ name, want string }\n"
	sourceOf := func(declared, use string) string {
		return row + declared + "\n" + inTest("rows := []row{{\"b\", «\"old\"→\"new\"»}}\n"+
			"for _, tc := range rows {\n"+use+"\ngolden.Inline(t, f(), tc.want) /*1*/\n}")
	}
	for _, c := range []struct{ declared, use string }{
		{"", "var v any = tc; f(v)"},
		{"", "var v any; v = &tc; f(v)"},
		{"", "var v fmt.Stringer = tc; f(v)"},
		{"", "var v any; for _, v = range rows { f(v) }"},
		{"", "var v []any; v = append(v, tc); f(v)"},
		{"", "v := map[string]any{}; v[\"k\"] = tc; f(v)"},
		{"", "v := make(chan any, 1); v <- tc; f(<-v)"},
		{"", "run := func(v any) { f(v) }; run(tc)"},
		{"func run(n int, v any) { f(v) }", "run(1, tc)"},
		{"func run(v ...any) { f(v) }", "run(1, rows)"},
		{"func run[T any](v []T) { f(v) }", "run(rows)"},
		{"func boxed(r row) any { return r }", "f(boxed(tc))"},
		{"type job struct{ name string; v any }", "j := job{v: tc}; f(j.v)"},
		{"type job struct{ name string; v any }", "j := job{\"\", tc}; f(j.v)"},
	} {
		source := head + edit.ReplaceAllString(sourceOf(c.declared, c.use), "$1")
		_, err := rewrite(t, source, callIn(source, "TestX", "old"), "new")
		assert.Check(t, err != nil && strings.Contains(err.Error(), "may be an input"), "%s %s: %v", c.declared, c.use, err)
	}
	// A row that keeps its type is still followed.
	checkRewrite(t, sourceOf("func run(v any, r ...row) { f(v, r[0].name) }\ntype job struct{ v any; r row }",
		"var r row = tc; _ = r; run(tc.name, tc); j := job{r: tc}; f(j.r.name); t.Log(tc)"), "old", "new")
}

func TestAFunctionForEachSystemIsNotFollowed(t *testing.T) {
	const twin = "func want() string { return \"old\" }\n"
	source := head + twin + inTest("golden.Inline(t, f(), want()) /*1*/")
	dir := writeModule(t, source)
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "a_plan9_test.go"), []byte("package m\n"+twin), 0o666))
	p, err := gosource.Load(dir)
	assert.NilError(t, err)
	_, _, err = p.Pick(callIn(source, "TestX", "old")).Rewrite("new")
	assert.ErrorContains(t, err, "is in a call of want")
}
