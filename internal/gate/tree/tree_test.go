package tree

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/keys/host"
)

func write(t *testing.T, dir, content string, names ...string) {
	t.Helper()
	for _, name := range names {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func checkGlobs(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	view := New(dir).View()
	for pattern, want := range want {
		if files, err := view.Glob(pattern); err != nil || strings.Join(files, " ") != want {
			t.Errorf("Glob(%q) = %q, %v; want %q", pattern, files, err, want)
		}
	}
}

func TestGlob(t *testing.T) {
	root := t.TempDir()
	write(t, root, "", "a.go", "ci/b.go", "ci/.hidden", "ci/sub/c.go", "ci/sub/[id].ts", "ci/.gate/d.go", ".git/e.go")
	checkGlobs(t, filepath.Join(root, "ci"), map[string]string{
		"b.go":           "b.go",
		"./sub/":         "sub/[id].ts sub/c.go",
		"**/*.go":        "b.go sub/c.go",
		"**":             ".hidden b.go sub/[id].ts sub/c.go",
		".":              ".hidden b.go sub/[id].ts sub/c.go",
		"..":             "../a.go .hidden b.go sub/[id].ts sub/c.go",
		"../**/*.go":     "../a.go b.go sub/c.go",
		"{b,sub/c,b}.go": "b.go sub/c.go",
		`sub/\[id\].ts`:  "sub/[id].ts",
		".gate/*.go":     ".gate/d.go",
		"none/**":        "",
		"b.go/*":         "",
		"b.go/x":         "",

		filepath.ToSlash(root) + "/*.go": filepath.ToSlash(root) + "/a.go",
	})
}

func TestGlobAndLinks(t *testing.T) {
	if cause := host.Lacks([]string{"symlink"}, ""); cause != "" {
		t.Skip(cause)
	}
	root := t.TempDir()
	write(t, root, "", "src/a.go", "lib/b.go")
	for link, target := range map[string]string{"src/lib": "../lib", "src/c.go": "a.go", "src/gone.go": "nowhere", "lib/loop": "."} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	checkGlobs(t, root, map[string]string{
		"src":          "src/a.go src/c.go src/gone.go src/lib/b.go",
		"src/**":       "src/a.go src/c.go src/gone.go src/lib/b.go",
		"src/lib/*.go": "src/lib/b.go",
		"**/*.go":      "lib/b.go src/a.go src/c.go src/gone.go",
	})
	tree := New(root)
	before := list(t, tree.View(), "src")
	write(t, root, "new", "src/nowhere", "lib/b.go")
	want := []string{"src/gone.go changed", "src/lib/b.go changed", "src/nowhere is new"}
	if got := list(t, tree.Refresh(), "src").Changes(before.Text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGlobLeavesPipesAlone(t *testing.T) {
	root := t.TempDir()
	write(t, root, "", "a")
	if err := exec.CommandContext(t.Context(), "mkfifo", filepath.Join(root, "pipe")).Run(); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs mkfifo")
	}
	checkGlobs(t, root, map[string]string{"*": "a", "pipe": ""})
}

func list(t *testing.T, view *View, pattern string, except ...string) *Listing {
	t.Helper()
	listing, err := view.List(pattern, except)
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

func TestListing(t *testing.T) {
	root := t.TempDir()
	write(t, root, "", "a b", "c", "d.log")
	tree := New(root)
	// Receipts contain the digest of this text, so it must never change.
	const empty = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	before := list(t, tree.View(), "*", "*.log")
	if want := empty + " \"a b\"\n" + empty + " \"c\"\n"; string(before.Text) != want || before.Digest != Sum([]byte(want)) {
		t.Errorf("got %+v", before)
	}
	if all := list(t, tree.View(), "*"); all.Files != 3 {
		t.Errorf("one leaf's exceptions reached another: %s", all.Text)
	}

	write(t, root, "x", "a b")
	if err := os.Rename(filepath.Join(root, "c"), filepath.Join(root, "e")); err != nil {
		t.Fatal(err)
	}
	if again := list(t, tree.View(), "a*"); !strings.HasPrefix(string(again.Text), empty) {
		t.Errorf("one view hashed a file twice")
	}
	want := []string{"a b changed", "e is new", "c is gone"}
	if got := list(t, tree.Refresh(), "*", "*.log").Changes(before.Text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVanishedFileIsAnError(t *testing.T) {
	root := t.TempDir()
	write(t, root, "", "a", "b")
	view := New(root).View()
	if _, err := view.Glob("*"); err != nil || os.Remove(filepath.Join(root, "a")) != nil {
		t.Fatal(err)
	}
	if listing, err := view.List("*", nil); err == nil {
		t.Errorf("got %+v", listing)
	}
}

func TestHashesOutliveAViewOnlyWithTheirStamp(t *testing.T) {
	root := t.TempDir()
	file, tree := filepath.Join(root, "a"), New(root)
	digest := func() string {
		digest, err := tree.Refresh().Digest(file)
		if err != nil {
			t.Fatal(err)
		}
		return digest
	}
	write(t, root, "one", "a")
	stamp, _ := StampOf(file)
	tree.hashes[file] = hashed{stamp: stamp, digest: "remembered"}
	if got := digest(); got != "remembered" {
		t.Errorf("an unchanged file was read again: %s", got)
	}
	write(t, root, "other", "a")
	if got := digest(); got != Sum([]byte("other")) {
		t.Errorf("a changed file has the digest %s", got)
	}
	if err := os.Chmod(file, 0o755); err != nil || runtime.GOOS != "windows" && digest() != Sum([]byte("other"))+"*" {
		t.Errorf("the right to execute does not count: %v", err)
	}
}

func TestCheckout(t *testing.T) {
	if cause := host.Lacks([]string{"exec:git"}, ""); cause != "" {
		t.Skip(cause)
	}
	root := t.TempDir()
	write(t, root, "", "ci/plan", "a b")
	tree := New(filepath.Join(root, "ci"))
	for _, args := range []string{"init -q ..", "config status.showUntrackedFiles no", "add ..", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm one"} {
		if _, err := tree.git(strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	head, err := tree.Resolve("HEAD")
	write(t, root, "x", "a b", "new/file", ".gate/log", "ci/.gate/log")
	want := []Change{{"a b", filepath.Join(root, "a b"), false}, {"new/file", filepath.Join(root, "new/file"), true}}
	if got := tree.View().Checkout(); err != nil || got.Commit != head || !slices.Equal(got.Changes, want) {
		t.Errorf("got %+v, want %s %v (%v)", got, head, want, err)
	}
	if commit, err := tree.Resolve("--all"); err == nil {
		t.Errorf("a flag resolved to %s", commit)
	}
}

func TestSources(t *testing.T) {
	if cause := host.Lacks([]string{"exec:git"}, ""); cause != "" {
		t.Skip(cause)
	}
	root := t.TempDir()
	write(t, root, "*.tmp\n", ".gitignore")
	write(t, root, "", "ci/plan", "ci/out/tracked", "fixture/.gate/log", "tracked.tmp", "deleted")
	tree := New(filepath.Join(root, "ci"), "out")
	for _, args := range []string{"init -q ..", "add -f .."} {
		if _, err := tree.git(strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	write(t, root, "", "a new", "ignored.tmp", "ci/out/made", "ci/outer", "ci/.gate/log", "other/.gate/log")
	if err := os.Remove(filepath.Join(root, "deleted")); err != nil {
		t.Fatal(err)
	}
	got := strings.ReplaceAll(strings.Join(list(t, tree.View(), Sources).Changes(nil), ", "), " is new", "")
	if want := "../.gitignore, ../a new, ../fixture/.gate/log, ../tracked.tmp, out/tracked, outer, plan"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMatcherAgreesWithGlob(t *testing.T) {
	root := t.TempDir()
	write(t, root, "", "a.go", "ci/b.go", "ci/sub/c.go", "ci/sub/[id].ts", "ci/subway", "cider/d.go")
	tree := New(filepath.Join(root, "ci"))
	all, _ := tree.View().Glob("..")
	for _, pattern := range []string{"b.go", "./sub/", "s*", "**/*.go", "**", ".", "..", "../*.go", "../**/*.go", "{b,sub/c}.go", `sub/\[id\].ts`, "none/**"} {
		want, err := tree.View().Glob(pattern)
		got := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !tree.Matcher([]string{pattern}).Match(tree.Abs(name)) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s matches %q, but finds %q (%v)", pattern, got, want, err)
		}
	}
}
