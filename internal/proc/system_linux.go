package proc

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func sessionLeader() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGKILL}
}

// witnessFd is a further copy of the program's stdout, above the descriptors that
// scripts use. A shell can fork a daemon before the program has been marked, and
// that daemon is known by this copy wherever it has sent its output.
const witnessFd = 19

// descriptors returns all that a program starts with, given its first three.
func descriptors(standard []uintptr) []uintptr {
	all := slices.Repeat([]uintptr{^uintptr(0)}, witnessFd+1) // all closed
	copy(all, standard)
	all[witnessFd] = standard[1]
	return all
}

func pipe() (r, w int, err error) {
	var ends [2]int
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	return ends[0], ends[1], os.NewSyscallError("pipe2", err)
}

// exitFd returns a descriptor that becomes readable when pid has ended.
func exitFd(pid int) (int, error) { return unix.PidfdOpen(pid, 0) }

// tripwire returns a pipe that makes the kernel kill a process group as soon as
// either end is closed, as both are when this process dies. It is a second line
// of defence, so a system that refuses it goes without.
func tripwire(group int) [2]int {
	r, w, err := pipe()
	if err != nil {
		return [2]int{closed, closed}
	}
	for _, fd := range [...]uintptr{uintptr(r), uintptr(w)} {
		_, _ = unix.FcntlInt(fd, unix.F_SETOWN, -group)
		_, _ = unix.FcntlInt(fd, unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(fd, unix.F_SETFL, unix.O_ASYNC)
	}
	return [2]int{r, w}
}

// stayNice gives a new session this process's niceness. The scheduler shares
// time between sessions first, so the program would otherwise escape nice(1). It
// may be refused: the kernel grants a plain user ten of these a second.
func stayNice(leader int) {
	priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if nice := 20 - priority; err == nil && nice > 0 {
		_ = os.WriteFile("/proc/"+strconv.Itoa(leader)+"/autogroup", []byte(strconv.Itoa(nice)), 0)
	}
}

// canMeasure returns why the memory of a process cannot be read, or nil.
var canMeasure = sync.OnceValue(func() error {
	self, err := os.Readlink("/proc/self")
	if err == nil && self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc shows the processes of another namespace")
	}
	return err
})

// The fields of /proc/PID/stat, counted from the one after the name.
const (
	statState    = 0
	statParent   = 1
	statSession  = 3
	statThreads  = 17
	statStarted  = 19
	statResident = 21
)

// inspect reads a process. It fails if pid is gone, or is only a thread.
func inspect(pid int) (process, bool) {
	// Threads have numbers of the same kind, but lead no group of threads.
	if canMeasure() != nil || errors.Is(unix.Tgkill(pid, pid, 0), unix.ESRCH) {
		return process{}, false
	}
	var buf [1024]byte
	stat := readSmall("/proc/"+strconv.Itoa(pid)+"/stat", buf[:])
	open, shut := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := bytes.Fields(stat[shut+1:])
	if len(fields) <= statResident {
		return process{}, false
	}
	started, _ := strconv.ParseInt(string(fields[statStarted]), 10, 64) // it outgrows 32 bits
	return process{
		pid:      pid,
		parent:   number(fields[statParent]),
		session:  number(fields[statSession]),
		name:     string(stat[open+1 : shut]),
		resident: int64(number(fields[statResident])) * int64(os.Getpagesize()),
		started:  started,
		dead:     fields[statState][0] == 'Z' && number(fields[statThreads]) <= 1,
	}, true
}

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// startClock reads the clock that dates a process's start.
func startClock() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // left at 0, no process is older
	return now.Nano() / int64(tick)
}

// readSmall reads a file of /proc into buf. It returns nothing on failure.
func readSmall(path string, buf []byte) []byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer closeFd(fd)
	n, _ := unix.Read(fd, buf)
	return buf[:max(n, 0)]
}

// number returns 0 for what is not a number.
func number(digits []byte) int {
	n, _ := strconv.Atoi(string(bytes.TrimSpace(digits)))
	return n
}
