//go:build !unix

package proc

import (
	"os"
	"syscall"
)

// statusControlCExit is the status of a Windows process that Ctrl-C has ended.
const statusControlCExit = 0xC000013A - 1<<32

// On Windows, closing the console arrives as SIGTERM.
func interrupts() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

func dieOf(os.Signal) { os.Exit(statusControlCExit) }

func signalName(sig os.Signal) string { return sig.String() }

func inheritedPeak() int64 { return 0 }
