package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/transcript"
)

func anySize(int64) error { return nil }

func TestOutputsAreSortedAndReadOnce(t *testing.T) {
	w := open(t, caseIn(t, "x", `outputs = ["z.txt", "*.txt", "d"]`, nil))
	tree{"z.txt": "333", "a.txt": "1", "d/f": "22", "d/empty/": "", "other": ""}.write(t, dirOf(t, w))
	var sizes []int64
	files, err := w.Outputs(func(size int64) error { sizes = append(sizes, size); return nil })
	assert.NilError(t, err)
	assert.DeepEqual(t, files, []transcript.File{
		{Name: "a.txt", Content: "1"}, {Name: "d/f", Content: "22"}, {Name: "z.txt", Content: "333"},
	})
	assert.DeepEqual(t, sizes, []int64{1, 2, 3})

	_, err = w.Outputs(func(int64) error { return errors.New("too large") })
	assert.Error(t, err, "x.tri:2:1: `outputs`: too large")
}

func TestOutputsThatAreRefused(t *testing.T) {
	for want, written := range map[string]tree{
		`"out" matches no file`:                         {},
		`"out" matches only directories without a file`: {"out/d/": ""},
		"path escapes from parent":                      {"out": "-> ../home/f", "../home/f": ""},
	} {
		t.Run(want, func(t *testing.T) {
			w := open(t, caseIn(t, "x", `outputs = ["out"]`, nil))
			written.write(t, dirOf(t, w))
			_, err := w.Outputs(anySize)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestNothingIsReadThroughALinkInTheWorkDirectorysPlace(t *testing.T) {
	w := open(t, caseIn(t, "x", `outputs = ["f"], tree = ["f"]`, nil))
	dir, outside := dirOf(t, w), tree{"f": "private"}.write(t, t.TempDir())
	assert.NilError(t, os.RemoveAll(dir))
	tree{"work": "-> " + outside}.write(t, filepath.Dir(dir))
	_, err := w.Outputs(anySize)
	assert.ErrorContains(t, err, "path escapes from parent")
	_, err = w.Trees(anySize)
	assert.ErrorContains(t, err, "x.tri:2:18: `tree`: f: ")
	_, err = w.ReadInput("f")
	assert.ErrorContains(t, err, "path escapes from parent")
}

func TestPlacesStartAtTheirDirectory(t *testing.T) {
	for _, inPlace := range []bool{false, true} {
		spec := caseIn(t, "a/x", `outputs = ["d/f"], tree = ["d", "$HOME/d", "$TMPDIR/d"], steps = [
			{ args = [] }, { dir = "d" }, { dir = "$HOME/d" }, { dir = "$TMPDIR" },
			{ dir = "d/f" }, { dir = "none" }]`, nil)
		spec.InPlace = inPlace
		w := open(t, spec)
		env, err := w.Environ()
		assert.NilError(t, err)
		work, home, tmp := dirOf(t, w), envvar.Get(env, "HOME"), envvar.Get(env, "TMPDIR")
		tree{"d/f": "in work"}.write(t, work)
		tree{"d/f": "at home"}.write(t, home)

		for i, want := range []string{work, filepath.Join(work, "d"), filepath.Join(home, "d"), tmp} {
			dir, err := w.StepDir(i)
			assert.NilError(t, err)
			assert.Equal(t, dir, want)
		}
		for i, name := range []string{"d/f", "none"} {
			_, err = w.StepDir(4 + i)
			assert.ErrorContains(t, err, name+" is no directory of this case")
		}
		files, err := w.Trees(anySize)
		assert.NilError(t, err)
		assert.DeepEqual(t, files, []transcript.File{
			{Name: "d/f", Content: "in work"}, {Name: "$HOME/d/f", Content: "at home"}, {Name: "$TMPDIR/d // absent"},
		})
		outputs, err := w.Outputs(anySize)
		assert.NilError(t, err)
		assert.DeepEqual(t, outputs, files[:1])
	}
}
