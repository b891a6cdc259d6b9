package safefile

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// A lease is the lock of a directory, which the writers of this process share. They then write
// different files side by side, and need not each ask the system.
type lease struct {
	acquire        func() (unlock func(), err error)
	users, granted int
}

// leaseGrants is how many writers a lease serves, so that another process gets its turn.
const leaseGrants = 256

var (
	leasesMu sync.Mutex
	leases   = map[string]*lease{} // by directory, those that a writer may still join

	nameLocks [64]sync.Mutex
)

// Lock keeps other writers from a file, in this process and in others, until unlock is called.
func Lock(target string) (unlock func(), err error) {
	dir := filepath.Dir(target)
	// Names that differ in case may be one file.
	name := &nameLocks[crc32.ChecksumIEEE([]byte(strings.ToLower(filepath.Base(target))))%uint32(len(nameLocks))]
	l := join(dir)
	release, err := l.acquire()
	leave := func() {
		if isLast := l.leave(dir); isLast && err == nil {
			release()
		}
	}
	if err != nil {
		leave()
		return nil, err
	}
	name.Lock() // after the lease, so that whoever has a name waits for nothing more
	return func() {
		name.Unlock()
		leave()
	}, nil
}

func join(dir string) *lease {
	leasesMu.Lock()
	defer leasesMu.Unlock()
	l := leases[dir]
	if l == nil || l.granted == leaseGrants {
		l = &lease{acquire: sync.OnceValues(func() (func(), error) { return lockAmongProcesses(dir) })}
		leases[dir] = l
	}
	l.users, l.granted = l.users+1, l.granted+1
	return l
}

func (l *lease) leave(dir string) (isLast bool) {
	leasesMu.Lock()
	defer leasesMu.Unlock()
	l.users--
	if l.users == 0 && leases[dir] == l {
		delete(leases, dir)
	}
	return l.users == 0
}

// lockAmongProcesses keeps other writers out of a directory, which it makes. Where it
// can, it locks the directory itself: that leaves no file, needs no writable
// place, and also works between a container and its host. A lock on the file to
// be written would be lost with each rename.
func lockAmongProcesses(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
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
