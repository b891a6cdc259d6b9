package proc

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// RemoveAll removes a directory that a program has worked in, even where it has
// made directories read-only, as the go command does with a module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // if it fails, so does the removal
		}
		return nil
	})
	return robustio.RemoveAll(path)
}
