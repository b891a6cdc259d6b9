//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func interrupts() []os.Signal { return []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP} }

func dieOf(sig os.Signal) {
	number := sig.(syscall.Signal)
	signal.Reset(sig)
	_ = unix.Kill(os.Getpid(), number)
	// Another thread may take the signal; and the first process of a container
	// cannot die of one at all.
	time.Sleep(time.Second)
	os.Exit(signalStatus(sig))
}

func signalName(sig os.Signal) string {
	number, _ := sig.(syscall.Signal)
	if name := unix.SignalName(number); name != "" {
		return fmt.Sprintf("%s (%v)", name, sig)
	}
	return fmt.Sprint(int(number))
}

func signalStatus(sig os.Signal) int { return 128 + int(sig.(syscall.Signal)) }

// ParseSignal returns the signal with a name such as INT or SIGINT, or a number.
func ParseSignal(text string) (os.Signal, bool) {
	if number, err := strconv.Atoi(text); err == nil {
		return syscall.Signal(number), unix.SignalName(syscall.Signal(number)) != ""
	}
	sig := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(text), "SIG"))
	return sig, sig != 0
}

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
