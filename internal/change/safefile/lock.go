package safefile

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock keeps other writers out of a directory until unlock is called. Where it
// can, it locks the directory itself: that leaves no file, needs no writable
// place, and also works between a container and its host. A lock on the file to
// be written would be lost with each rename.
func Lock(dir string) (unlock func(), err error) {
	if unlock, ok := lockDirectory(dir); ok {
		return unlock, nil
	}
	// Windows and NFS cannot lock a directory. These files are permanent, since
	// one that is removed after use lets two writers in.
	const lockFiles = 16
	name := fmt.Sprintf("trigate-%d-%02d.lock", os.Getuid(), crc32.ChecksumIEEE([]byte(dir))%lockFiles)
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "trigate"), 0o777) == nil {
		if unlock, err := lockedfile.MutexAt(filepath.Join(cache, "trigate", name)).Lock(); err == nil {
			return unlock, nil
		}
	}
	// A build account may have no cache directory that it can write to.
	return lockedfile.MutexAt(filepath.Join(os.TempDir(), name)).Lock()
}
