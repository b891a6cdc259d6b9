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

// How long a tree must be seen to do nothing.
const (
	daemonIdle = 250 * time.Millisecond // before it is taken for a daemon
	typingIdle = 6 * time.Millisecond   // before an answer is typed
)

// witnessFd is where the program gets a pipe that it has no use for, above the
// descriptors that scripts use. A shell can fork a daemon before the program has
// been marked, and that daemon is known by this pipe wherever it sends its output.
const witnessFd = 19

// descriptors returns all that a program starts with, given its first few.
func descriptors(standard []uintptr, witness int) []uintptr {
	all := slices.Repeat([]uintptr{^uintptr(0)}, witnessFd+1) // all closed
	copy(all, standard)
	all[witnessFd] = uintptr(witness)
	return all
}

func pipe() (r, w int, err error) {
	var ends [2]int
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	return ends[0], ends[1], os.NewSyscallError("pipe2", err)
}

// exitFd returns a descriptor that becomes readable when pid has ended.
func exitFd(pid int) (int, error) { return unix.PidfdOpen(pid, 0) }

// stayNice gives a new session this process's niceness. The scheduler shares
// time between sessions first, so the program would otherwise escape nice(1). It
// may be refused: the kernel grants a plain user ten of these a second.
func stayNice(leader int) {
	priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	nice := 20 - priority // the system call adds 20 to keep its result positive
	if err == nil && nice > 0 {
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
	statState      = 0
	statParent     = 1
	statSession    = 3
	statUserTime   = 11
	statSystemTime = 12
	statThreads    = 17
	statStarted    = 19
	statResident   = 21
)

// inspect reads a process. It fails if pid is gone, or is only a thread.
func inspect(pid int) (process, bool) {
	// Threads have numbers of the same kind, but lead no group of threads.
	if canMeasure() != nil || errors.Is(unix.Tgkill(pid, pid, 0), unix.ESRCH) {
		return process{}, false
	}
	var buf [1024]byte
	stat := readSmall("/proc/"+strconv.Itoa(pid)+"/stat", buf[:])
	// The name stands in parentheses, and may itself contain any byte.
	open, shut := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := bytes.Fields(stat[shut+1:])
	if len(fields) <= statResident {
		return process{}, false
	}
	started, _ := strconv.ParseInt(string(fields[statStarted]), 10, 64) // it outgrows 32 bits
	// A process whose main thread has ended reads as a zombie while the others run.
	dead := fields[statState][0] == 'Z' && number(fields[statThreads]) <= 1
	return process{
		pid:      pid,
		parent:   number(fields[statParent]),
		session:  number(fields[statSession]),
		name:     string(stat[open+1 : shut]),
		resident: int64(number(fields[statResident])) * int64(os.Getpagesize()),
		cpu:      time.Duration(number(fields[statUserTime])+number(fields[statSystemTime])) * tick,
		started:  started,
		dead:     dead,
	}, true
}

// isBusy reports whether a thread of pid runs, or waits only for a CPU or a disk.
func isBusy(pid int) bool {
	dir := "/proc/" + strconv.Itoa(pid) + "/task/"
	threads, _ := os.ReadDir(dir) // none if it has ended
	var buf [128]byte
	for _, thread := range threads {
		stat := readSmall(dir+thread.Name()+"/stat", buf[:])
		state := stat[bytes.LastIndexByte(stat, ')')+1:]
		if bytes.HasPrefix(state, []byte(" R")) || bytes.HasPrefix(state, []byte(" D")) {
			return true
		}
	}
	return false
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
