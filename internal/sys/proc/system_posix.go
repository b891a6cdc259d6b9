//go:build unix && !linux

package proc

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// A tree that works cannot be told from one that waits here, so it gets more time.
const (
	daemonIdle = time.Second
	typingIdle = 100 * time.Millisecond
)

func isBusy(int) bool { return false }

// Threads share one umask here, and x/sys offers no access to their signal state.
func forkWithOwnUmask(fork forkFunc) (int, error) { return forkWithSharedUmask(fork) }
func unblockSignals() (restore func())            { return func() {} }
func learnIgnoredSignals()                        {}

func sessionLeader() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// descriptors leaves the witness out: nothing here could tell who has it open.
func descriptors(standard []uintptr, _ int) []uintptr { return standard }

func pipe() (r, w int, err error) {
	// No child may be forked before the ends are closed on exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return closed, closed, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return ends[0], ends[1], nil
}

func exitFd(int) (int, error) { return closed, errors.ErrUnsupported }

// startClock dates only the ties that these systems lack.
func startClock() int64 { return 0 }

// unmarked is the part of a census that only Linux can fill. Elsewhere a process
// is known by its parent and its session alone.
type unmarked struct{}

func (unmarked) marked(int) bool        { return false }
func (unmarked) hasOutput(process) bool { return false }
func (unmarked) isFilter(int) bool      { return false }
func (unmarked) close()                 {}

func (unmarked) tie(*tree) {}
