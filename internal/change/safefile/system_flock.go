//go:build unix && !aix && !solaris

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/trigate/trigate/internal/sys/disk"
)

func flock(f *os.File, how int) error {
	for {
		if err := syscall.Flock(int(f.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

func lockDirectory(dir string) (unlock func(), ok bool) {
	f, err := disk.Open(dir)
	if err != nil {
		return nil, false
	}
	unlock = func() {
		// Closing alone would leave the lock with a child that is between fork and exec.
		_ = flock(f, syscall.LOCK_UN)
		_ = f.Close() // only read
	}
	if flock(f, syscall.LOCK_EX) != nil {
		unlock()
		return nil, false
	}
	return unlock, true
}

// markLive locks a draft for as long as its writer lives, and reports whether the
// draft is still there.
func markLive(draft *os.File) bool {
	_ = flock(draft, syscall.LOCK_EX) // where this fails, so does a Sweep's attempt
	_, err := os.Lstat(draft.Name())
	return !errors.Is(err, fs.ErrNotExist)
}

func removeIfAbandoned(name string) {
	draft, err := os.Open(name)
	if err != nil {
		return
	}
	defer draft.Close() //nolint:errcheck // only read
	if flock(draft, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = os.Remove(name)
	}
}

// closeAndRename renames first, since a closed draft looks abandoned.
func closeAndRename(draft *os.File, target string) error {
	return errors.Join(os.Rename(draft.Name(), target), draft.Close())
}

// inheritOwner keeps a write by root, as from a container, from taking a file
// away from its user. Anyone else may at most keep the group.
func inheritOwner(draft *os.File, from fs.FileInfo) {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok && draft.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = draft.Chown(-1, int(stat.Gid))
	}
}

// inheritDirOwner gives a file that root makes to the owner of its directory.
func inheritDirOwner(draft *os.File) {
	if os.Geteuid() != 0 {
		return
	}
	dir, err := os.Stat(filepath.Dir(draft.Name()))
	if err != nil {
		return
	}
	if owner, ok := dir.Sys().(*syscall.Stat_t); ok && (owner.Uid != 0 || int(owner.Gid) != os.Getegid()) {
		inheritOwner(draft, dir)
	}
}
