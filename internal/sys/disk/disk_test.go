package disk_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/disk"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	assert.NilError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	assert.NilError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	assert.NilError(t, err)
	return string(content)
}

func TestReadTakesAFileUpToItsLimit(t *testing.T) {
	for _, size := range []int{0, 1, 4095, 4096, 4097, 1 << 20} { // the short path ends at 4096
		want := strings.Repeat("abcdefg", size/7+1)[:size]
		path := write(t, filepath.Join(t.TempDir(), "f"), want)
		got, err := disk.Read(path, "shown", int64(size))
		assert.NilError(t, err)
		assert.Assert(t, got != nil && string(got) == want, "size %d: read %d bytes", size, len(got))
		_, err = disk.Read(path, "shown", int64(size)-1)
		assert.ErrorContains(t, err, "shown:1:1: the file is larger than the limit")
	}
}

func TestReadRefusesWhatIsNoPlainFile(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, os.DevNull} {
		_, err := disk.Read(path, "shown", disk.NoLimit)
		assert.Error(t, err, "shown is not a plain file", path)
	}
	_, err := disk.Read(filepath.Join(dir, "none"), "shown", disk.NoLimit)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestCopyKeepsContentModeAndTime(t *testing.T) {
	dir := t.TempDir()
	from, to := write(t, filepath.Join(dir, "from"), "new"), write(t, filepath.Join(dir, "to"), "old and longer")
	then := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	assert.NilError(t, os.Chtimes(from, then, then))
	assert.NilError(t, os.Chmod(from, 0o773)) // which the usual umask would change
	want, err := os.Stat(from)
	assert.NilError(t, err)

	assert.NilError(t, disk.Copy(to, from, want))
	got, err := os.Stat(to)
	assert.NilError(t, err)
	assert.Equal(t, read(t, to), "new")
	assert.Equal(t, got.Mode(), want.Mode())
	assert.Equal(t, got.ModTime().UTC(), then)
}

func TestWriteReplacesALinkAndSparesItsTarget(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	dir := t.TempDir()
	target, link := write(t, filepath.Join(dir, "target"), "mine"), filepath.Join(dir, "link")
	assert.NilError(t, os.Symlink(target, link))
	assert.NilError(t, disk.Write(link, strings.NewReader("new"), 0o644))
	assert.Equal(t, read(t, link), "new")
	assert.Equal(t, read(t, target), "mine")
}

func TestAboveFindsTheNearest(t *testing.T) {
	top := t.TempDir()
	middle, bottom := filepath.Join(top, "a"), filepath.Join(top, "a", "b")
	write(t, filepath.Join(top, "outer"), "")
	write(t, filepath.Join(middle, "inner"), "")
	assert.Equal(t, disk.Above(bottom, "outer"), top)
	assert.Equal(t, disk.Above(bottom, "outer", "inner"), middle)
	assert.Equal(t, disk.Above(middle, "inner"), middle)
	assert.Equal(t, disk.Above(top, "no directory has this name"), "")
}
