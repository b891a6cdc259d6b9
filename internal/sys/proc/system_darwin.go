package proc

import (
	"iter"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Values of <sys/proc_info.h> and <sys/proc.h>.
const (
	procInfoCallPidInfo = 2
	procPidTaskInfo     = 4
	procAllPids         = 1
	procInfoCallList    = 1
	stateZombie         = 5
)

// A taskInfo is struct proc_taskinfo.
type taskInfo struct {
	_        uint64
	resident uint64
	_        [80]byte
}

// procInfo makes the system call behind libproc, which only cgo could link to,
// and returns how many bytes it wrote to buf.
func procInfo(call, subject, flavor int, buf unsafe.Pointer, size uintptr) (int, error) {
	//nolint:staticcheck // x/sys has no wrapper for it.
	n, _, errno := unix.Syscall6(unix.SYS_PROC_INFO,
		uintptr(call), uintptr(subject), uintptr(flavor), 0, uintptr(buf), size)
	if errno != 0 {
		return 0, os.NewSyscallError("proc_info", errno)
	}
	return int(n), nil
}

func resident(pid int) (int64, error) {
	var info taskInfo
	_, err := procInfo(procInfoCallPidInfo, pid, procPidTaskInfo, unsafe.Pointer(&info), unsafe.Sizeof(info))
	return int64(info.resident), err
}

// canMeasure returns why the memory of a process cannot be read, or nil.
var canMeasure = sync.OnceValue(func() error {
	if _, err := listProcesses(); err != nil {
		return err
	}
	_, err := resident(os.Getpid())
	return err
})

// inspect reads a process. It fails if pid is gone.
func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	// Neither can be read of a process that has ended.
	session, _ := unix.Getsid(pid)
	size, _ := resident(pid)
	return process{
		pid:      pid,
		parent:   int(info.Eproc.Ppid),
		session:  session,
		name:     unix.ByteSliceToString(info.Proc.P_comm[:]),
		resident: size,
		started:  info.Proc.P_starttime.Nano(),
		dead:     info.Proc.P_stat == stateZombie,
	}, true
}

func listProcesses() ([]int32, error) {
	for room := 2048; ; room *= 2 {
		pids := make([]int32, room)
		n, err := procInfo(procInfoCallList, procAllPids, 0, unsafe.Pointer(&pids[0]), uintptr(4*room))
		if err != nil || n/4 < room {
			return pids[:n/4], err
		}
	}
}

// A census finds the processes that may belong to a tree.
type census struct {
	unmarked
	listed map[int]bool // by the last call of recent
}

func newCensus(_, _ int, _ []int) census { return census{} }

// all yields every process.
func (*census) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		pids, _ := listProcesses() // without them, the tree is the process group
		for _, pid := range pids {
			if pid > 0 && !yield(int(pid)) {
				return
			}
		}
	}
}

// recent yields the processes that its last call did not list.
func (c *census) recent() iter.Seq[int] {
	return func(yield func(int) bool) {
		before := c.listed
		c.listed = make(map[int]bool, len(before))
		for pid := range c.all() {
			c.listed[pid] = true
			if !before[pid] && !yield(pid) {
				return
			}
		}
	}
}
