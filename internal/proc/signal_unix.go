//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/signal"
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
	os.Exit(128 + int(number))
}

func signalName(sig os.Signal) string {
	number, _ := sig.(syscall.Signal)
	if name := unix.SignalName(number); name != "" {
		return fmt.Sprintf("%s (%v)", name, sig)
	}
	return fmt.Sprint(int(number))
}
