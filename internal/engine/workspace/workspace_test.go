package workspace_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/sys/envvar"
)

func TestTheDiskIsTouchedOnlyWhileItIsNeeded(t *testing.T) {
	spec, temp := caseIn(t, "x", "", nil), t.TempDir()
	pool := newPool(t, temp)
	unused := pool.New(spec)
	_, literals := unused.End(always)
	assert.Equal(t, len(literals), 0)
	assert.NilError(t, unused.Mask(strings.ToUpper))
	dir, rerun, err := unused.Keep(nil)
	assert.NilError(t, err)
	assert.Equal(t, dir+rerun, "")
	unused.Release(true)
	_, err = unused.Dir()
	assert.ErrorContains(t, err, "the case has ended")
	assert.DeepEqual(t, readTree(t, temp), tree{})

	dirOf(t, pool.New(spec))
	assert.Assert(t, len(readTree(t, temp)) > 0)
	assert.NilError(t, pool.Close())
	assert.DeepEqual(t, readTree(t, temp), tree{})
}

func TestATemporaryDirectoryThatIsMissing(t *testing.T) {
	spec := caseIn(t, "x", "", nil)
	_, err := newPool(t, filepath.Join(t.TempDir(), "none")).New(spec).Environ()
	assert.ErrorContains(t, err, "making the work directory: ")
}

func TestTheEnvironmentIsTheCasesOwn(t *testing.T) {
	t.Setenv("NOT_INHERITED", "1")
	w := open(t, caseIn(t, "x", "", nil))
	env, err := w.Environ()
	assert.NilError(t, err)
	root := filepath.Dir(dirOf(t, w))
	for name, want := range map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": filepath.Join(root, "home"), "TMPDIR": filepath.Join(root, "tmp"),
		"TZ": "UTC", "NOT_INHERITED": "",
	} {
		assert.Equal(t, envvar.Get(env, name), want, name)
	}
}

func TestNoCaseSeesWhatAnEarlierOneLeft(t *testing.T) {
	needsUnix(t)
	outside := tree{"mine": "1"}.write(t, t.TempDir())
	files := func(t *testing.T, root string) {
		t.Helper()
		tree{"work/d/f": "", "home/f": "", "tmp/link": "-> " + outside}.write(t, root)
		assert.NilError(t, os.Chmod(filepath.Join(root, "work", "d"), 0o500))
	}
	for name, c := range map[string]struct {
		leave         func(t *testing.T, root string)
		reuse, reused bool
	}{
		"files":                  {files, true, true},
		"code that is abandoned": {files, false, false},
		"a file beside the three": {reuse: true, leave: func(t *testing.T, root string) {
			t.Helper()
			tree{"zzz": ""}.write(t, root)
		}},
		"a directory under another name": {reuse: true, leave: func(t *testing.T, root string) {
			t.Helper()
			assert.NilError(t, os.Rename(filepath.Join(root, "tmp"), filepath.Join(root, "temp")))
		}},
		"a link in a directory's place": {reuse: true, leave: func(t *testing.T, root string) {
			t.Helper()
			assert.NilError(t, os.Remove(filepath.Join(root, "home")))
			tree{"home": "-> " + outside}.write(t, root)
		}},
		"another mode": {reuse: true, leave: func(t *testing.T, root string) {
			t.Helper()
			assert.NilError(t, os.Chmod(filepath.Join(root, "home"), 0o755))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			spec, pool := caseIn(t, "x", "", nil), newPool(t, t.TempDir())
			first := pool.New(spec)
			old := filepath.Dir(dirOf(t, first))
			opened, err := os.Open(old) // while it is open, no new directory gets its number
			assert.NilError(t, err)
			defer opened.Close() //nolint:errcheck // only read
			c.leave(t, old)
			first.End(always)
			first.Release(c.reuse)

			root := filepath.Dir(dirOf(t, pool.New(spec)))
			assert.DeepEqual(t, readTree(t, root), tree{"home/": "", "tmp/": "", "work/x": source})
			assert.DeepEqual(t, readTree(t, outside), tree{"mine": "1"})
			assert.Assert(t, root != old && len(root) == len(old), "%s follows %s", root, old)
			_, err = os.Stat(old)
			assert.ErrorIs(t, err, os.ErrNotExist)
			before, _ := opened.Stat()
			after, _ := os.Stat(root)
			assert.Equal(t, os.SameFile(before, after), c.reused)
		})
	}
}

func TestWhatMustBeUndoneIsUndoneOnce(t *testing.T) {
	w := open(t, caseIn(t, "x", "", nil))
	var done []string
	note := func(what string) func() { return func() { done = append(done, what) } }
	w.Cleanup(note("first clean-up"))
	w.Linger(note("process"))
	w.Cleanup(note("second clean-up"))
	assert.Equal(t, len(done), 0)
	w.EndProcesses()
	w.EndProcesses()
	cleanups, _ := w.End(always)
	for _, cleanup := range cleanups {
		cleanup()
	}
	w.Linger(note("late process"))
	w.Cleanup(note("late clean-up"))
	w.EndProcesses()
	assert.DeepEqual(t, done, []string{"process", "second clean-up", "first clean-up", "late process", "late clean-up"})
}

// standIn returns what stands for exactly that text, or "".
func standIn(literals []workspace.Literal, text string) string {
	if i := slices.IndexFunc(literals, func(l workspace.Literal) bool { return l.Text == text }); i >= 0 {
		return literals[i].With
	}
	return ""
}

func TestEachSpellingOfADirectoryIsScrubbed(t *testing.T) {
	needsUnix(t)
	spec := caseIn(t, "a b&c/x", `inputs = ["../f"]`, tree{"f": ""})
	temp, err := filepath.EvalSymlinks(tree{"real/": "", "link": "-> real"}.write(t, t.TempDir()))
	assert.NilError(t, err)
	w := newPool(t, temp+"/link").New(spec)
	root := filepath.Dir(filepath.Dir(dirOf(t, w)))
	assert.Assert(t, strings.HasPrefix(root, temp+"/real/"), root)
	slashesAs := func(with string) string { return strings.ReplaceAll(root+"/work/", "/", with) }
	for text, want := range map[string]string{
		root + "/work/a b&c":           "$WORK",
		root + "/work":                 "$WORK/..",
		root + "/home":                 "$HOME",
		root + "/tmp":                  "$TMPDIR",
		root:                           "",
		root + `/work/a b\u0026c`:      "$WORK",
		slashesAs(`\/`) + `a b\u0026c`: "$WORK",
		root + "/work/a%20b&c":         "$WORK",
		slashesAs("%2F") + "a%20b&c":   "$WORK",
		slashesAs("%2F") + "a+b%26c":   "$WORK",

		strings.Replace(root, "/real/", "/link/", 1) + "/home": "$HOME",
	} {
		assert.Equal(t, standIn(w.Literals("at "+text+"."), text), want, text)
	}
}

func TestTheCasesOwnDirectoryIsScrubbedInPlace(t *testing.T) {
	spec := caseIn(t, "link/x", "", tree{"real/": "", "link": "-> real"})
	spec.InPlace = true
	w := open(t, spec)
	dir := dirOf(t, w)
	resolved, err := filepath.EvalSymlinks(dir)
	assert.NilError(t, err)
	for _, text := range []string{dir, resolved} {
		assert.Equal(t, standIn(w.Literals(text), text), "$WORK")
	}
}

func TestScrub(t *testing.T) {
	w := open(t, caseIn(t, "x", "", nil))
	dirOf(t, w)
	w.Scrub("8080", "$PORT")
	w.Scrub("", "$NOTHING")
	w.Scrub("4711", "$PID")
	assert.DeepEqual(t, w.Literals("on port 8080"), []workspace.Literal{{Text: "8080", With: "$PORT"}})
	_, literals := w.End(func(string) bool { return false })
	assert.DeepEqual(t, literals, []workspace.Literal{{Text: "8080", With: "$PORT"}, {Text: "4711", With: "$PID"}})
	w.Scrub("late", "$LATE")
	assert.Equal(t, len(w.Literals("late")), 0)
}
