package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32             = windows.NewLazySystemDLL("kernel32.dll")
	getProcessMemoryInfo = kernel32.NewProc("K32GetProcessMemoryInfo")
	ntResumeProcess      = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
)

// A tree is a job object.
type tree struct {
	job, program windows.Handle
	pid          uint32 // of the program, and so of its process group
}

func newTree() (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, os.NewSyscallError("CreateJobObject", err)
	}
	// The second flag keeps a crash from waiting on a dialog.
	limits := &windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{}
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	pin := pinned(limits)
	defer pin.Unpin()
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, os.NewSyscallError("SetInformationJobObject", err)
	}
	return &tree{job: job}, nil
}

// pinned keeps *p in place for a call that takes its address as a number.
func pinned[T any](p *T) *runtime.Pinner {
	pin := new(runtime.Pinner)
	pin.Pin(p)
	return pin
}

// admit puts the suspended program in the job and lets it run.
func (t *tree) admit(pid int) (err error) {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE |
		windows.PROCESS_SUSPEND_RESUME | windows.PROCESS_QUERY_LIMITED_INFORMATION
	t.pid = uint32(pid)
	t.program, err = windows.OpenProcess(access, false, t.pid)
	if err != nil {
		return os.NewSyscallError("OpenProcess", err)
	}
	if err := windows.AssignProcessToJobObject(t.job, t.program); err != nil {
		return os.NewSyscallError("AssignProcessToJobObject", err)
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(t.program)); status != 0 {
		return os.NewSyscallError("NtResumeProcess", windows.NTStatus(status))
	}
	return nil
}

// members returns the numbers of the processes in the job.
func (t *tree) members() []uintptr {
	// JOBOBJECT_BASIC_PROCESS_ID_LIST is two 32-bit counts, then the numbers.
	const header = 8 / int(unsafe.Sizeof(uintptr(0)))
	for room := 64; ; room *= 4 {
		list := make([]uintptr, header+room)
		pin := pinned(&list[0])
		err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList,
			uintptr(unsafe.Pointer(&list[0])), uint32(len(list))*uint32(unsafe.Sizeof(list[0])), nil)
		pin.Unpin()
		if !errors.Is(err, windows.ERROR_MORE_DATA) {
			counts := (*[2]uint32)(unsafe.Pointer(&list[0]))
			return list[header:][:counts[1]]
		}
	}
}

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	size, _                    uint32
	peakWorkingSet, workingSet uintptr
	_                          [6]uintptr
}

// memoryOf returns zeros for a process that cannot be read.
func memoryOf(handle windows.Handle) (counters memoryCounters) {
	counters.size = uint32(unsafe.Sizeof(counters))
	_, _, _ = getProcessMemoryInfo.Call(uintptr(handle), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	return counters
}

func (t *tree) programPeak() int64 { return int64(memoryOf(t.program).peakWorkingSet) }

// usedCPU returns the processor time of the whole job, or 0 if it cannot be read.
func (t *tree) usedCPU() time.Duration {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION starts with the user and the kernel time.
	account := new([6]int64)
	var pin runtime.Pinner
	pin.Pin(account)
	defer pin.Unpin()
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(account)), uint32(unsafe.Sizeof(*account)), nil)
	return time.Duration(account[0]+account[1]) * 100 * time.Nanosecond
}

// largest returns the member that has used most memory.
func (t *tree) largest() (largest process) {
	for _, pid := range t.members() {
		handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
		if err != nil {
			continue // it has ended
		}
		if size := int64(memoryOf(handle).peakWorkingSet); size > largest.resident {
			largest = process{pid: int(pid), name: imageName(handle), resident: size}
		}
		_ = windows.CloseHandle(handle)
	}
	return largest
}

func imageName(handle windows.Handle) string {
	var path [1024]uint16
	length := uint32(len(path))
	if windows.QueryFullProcessImageName(handle, 0, &path[0], &length) != nil {
		return "a process"
	}
	return filepath.Base(windows.UTF16ToString(path[:length]))
}

// outlivesProgram reports whether anything is left now that the program is gone.
func (t *tree) outlivesProgram(bool) bool { return len(t.members()) > 0 }

// What a process is doing cannot be read here.
func (*tree) busy() bool      { return false }
func (*tree) hasFilter() bool { return false }

// signal imitates sending sig to the program's process group.
func (t *tree) signal(sig os.Signal) error {
	status := signalStatus(sig)
	if status == 0 {
		return fmt.Errorf("the signal %q cannot be sent on Windows", sig)
	}
	// Ctrl-C cannot be sent to one group. Ctrl-Break can, if there is a console, and
	// Go programs take it for an interrupt.
	if sig == os.Interrupt && windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, t.pid) == nil {
		return nil
	}
	return os.NewSyscallError("TerminateJobObject", windows.TerminateJobObject(t.job, uint32(status)))
}

// kill ends every member and waits until they are gone.
func (t *tree) kill() {
	_ = windows.TerminateJobObject(t.job, 1) // closing the job is a second try
	for deadline := time.Now().Add(deathPatience); len(t.members()) > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func (t *tree) close() {
	if t.program != 0 {
		_ = windows.CloseHandle(t.program)
	}
	_ = windows.CloseHandle(t.job)
}
