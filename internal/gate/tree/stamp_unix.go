//go:build unix

package tree

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// stampOf has the time of the last change, which unlike the time of
// modification no program can set back.
func stampOf(file string, follow bool) (Stamp, error) {
	stat := unix.Lstat
	if follow {
		stat = unix.Stat
	}
	var s unix.Stat_t
	if err := stat(file, &s); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: file, Err: err}
	}
	return Stamp{
		size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano(), inode: s.Ino,
		regular: s.Mode&unix.S_IFMT == unix.S_IFREG, executable: s.Mode&0o100 != 0,
	}, nil
}
