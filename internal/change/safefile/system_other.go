//go:build !unix || aix || solaris

package safefile

import (
	"io/fs"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

func lockDirectory(string) (unlock func(), ok bool) { return nil, false }

func markLive(*os.File) bool { return true }

// removeIfAbandoned goes by age, as a draft is closed just before it is renamed.
// Windows does not remove one that is still open.
func removeIfAbandoned(name string) {
	if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > time.Hour {
		_ = os.Remove(name)
	}
}

// closeAndRename closes first, since Windows does not rename an open file.
func closeAndRename(draft *os.File, target string) error {
	if err := draft.Close(); err != nil {
		return err
	}
	return robustio.Rename(draft.Name(), target)
}

func inheritOwner(*os.File, fs.FileInfo) {}

func inheritDirOwner(*os.File) {}
