package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
)

// A tree is files by their slash paths. A path that ends in a slash is an empty
// directory, and content that starts with "-> " is the target of a link.
type tree map[string]string

func (files tree) write(t *testing.T, dir string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		assert.NilError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case isLink:
			needsUnix(t)
			assert.NilError(t, os.Symlink(target, path))
		case strings.HasSuffix(name, "/"):
			assert.NilError(t, os.MkdirAll(path, 0o777))
		default:
			assert.NilError(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
	return dir
}

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files, fsys := tree{}, os.DirFS(dir)
	assert.NilError(t, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		assert.NilError(t, err)
		switch {
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(fsys, name)
			files[name] = "-> " + target
			return err
		case entry.IsDir():
			inside, err := fs.ReadDir(fsys, name)
			if len(inside) == 0 && name != "." {
				files[name+"/"] = ""
			}
			return err
		}
		content, err := fs.ReadFile(fsys, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func needsUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs links, modes or sh")
	}
}

// newPool returns a pool whose directories are in temp.
func newPool(t *testing.T, temp string) *workspace.Pool {
	t.Helper()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	pool := new(workspace.Pool)
	t.Cleanup(func() { assert.Check(t, pool.Close()) })
	return pool
}

// source is the text of every case file. Its header is parsed apart, so that trees need not repeat it.
const source = "the case"

// caseIn returns the Spec of the case file id, whose header has the keys, in a new suite of the files.
func caseIn(t *testing.T, id, keys string, files tree) workspace.Spec {
	t.Helper()
	header, err := casefile.Parse("x.tri", []byte("#{\n"+keys+"\n}\n"))
	assert.NilError(t, err)
	root := files.write(t, filepath.Join(t.TempDir(), "suite"))
	if _, given := files[id]; !given {
		tree{id: source}.write(t, root)
	}
	content, err := os.ReadFile(filepath.Join(root, id))
	assert.NilError(t, err)
	return workspace.Spec{Case: header.Case(0), File: &workspace.File{
		ID: id, Abs: filepath.Join(root, id), Root: root, Source: content,
		IsExpectation: func(name string) bool { return strings.HasSuffix(name, ".expected") },
	}}
}

func open(t *testing.T, spec workspace.Spec) *workspace.Workspace {
	t.Helper()
	return newPool(t, t.TempDir()).New(spec)
}

func dirOf(t *testing.T, w *workspace.Workspace) string {
	t.Helper()
	dir, err := w.Dir()
	assert.NilError(t, err)
	return dir
}

func always(string) bool { return true }
