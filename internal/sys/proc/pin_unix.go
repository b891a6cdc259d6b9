//go:build unix

package proc

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	pinnedUmask = 0o022
	// lastSignal is the highest number that is a signal on every system.
	lastSignal = 31
)

// A forkFunc starts a program and returns its process number.
type forkFunc func() (pid int, err error)

// forkPinned calls fork so that the child has the state that [Spec.Pinned]
// promises. The caller's goroutine must be locked to its thread.
func forkPinned(fork forkFunc) (pid int, err error) {
	defer ignoredSignals.catch()()
	unblocked := func() (int, error) {
		defer unblockSignals()()
		return fork()
	}
	if umaskIsPinned() {
		return unblocked()
	}
	return forkWithOwnUmask(unblocked)
}

var (
	// umaskLock is locked for writing while this process's umask is not the user's.
	umaskLock sync.RWMutex
	// umaskDiffers is set once the umask has been seen to be another.
	umaskDiffers atomic.Bool
)

// umaskIsPinned reports whether this process has the umask that a child is to get.
func umaskIsPinned() bool {
	// The umask can be read only by setting it. That changes nothing if it is the
	// pinned one, and is not done again if it is not.
	if umaskDiffers.Load() {
		return false
	}
	umaskLock.Lock()
	defer umaskLock.Unlock()
	if users := unix.Umask(pinnedUmask); users != pinnedUmask {
		unix.Umask(users)
		umaskDiffers.Store(true)
	}
	return !umaskDiffers.Load()
}

// forkWithSharedUmask changes the umask of this whole process for the time of the
// fork. It is the last resort, as a file that is created meanwhile gets it too.
func forkWithSharedUmask(fork forkFunc) (pid int, err error) {
	umaskLock.Lock()
	defer umaskLock.Unlock()
	defer unix.Umask(unix.Umask(pinnedUmask))
	return fork()
}

// forkUnpinned calls fork at a time when the umask is the user's.
func forkUnpinned(fork forkFunc) (pid int, err error) {
	if umaskDiffers.Load() {
		umaskLock.RLock()
		defer umaskLock.RUnlock()
	}
	return fork()
}

// A signalCatcher catches and drops the signals that this process ignores, while
// programs are being started. To this process that is the same, but exec resets
// a caught signal to its default and keeps an ignored one ignored.
type signalCatcher struct {
	mu     sync.Mutex
	users  int
	caught []os.Signal
}

var ignoredSignals signalCatcher

// catch catches the ignored signals until restore is called.
func (c *signalCatcher) catch() (restore func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	learnIgnoredSignals()
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
			c.caught = append(c.caught, sig)
		}
	}
	c.users++
	return c.restore
}

func (c *signalCatcher) restore() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users--
	// Ignore without an argument would ignore every signal.
	if c.users == 0 && len(c.caught) > 0 {
		signal.Ignore(c.caught...)
		c.caught = nil
	}
}

// isIgnored is [signal.Ignored], whether or not a program is being started.
func isIgnored(sig os.Signal) bool {
	c := &ignoredSignals
	c.mu.Lock()
	defer c.mu.Unlock()
	return signal.Ignored(sig) || slices.Contains(c.caught, sig)
}
