//go:build unix

package script

import (
	"os"
	"syscall"
)

// status returns a process's exit status, or minus the signal that ended it.
func status(state *os.ProcessState) int {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return -int(wait.Signal())
	}
	return state.ExitCode()
}

// isCrashSignal reports whether a signal is one that a program brings on itself.
func isCrashSignal(signal int) bool {
	switch syscall.Signal(signal) {
	case syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGSEGV, syscall.SIGSYS, syscall.SIGTRAP:
		return true
	}
	return false
}
