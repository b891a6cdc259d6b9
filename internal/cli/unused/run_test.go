package unused

import (
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
)

func TestAFileCountsThoughTheLogLacksAChangeOfDirectory(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "pkg")
	used, other := filepath.Join(dir, "testdata", "a.golden"), filepath.Join(dir, "testdata", "sub", "a.golden")
	assert.NilError(t, os.MkdirAll(filepath.Dir(other), 0o777))
	assert.NilError(t, os.WriteFile(used, nil, 0o666))
	assert.NilError(t, os.WriteFile(other, nil, 0o666))
	for log, want := range map[string]string{
		"open testdata/a.golden\n":                           used,
		"open pkg/testdata/a.golden\n":                       used, // TestMain went to the root
		"open a.golden\n":                                    used, // or to testdata
		"chdir " + filepath.Dir(other) + "\nopen a.golden\n": other,
	} {
		r := run{listed: listed{Dir: dir}, opened: map[string]bool{}}
		r.readLog(log)
		for _, file := range []string{used, other} {
			assert.Equal(t, r.opened[resolved(file)], file == want, "%s after:\n%s", file, log)
		}
	}
}
