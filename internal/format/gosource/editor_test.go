package gosource_test

import (
	"go/format"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/format/gosource"
)

var bits = []string{
	"a", "word", " ", "\t", "\n", "\n", "\r", "\r\n", "`", `"`, `\`, "\x00", "\xff", "\x1b", "\uFEFF", "\u2028", "é", "%s", "//", "*/",
}

func TestAnyStringIsRecordedInAnyStyle(t *testing.T) {
	random := rand.New(rand.NewPCG(30, 1))
	rows := []string{`want: "old"`, "want: `old`", "want: \"o\" +\n\"ld\"", "want: `\nold`[1:]", `in: "x"`}
	savings := []func(string) string{
		func(s string) string { return s },
		strings.NewReplacer("\n", "\r\n").Replace,
		func(s string) string { return "\uFEFF" + strings.TrimSuffix(s, "\n") },
	}
	for range 120 {
		got := ""
		for range random.IntN(12) {
			got += bits[random.IntN(len(bits))]
		}
		row, save := rows[random.IntN(len(rows))], savings[random.IntN(len(savings))]
		plain, err := format.Source([]byte(head + table("\n{name: \"a\", want: `x\ny`}, // one\n{\nname: \"b\", // two\n"+row+", // three\n},\n", inline)))
		assert.NilError(t, err)
		want := "old"
		if !strings.Contains(row, "want") {
			want = ""
		}
		source := save(string(plain))
		once, err := rewrite(t, source, callIn(source, "TestX/b", want), got)
		assert.NilError(t, err, "%q in %s", got, row)
		// The literal is found only if it now has that value.
		twice, err := rewrite(t, once, callIn(once, "TestX/b", got), got)
		assert.NilError(t, err, "%q in %s", got, row)
		assert.Equal(t, twice, once)
		formatted, err := format.Source([]byte(strings.ReplaceAll(strings.TrimPrefix(once, "\uFEFF"), "\r\n", "\n")))
		assert.NilError(t, err)
		assert.Equal(t, once, save(string(formatted)))
	}
}

func TestPendingEdits(t *testing.T) {
	source := head + table(`{name: "a", in: "rm -r"}, {name: "b", in: "y", want: "old"}`, inline)
	path := filepath.Join(writeModule(t, source), "m_test.go")
	p, err := gosource.Load(filepath.Dir(path))
	assert.NilError(t, err)
	editOf := func(test, want string) change.Edit {
		l, value, err := p.Pick(callIn(source, test, want)).Rewrite("new\nlines")
		assert.NilError(t, err)
		return l.Edit(value)
	}
	apply := func(content string, edits ...change.Edit) error {
		assert.NilError(t, os.WriteFile(path, []byte(content), 0o666))
		for _, e := range edits {
			if err := change.Apply(new(gosource.Editor), []change.Edit{e}); err != nil {
				return err
			}
		}
		return nil
	}
	a, b := editOf("TestX/a", ""), editOf("TestX/b", "old")
	assert.NilError(t, apply(source, a, b), "one that is accepted leaves the other usable")
	assert.NilError(t, apply(source+"\nfunc other() {}\n", b, a))
	assert.ErrorIs(t, apply(strings.Replace(source, `{name: "a"`, `{name: "new"}, {name: "a"`, 1), a), change.ErrStale)
	assert.ErrorIs(t, apply(strings.Replace(source, `"y"`, `"z"`, 1), b), change.ErrStale)
	assert.ErrorIs(t, apply(strings.Replace(source, `"old"`, `"mine"`, 1), b), change.ErrStale)

	input := a
	input.Part, input.Old = strings.TrimSuffix(a.Part, "want")+"in", ""
	assert.ErrorContains(t, apply(source, input), "no expected text at")
	program := a
	program.Path = filepath.Join(filepath.Dir(path), "m.go")
	assert.ErrorContains(t, apply(source, program), "no Go test")
}

func TestAChangeIsStaleOnceItsKeyIsEdited(t *testing.T) {
	source := head + inTest("for in, want := range map[string]string{\"ada\": \"old\"} {\n"+
		"golden.Inline(t, f(in), want) /*1*/\n}")
	path := filepath.Join(writeModule(t, source), "m_test.go")
	p, err := gosource.Load(filepath.Dir(path))
	assert.NilError(t, err)
	l, value, err := p.Pick(callIn(source, "TestX", "old")).Rewrite("Hello, ada")
	assert.NilError(t, err)
	assert.NilError(t, os.WriteFile(path, []byte(strings.Replace(source, "ada", "bob", 1)), 0o666))
	assert.ErrorIs(t, change.Apply(new(gosource.Editor), []change.Edit{l.Edit(value)}), change.ErrStale)
}

func TestStoredChangesOfVersion1(t *testing.T) {
	root := t.TempDir()
	assert.NilError(t, os.CopyFS(root, os.DirFS("testdata/v1/checkout")))
	files, err := filepath.Glob("testdata/v1/pending/*.json")
	assert.NilError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		assert.NilError(t, err)
		e, err := change.Decode(data, root)
		assert.NilError(t, err)
		assert.Equal(t, e.Format, gosource.Name)
		assert.NilError(t, change.Apply(new(gosource.Editor), []change.Edit{e}), file)
	}
	content, err := os.ReadFile(filepath.Join(root, "m_test.go"))
	assert.NilError(t, err)
	for _, text := range []string{`"a", "new a"}`, "want: `new b`}, // a comment", `in: "c", want: "new c"}`} {
		assert.Check(t, strings.Contains(string(content), text), "no %s in:\n%s", text, content)
	}
}
