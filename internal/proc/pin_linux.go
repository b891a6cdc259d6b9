package proc

import (
	"bytes"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// forkWithOwnUmask calls fork on a new thread that has a umask of its own. The
// thread lives until release is called, as the child is killed when it ends.
func forkWithOwnUmask(fork forkFunc) (pid int, release func(), err error) {
	forked, released := make(chan bool), make(chan struct{})
	go onDisposableThread(func() {
		if unix.Unshare(unix.CLONE_FS) != nil {
			forked <- false
			return
		}
		unix.Umask(pinnedUmask)
		pid, err = fork()
		forked <- true
		<-released
	})
	if !<-forked {
		return forkWithSharedUmask(fork) // containers commonly refuse unshare
	}
	return pid, func() { close(released) }, err
}

// onDisposableThread calls f on a thread that ends when the goroutine does.
func onDisposableThread(f func()) {
	runtime.LockOSThread()
	if unix.Gettid() != os.Getpid() {
		f()
		return
	}
	// The main thread never ends, and /proc shows its state as the process's. While
	// this goroutine occupies it, the next one gets another.
	defer runtime.UnlockOSThread()
	moved := make(chan struct{})
	go onDisposableThread(func() {
		close(moved)
		f()
	})
	<-moved
}

// unblockSignals empties the signal mask of this thread, which a child inherits,
// until restore is called.
func unblockSignals() (restore func()) {
	var none, blocked unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &none, &blocked) // fails only for bad arguments
	if blocked == none {
		return func() {}
	}
	return func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &blocked, nil) }
}

// learnIgnoredSignals makes [signal.Ignored] true of the job control signals that
// this process was started with ignored, as in a shell's $(...). The runtime
// neither handles nor records those.
var learnIgnoredSignals = sync.OnceFunc(func() {
	status, _ := os.ReadFile("/proc/self/status") // without it, they stay as they are
	_, rest, _ := bytes.Cut(status, []byte("\nSigIgn:\t"))
	digits, _, _ := bytes.Cut(rest, []byte("\n"))
	ignored, _ := strconv.ParseUint(string(digits), 16, 64)
	for _, sig := range []syscall.Signal{unix.SIGCONT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU} {
		if ignored&(1<<(sig-1)) != 0 {
			signal.Ignore(sig)
		}
	}
})
