//go:build unix

package shell

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func makeFIFO(path string) error { return unix.Mkfifo(path, 0o600) }

func isPermitted(path string, access uint32) bool { return unix.Access(path, access) == nil }

func isOwnedByUser(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func isOwnedByGroup(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Gid) == os.Getegid()
}
