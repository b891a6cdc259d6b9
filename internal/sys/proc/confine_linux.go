package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock from which it has a feature. The first forbids every move
// from one directory to another, which ordinary programs need, so it is not used.
const (
	landlockMoves    = 2 // Linux 5.19
	landlockTruncate = 3 // Linux 6.2
	landlockSignals  = 6 // Linux 6.12
)

// landlockVersion is 0 if the kernel lacks Landlock, or a container withholds it.
var landlockVersion = sync.OnceValue(func() uintptr {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return version
})

// CanConfine reports whether this system enforces [Spec.Writable].
func CanConfine() bool { return landlockVersion() >= landlockMoves }

// harmlessDevices store nothing that a write could destroy.
var harmlessDevices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
}

const (
	fileWrites      = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	directoryWrites = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_REFER
	// A new device file would be a way to the disk, so none may be made anywhere.
	deviceMaking = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// A confiner starts a program from a thread that Landlock binds. That is for good, so
// the thread does nothing else. It lives as long as the program may, which dies with it.
type confiner struct{ closed chan struct{} }

// start calls fork, under Landlock unless writable is nil.
func (c *confiner) start(writable []string, fork func() (int, error)) (pid int, err error) {
	if writable == nil || !CanConfine() {
		return fork()
	}
	rules, err := newRuleset(writable)
	if err != nil {
		return 0, fmt.Errorf("cannot confine it: %w", err)
	}
	defer closeFd(rules)
	forked, closed := make(chan struct{}), make(chan struct{})
	c.closed = closed
	go onSpareThread(func() {
		err = bindThread(rules)
		if err == nil {
			pid, err = fork()
		}
		close(forked)
		<-closed
	})
	<-forked
	return pid, err
}

func (c *confiner) close() {
	if c.closed != nil {
		close(c.closed)
		c.closed = nil
	}
}

// onSpareThread calls job on a thread that ends with the calling goroutine. The main
// thread will not do: it never ends, and a program may signal the thread that it shares rules with.
func onSpareThread(job func()) {
	runtime.LockOSThread()
	if unix.Gettid() != os.Getpid() {
		job()
		return
	}
	defer runtime.UnlockOSThread()
	moved := make(chan struct{})
	go onSpareThread(func() {
		close(moved)
		job()
	})
	<-moved
}

// rulesetAttr is the kernel's landlock_ruleset_attr. x/sys has one too, but its fields have
// other names in later versions, which a user's go.mod can select.
type rulesetAttr struct {
	files  uint64
	_      uint64 // the network
	scoped uint64
}

func newRuleset(writable []string) (int, error) {
	attr := rulesetAttr{files: fileWrites | directoryWrites | deviceMaking}
	if landlockVersion() < landlockTruncate {
		attr.files &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if landlockVersion() >= landlockSignals {
		attr.scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return 0, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	var err error
	for _, path := range harmlessDevices {
		err = errors.Join(err, allow(fd, path, attr.files&fileWrites))
	}
	for _, path := range writable {
		err = errors.Join(err, allow(fd, path, attr.files&^deviceMaking))
	}
	if err != nil {
		closeFd(int(fd))
	}
	return int(fd), err
}

// allow grants rights on a file, or below a directory. One that is missing needs none.
func allow(rules uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_DIRECTORY, 0)
	if errors.Is(err, unix.ENOTDIR) {
		rights &= fileWrites
		fd, err = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer closeFd(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
		rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return &fs.PathError{Op: "landlock_add_rule", Path: path, Err: errno}
	}
	return nil
}

// bindThread puts this thread, and every process that it starts, under the rules.
func bindThread(rules int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rules), 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}
