//go:build linux || darwin

package disk_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/disk"
)

func TestReadDoesNotWaitForAPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	assert.NilError(t, syscall.Mkfifo(pipe, 0o600))
	_, err := disk.Read(pipe, "shown", disk.NoLimit)
	assert.Error(t, err, "shown is not a plain file")
}
