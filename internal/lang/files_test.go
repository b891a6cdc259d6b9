package lang_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/runtime/tri"
)

func caseSources(tb testing.TB) (paths []string) {
	tb.Helper()
	for _, glob := range []string{"/*.tri", "/refusals/*.tri", "/faults/*.tri", "/programs/*.tri"} {
		dir, _ := filepath.Abs(cases)
		found, err := filepath.Glob(dir + glob)
		if err != nil || len(found) == 0 {
			tb.Fatalf("no cases match %s: %v", glob, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

func TestAFileGivesTheSameHoweverItIsSaved(t *testing.T) {
	for _, path := range caseSources(t) {
		source := read(t, path)
		summary := func(source string) []string {
			got := run(t, caseFile(t, path, source))
			return append(outline("", got.Blocks), got.stdout, got.stderr)
		}
		saved := literal.BOM + strings.ReplaceAll(strings.TrimSuffix(source, "\n"), "\n", "\r\n")
		if diff := cmp.Diff(summary(source), summary(saved)); diff != "" {
			t.Errorf("%s with a BOM, CRLF and no last newline:\n%s", path, diff)
		}
	}
}

func TestARefusedLineCannotDriveTheTerminal(t *testing.T) {
	run(t, program(t, "print(\"é\", \x1b[2J\xff)")).want(t, 65, "1 | print(\"é\", \ufffd[2J\ufffd)\n  |            ^\n")
}

func TestOverlayReplacesModulesAndTestFiles(t *testing.T) {
	dir := writeFiles(t, "a/m.tri", "i64 n = 1")
	path := filepath.Join(dir, "x.tri")
	call := caseFile(t, path, "print(a.m.n)") // one File, under one Tri after another
	for want, overlay := range map[string]map[string][]byte{
		"1\n":  nil,
		"2\n":  {filepath.Join(dir, "a", "m.tri"): []byte("i64 n = 2")},
		"-1\n": {path: []byte("print(-a.m.n)")},
	} {
		if got := runIn(t.Context(), &tri.Runtime{Overlay: overlay}, call); got.stdout != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestAModuleIsReadOnceForEachTri(t *testing.T) {
	dir, runtime := writeFiles(t, "a/m.tri", "i64 n = 1"), new(tri.Runtime)
	runIn(t.Context(), runtime, caseFile(t, filepath.Join(dir, "x.tri"), "print(a.m.n)")).want(t, 0, "1")
	if err := os.Remove(filepath.Join(dir, "a", "m.tri")); err != nil {
		t.Fatal(err)
	}
	runIn(t.Context(), runtime, caseFile(t, filepath.Join(dir, "y.tri"), "print(a.m.n)")).want(t, 0, "1")
}

func TestModulesThatAreOdd(t *testing.T) {
	dir := writeFiles(t, "a/back.tri", "i64 get() { return a.main.n }", "a/folder.tri/x", "", "a/plain", "", "a/bad.tri", "i64 (")
	in := func(source string) outcome { return run(t, caseFile(t, filepath.Join(dir, "a", "main.tri"), source)) }
	in("i64 n = 7; print(a.back.get())").want(t, 0, "7\n")
	in("a.folder.f()").want(t, 65, "a/main.tri:1:1: refused [N.unknown] the module `a.folder` cannot be read: it is not a plain file")
	in("a.plain.inner.f()").want(t, 65, "no project above this file has a/plain/inner.tri")
	in("a.bad.f(a.bad.n)").want(t, 65, "1 refusal in a/bad.tri")
}

func TestFsReadStaysInside(t *testing.T) {
	dir := writeFiles(t, "secret", "outside", "p/a/_test/near", "near", "p/a/far", "far", "p/a/m.tri", "", "alone/own", "own")
	from := func(file, name string) outcome {
		return run(t, caseFile(t, filepath.Join(dir, file), `text s, error err = fs.read("`+name+`"); print([s, text(err)].join(" "))`))
	}
	from("p/a/_test/x.tri", "near").want(t, 0, "near none")
	from("p/a/_test/x.tri", "../far").want(t, 0, "far none")
	from("p/a/_test/x.tri", "a/far").want(t, 0, "far none")
	from("p/a/_test/x.tri", "../../../secret").want(t, 0, "it is outside the project")
	from("alone/x.tri", "own").want(t, 0, "own none")
	if tri.Project(dir) == "" {
		from("alone/x.tri", "../secret").want(t, 0, "it is outside the project")
	}
	if cause := host.Lacks([]string{"symlink"}, ""); cause != "" {
		t.Skip(cause)
	}
	if err := os.Symlink(filepath.Join("..", "secret"), filepath.Join(dir, "p", "link")); err != nil {
		t.Fatal(err)
	}
	from("p/x.tri", "link").want(t, 0, ` error("cannot read \"link\": path escapes`)
}

func TestHasBlocks(t *testing.T) {
	for source, want := range map[string]bool{
		`test("t", fn() { })`:                    true,
		"#{ stdin = \"}\" }\ntest (name, fn() {": true,
		`void f() { test("t", fn() { }) }`:       true,
		`print(1); test("t", fn() { })`:          true,
		`print(1)`:                               false,
		`# test("t", fn() { })`:                  false,
		`print("test(")`:                         false,
		`bool test(u8 n) { return a.m.test(n) }`: false,
		`test = 1`:                               false,
	} {
		if got := tri.HasBlocks([]byte(source)); got != want {
			t.Errorf("HasBlocks(%q) = %v", source, got)
		}
	}
}
