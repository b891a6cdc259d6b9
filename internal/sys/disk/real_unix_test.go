//go:build unix

package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/disk"
)

func TestRealFollowsALinkBeforeItClimbs(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	assert.NilError(t, err)
	t.Chdir(top)
	assert.NilError(t, os.MkdirAll("a/b", 0o777))
	assert.NilError(t, os.Symlink("a/b", "link"))
	for path, want := range map[string]string{".": "", "link": "/a/b", "link/..": "/a", top + "/link": "/a/b"} {
		got, err := disk.Real(path)
		assert.NilError(t, err)
		assert.Equal(t, got, top+want, path)
	}
}
