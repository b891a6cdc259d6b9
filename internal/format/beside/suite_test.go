package beside_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
)

// A tree is files by their slash paths. Content that starts with "-> " is the target of a link.
type tree map[string]string

// newSuite returns a suite of the files. Its cases are *.tri and *.sh; it ignores each
// file with "ignored" in its name, and selects all but those with "unselected".
func newSuite(t *testing.T, files tree) *format.Suite {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		name = filepath.Join(root, name)
		assert.NilError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case !isLink:
			assert.NilError(t, os.WriteFile(name, []byte(content), 0o666))
		case runtime.GOOS == "windows":
			t.Skip("needs links")
		default:
			assert.NilError(t, os.Symlink(target, name))
		}
	}
	ignores := func(name string) bool { return strings.Contains(name, "ignored") }
	isCase := func(name string) bool { return path.Ext(name) == ".tri" || path.Ext(name) == ".sh" }
	return &format.Suite{
		Dir: ".", Root: root, Ignores: ignores, IgnoreForm: "Ignore %q",
		Matches: func(name string) bool { return isCase(name) && !ignores(name) },
		Selects: func(name string) bool { return !strings.Contains(name, "unselected") },
		Under:   func(string) (*casefile.File, error) { return nil, nil },
		Whole:   func() []format.Directory { return list(t, root, ".") },
	}
}

func list(t *testing.T, root, dir string) (dirs []format.Directory) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(root, dir))
	assert.NilError(t, err)
	own := format.Directory{Path: dir}
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, list(t, root, own.Join(entry.Name()))...)
			continue
		}
		own.Files = append(own.Files, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			own.Links = append(own.Links, entry.Name())
		}
	}
	return append(dirs, own)
}

func newFormat(t *testing.T, variant string) beside.Format {
	t.Helper()
	f, err := beside.New(variant)
	assert.NilError(t, err)
	return f
}
