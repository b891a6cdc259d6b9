//go:build unix

package tree

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// StampOf returns the stamp of a file. It has the time of the last change,
// which unlike the time of modification no program can set back.
func StampOf(file string) (Stamp, error) {
	var s unix.Stat_t
	if err := unix.Stat(file, &s); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: file, Err: err}
	}
	return Stamp{size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano(), inode: s.Ino, executable: s.Mode&0o100 != 0}, nil
}
