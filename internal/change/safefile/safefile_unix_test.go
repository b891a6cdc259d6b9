//go:build unix && !aix && !solaris

package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/fs"
)

func TestSweepSparesADraftThatIsBeingWritten(t *testing.T) {
	dir := fs.NewDir(t, "sweep", fs.WithFile(".trigate-dead.tmp", ""), fs.WithFile("other.tmp", ""))
	draft, err := Create(dir.Join("target"), 0o600)
	assert.NilError(t, err)
	Sweep(dir.Path())
	assert.NilError(t, draft.Commit())
	assert.Assert(t, fs.Equal(dir.Path(), fs.Expected(t, fs.WithFile("other.tmp", ""), fs.WithFile("target", "", fs.WithMode(0o600)))))
}

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	dir := fs.NewDir(t, "write", fs.WithFile("target", "old"))
	assert.ErrorContains(t, Write(dir.Join("target"), iotest.ErrReader(errors.New("broken"))), "broken")
	assert.Assert(t, fs.Equal(dir.Path(), fs.Expected(t, fs.WithFile("target", "old"))))
}

func TestResolveFollowsLinksToWhatDoesNotExistYet(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.NilError(t, err)
	assert.NilError(t, errors.Join(os.Symlink("missing/deep", filepath.Join(dir, "dead")), os.Symlink("loop", filepath.Join(dir, "loop"))))
	got, err := Resolve(filepath.Join(dir, "dead", "sub", "file"))
	assert.NilError(t, err)
	assert.Equal(t, strings.TrimPrefix(got, dir), "/missing/deep/sub/file")
	_, err = Resolve(filepath.Join(dir, "loop"))
	assert.ErrorContains(t, err, "loop")
	assert.NilError(t, os.Symlink("missing/../back/file", filepath.Join(dir, "back")))
	_, err = Resolve(filepath.Join(dir, "back"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
