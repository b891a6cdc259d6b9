//go:build !unix

package proc

import (
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A tree that works cannot be told from one that waits here, so it gets more time.
const daemonIdle = time.Second

// statusControlCExit is the status of a Windows process that Ctrl-C has ended.
const statusControlCExit = 0xC000013A - 1<<32

// On Windows, closing the console arrives as SIGTERM.
func interrupts() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

func dieOf(os.Signal) { os.Exit(statusControlCExit) }

func signalName(sig os.Signal) string { return sig.String() }

func inheritedPeak() int64 { return 0 }

func isIgnored(sig os.Signal) bool { return signal.Ignored(sig) }

// signals are those that can be imitated, with the numbers that Unix gives them.
var signals = []struct {
	signal os.Signal
	name   string
	number int
}{{os.Interrupt, "INT", 2}, {os.Kill, "KILL", 9}, {syscall.SIGTERM, "TERM", 15}}

// signalStatus returns 0 for a signal that cannot be imitated.
func signalStatus(sig os.Signal) int {
	for _, known := range signals {
		if known.signal == sig {
			return 128 + known.number
		}
	}
	return 0
}

// ParseSignal returns the signal with a name such as INT or SIGINT, or a number.
func ParseSignal(text string) (os.Signal, bool) {
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	for _, known := range signals {
		if name == known.name || text == strconv.Itoa(known.number) {
			return known.signal, true
		}
	}
	return nil, false
}

func brokenPipe() []os.Signal { return nil }

func pipeSignal(os.Signal) (isPipe, isOurs bool) { return false, false }
