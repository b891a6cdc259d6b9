//go:build !linux

package main

import (
	"os/exec"
	"runtime"
	"syscall"
)

// askToEnd has tri clean up when the call is cancelled. Windows has no such
// signal, so there tri is killed, and its job objects take its children along.
func askToEnd(cmd *exec.Cmd) {
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}
}
