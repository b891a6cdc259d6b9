//go:build unix

package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

func brokenPipe() []os.Signal { return []os.Signal{unix.SIGPIPE} }

// pipeSignal reports whether sig is SIGPIPE, and whether stdout or stderr has
// lost its reader. Once that signal is caught, it comes for any pipe.
func pipeSignal(sig os.Signal) (isPipe, isOurs bool) {
	if sig != unix.SIGPIPE {
		return false, false
	}
	streams := []unix.PollFd{{Fd: 1, Events: unix.POLLOUT}, {Fd: 2, Events: unix.POLLOUT}}
	_, _ = unix.Poll(streams, 0) // if this fails, the write's error is still reported
	return true, (streams[0].Revents|streams[1].Revents)&(unix.POLLERR|unix.POLLHUP) != 0
}
