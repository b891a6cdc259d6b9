package proc

import (
	"bytes"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	// pinnedThreads reaches an idle thread that has the pinned umask. These threads
	// never end, as the programs that they started would be killed.
	pinnedThreads = make(chan func())
	// unshareRefused is set where no thread may have its own umask, as in many containers.
	unshareRefused atomic.Bool
)

// forkWithOwnUmask calls fork on a thread that has a umask of its own.
func forkWithOwnUmask(fork forkFunc) (pid int, err error) {
	// Such a thread has its own working directory too, which must follow ours.
	dir, dirErr := unix.Getwd()
	if dirErr != nil || unshareRefused.Load() {
		return forkWithSharedUmask(fork)
	}
	forked := make(chan bool)
	job := func() {
		inPlace := unix.Chdir(dir) == nil
		if inPlace {
			pid, err = fork()
		}
		forked <- inPlace
	}
	select {
	case pinnedThreads <- job:
	default:
		go servePinnedThread(job, forked)
	}
	if !<-forked {
		return forkWithSharedUmask(fork)
	}
	return pid, err
}

// servePinnedThread makes its thread one of pinnedThreads, and runs a first job
// there. If it cannot, it sends false on forked.
func servePinnedThread(job func(), forked chan<- bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if unix.Gettid() == os.Getpid() {
		// /proc shows the main thread's state as the process's. While this goroutine
		// occupies that thread, the next one gets another.
		moved := make(chan struct{})
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			close(moved)
			servePinnedThread(job, forked)
		}()
		<-moved
		return
	}
	if unix.Unshare(unix.CLONE_FS) != nil {
		unshareRefused.Store(true)
		forked <- false
		return
	}
	unix.Umask(pinnedUmask)
	for {
		job()
		job = <-pinnedThreads
	}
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
