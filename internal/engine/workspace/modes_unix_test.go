//go:build unix

package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"
)

func TestModesAreTheSameUnderAnyUmask(t *testing.T) {
	spec := caseIn(t, "x", `inputs = ["d"], files = [
		{ name = "e/plain", content = "#" }, { name = "e/run", content = "#!/bin/sh" },
		{ name = "e/key", content = "#!/bin/sh", mode = "600" }]`,
		tree{"d/plain": "", "d/run": "#!/bin/sh", "d/built": "ELF"})
	assert.NilError(t, os.Chmod(filepath.Join(spec.File.Root, "d", "plain"), 0o400))
	assert.NilError(t, os.Chmod(filepath.Join(spec.File.Root, "d", "built"), 0o555))
	for _, umask := range []int{0o022, 0o077, 0} {
		w := open(t, spec)
		usual := syscall.Umask(umask)
		dir, err := w.Dir()
		syscall.Umask(usual)
		assert.NilError(t, err)
		for name, want := range map[string]fs.FileMode{
			".": 0o700, "x": 0o644, "d": 0o755, "d/plain": 0o644, "d/run": 0o755, "d/built": 0o755,
			"e": 0o755, "e/plain": 0o644, "e/run": 0o755, "e/key": 0o600,
		} {
			info, err := os.Stat(filepath.Join(dir, name))
			assert.NilError(t, err)
			assert.Check(t, info.Mode().Perm() == want, "umask %03o: %s is %v, want %v", umask, name, info.Mode(), want)
		}
	}
}
