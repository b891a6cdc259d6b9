package main

import (
	"os/exec"
	"syscall"
)

// askToEnd has tri clean up when the call is cancelled, and also when this process is killed.
func askToEnd(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}
