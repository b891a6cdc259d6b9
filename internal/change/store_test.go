package change_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
)

// checkout returns the root of a new module.
func checkout(t *testing.T) string {
	t.Helper()
	return filepath.Dir(write(t, filepath.Join(t.TempDir(), "go.mod"), "module m\n"))
}

// saved returns the store's changes as the checkout at root reads them, in the order of their texts.
func saved(t *testing.T, s *change.Store, root string) (edits []change.Edit) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(s.Dir, "*", "*"+change.Ext))
	assert.NilError(t, err)
	for _, file := range files {
		edit, err := change.Decode([]byte(read(t, file)), root)
		assert.NilError(t, err)
		edits = append(edits, edit)
	}
	slices.SortFunc(edits, func(a, b change.Edit) int { return strings.Compare(a.New, b.New) })
	return edits
}

func TestOpen(t *testing.T) {
	root, elsewhere := checkout(t), t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, elsewhere)
	}
	cache, err := os.UserCacheDir()
	assert.NilError(t, err)
	for setting, want := range map[string]string{
		"":        filepath.Join(cache, "trigate", "pending"),
		"out":     filepath.Join(root, "out"),
		elsewhere: elsewhere,
	} {
		s := change.Open(setting, filepath.Join(root, "pkg", "sub"))
		assert.Equal(t, s.Root, root)
		assert.Equal(t, filepath.Dir(s.Dir), want)
	}
	assert.Assert(t, change.Open(elsewhere, root).Dir != change.Open(elsewhere, checkout(t)).Dir)

	off := change.Open(change.Off, root)
	assert.Error(t, off.Save(&change.Edit{}), "pending changes are off")
	off.Clear(filepath.Join(root, "f"), "")
}

func TestACheckoutIsTheNearestModuleOrRepository(t *testing.T) {
	inner := filepath.Join(checkout(t), "inner")
	write(t, filepath.Join(inner, ".git"), "gitdir: elsewhere\n")
	assert.Equal(t, change.CheckoutRoot(filepath.Join(inner, "pkg")), inner)
}

func TestACheckoutHasOneStoreByAnyPath(t *testing.T) {
	needsLinks(t)
	root, dir, link := checkout(t), t.TempDir(), filepath.Join(t.TempDir(), "link")
	assert.NilError(t, os.Symlink(root, link))
	assert.Equal(t, change.Open(dir, link).Dir, change.Open(dir, root).Dir)
}

func TestASavedChangeOpensWholeInAnotherClone(t *testing.T) {
	for _, text := range []string{"", "plain\r\n<&>", "\x89PNG\x00\xff"} {
		in := func(root string) change.Edit {
			return change.Edit{
				Path: filepath.Join(root, "a", "x.expected"), Format: "f", Part: "p", Old: "o", New: text,
				Case: "x.tri/p", FlipsStatus: true,
				Sources: []change.Source{{Path: filepath.Join(root, "a", "x.tri"), Digest: "d"}},
			}
		}
		s, clone := change.Open(t.TempDir(), checkout(t)), t.TempDir()
		edit := in(s.Root)
		assert.NilError(t, s.Save(&edit))
		assert.DeepEqual(t, saved(t, s, clone), []change.Edit{in(clone)})
	}
}

func TestEachPartHasOneChangeUntilItIsCleared(t *testing.T) {
	root, dir := checkout(t), t.TempDir()
	edit := func(file, part, text string) change.Edit {
		return change.Edit{Path: filepath.Join(root, file), Format: "f", Part: part, New: text}
	}
	want := []change.Edit{edit("a/x", "p", "1"), edit("a/x", "q", "2"), edit("a/y", "p", "3"), edit("b/x", "p", "4")}
	s := change.Open(dir, root)
	for _, e := range append([]change.Edit{edit("a/x", "p", "replaced")}, want...) {
		assert.NilError(t, s.Save(&e))
	}
	s.Clear(want[0].Path, "never saved")
	assert.DeepEqual(t, saved(t, s, root), want)
	s.Clear(want[0].Path, want[0].Part)
	assert.DeepEqual(t, saved(t, s, root), want[1:])

	later := change.Open(dir, root)
	var watched []string
	later.Watch = func(dir string) { watched = append(watched, filepath.Dir(dir)) }
	for _, e := range want {
		later.Clear(e.Path, e.Part)
	}
	assert.DeepEqual(t, watched, []string{s.Dir, s.Dir}) // once for a, and once for b
	left, err := os.ReadDir(dir)
	assert.NilError(t, err, "the directory that the user named must stay")
	assert.Equal(t, len(left), 0)
}

func TestSaveRefusesWhatItCannotStore(t *testing.T) {
	s := change.Open(t.TempDir(), checkout(t))
	path := filepath.Join(s.Root, "f")
	assert.Error(t, s.Save(&change.Edit{Path: path, Delete: true}), "a removal is never pending")
	assert.ErrorContains(t, s.Save(&change.Edit{Path: path, Part: "\xff"}), "is not UTF-8")
	assert.ErrorContains(t, s.Save(&change.Edit{Path: "relative"}), "can't make relative")
	assert.Equal(t, len(saved(t, s, s.Root)), 0)
}

func TestDecodeRefuses(t *testing.T) {
	for stored, want := range map[string]string{
		`{"version": 2, "file": ["a later form"]}`: "it has version 2, and this tri reads up to 1",
		`{"version": 1, "file": "f", "format"`:     "it is not a pending change: unexpected end",
		`{"file": "f", "format": "x"}`:             "it lacks",
		`{"version": 1, "format": "x"}`:            "it lacks",
		`{"version": 1, "file": "f"}`:              "it lacks",

		`{"version": 1, "file": "/f", "format": "x"}`:                             `the absolute path "/f"`,
		`{"version": 1, "file": "f", "format": "x", "sources": [{"file": "/s"}]}`: `the absolute path "/s"`,
	} {
		_, err := change.Decode([]byte(stored), t.TempDir())
		assert.ErrorContains(t, err, want, stored)
	}
}
