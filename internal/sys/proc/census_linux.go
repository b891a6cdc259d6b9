package proc

import (
	"iter"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// The kernel hands out process numbers in order, so the processes started since
// some moment are a range, which is far cheaper to try than /proc is to list.
const (
	// rangeAge is too short a time for the numbers to come full circle.
	rangeAge = 100 * time.Millisecond
	// rangeWidth is the width past which the list is the cheaper.
	rangeWidth = 1024
	// rangeRounds bounds how often a range is extended to processes that started
	// while it was tried.
	rangeRounds = 8
)

// A mark is a value of RLIMIT_LOCKS, which every descendant inherits and nothing
// enforces. Its lower half names the innermost tree that a process is in and its
// upper half the outermost, for a program may use this package in its turn.
const (
	markBits = 31
	markMask = 1<<markBits - 1
	markFlag = 1 << (2 * markBits) // puts a mark far above any real limit
	pidBits  = 22
)

// A census finds the processes that may belong to a tree.
type census struct {
	birth, previous, latest moment
	name                    uint64    // of the tree, in marks
	pipes                   [3]uint64 // the inodes of the pipes that it inherited; 0 for none
	input                   uint64    // the inode of its stdin
	tripwires               tripwires
}

// A moment is the last process number that had been given out at some time.
type moment struct {
	pid  int
	time time.Time
}

func newCensus(root, stdin int, pipes []int) census {
	// The pid tells the tree from those that live now, and the random bits from earlier ones.
	c := census{name: rand.Uint64()<<pidBits&markMask | uint64(root)}
	c.mark(root)
	c.tripwires = tripwires{-root: tripwire(-root)}
	stayNice(root)
	c.birth = moment{root, time.Now()}
	c.previous, c.latest = c.birth, c.birth
	c.input = inode(stdin)
	for i, fd := range pipes {
		c.pipes[i] = inode(fd)
	}
	return c
}

func inode(fd int) uint64 {
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat) // it is open
	return stat.Ino
}

// mark marks the program. Where that is refused, the other ties remain.
func (c *census) mark(root int) {
	var limit unix.Rlimit
	_ = unix.Prlimit(0, unix.RLIMIT_LOCKS, nil, &limit)
	outermost, _, nested := splitMark(limit.Cur)
	if !nested {
		outermost = c.name
	}
	limit.Cur = markFlag | outermost<<markBits | c.name
	_ = unix.Prlimit(root, unix.RLIMIT_LOCKS, &limit, nil)
}

func splitMark(limit uint64) (outermost, innermost uint64, ok bool) {
	return limit >> markBits & markMask, limit & markMask, limit>>(2*markBits) == 1
}

// marked reports whether pid has inherited the tree's mark.
func (c *census) marked(pid int) bool {
	var limit unix.Rlimit
	err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
	outermost, innermost, ok := splitMark(limit.Cur)
	return err == nil && ok && (outermost == c.name || innermost == c.name)
}

// hasOutput reports whether p has inherited one of the program's pipes.
func (c *census) hasOutput(p process) bool {
	// Any child of this process has a copy until it has executed its own program.
	if p.parent == os.Getpid() {
		return false
	}
	for _, fd := range [...]int{witnessFd, 1, 2} {
		target, _ := os.Readlink("/proc/" + strconv.Itoa(p.pid) + "/fd/" + strconv.Itoa(fd))
		for _, pipe := range c.pipes {
			if target == "pipe:["+strconv.FormatUint(pipe, 10)+"]" {
				return true
			}
		}
	}
	return false
}

// isFilter reports whether pid's input is a pipe that nothing writes to any more.
// The program's own input does not count, as any daemon may have inherited it.
func (c *census) isFilter(pid int) bool {
	path := "/proc/" + strconv.Itoa(pid) + "/fd/0"
	// Opening anything but a pipe could have an effect.
	if target, _ := os.Readlink(path); !strings.HasPrefix(target, "pipe:") {
		return false
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer closeFd(fd)
	input := []unix.PollFd{readable(fd)}
	poll(input, 0)
	return input[0].Revents&unix.POLLHUP != 0 && inode(fd) != c.input
}

// all yields at least every process that started after the program.
func (c *census) all() iter.Seq[int] { return since(c.birth) }

// recent yields at least every process that started since the last call. It goes
// back one call more, as a number is given out before its process can be seen.
func (c *census) recent() iter.Seq[int] {
	from := c.previous
	c.previous, c.latest = c.latest, moment{lastPid(), time.Now()}
	return since(from)
}

// since yields at least every process that started after from.
func since(from moment) iter.Seq[int] {
	return func(yield func(int) bool) {
		tried, last := from.pid, lastPid()
		mayHaveWrapped := last < tried || time.Since(from.time) > rangeAge
		if tried == 0 || mayHaveWrapped || last-tried > rangeWidth {
			for _, pid := range listProcesses() {
				if !yield(pid) {
					return
				}
			}
			tried, last = last, lastPid()
		}
		// A process may fork and end while the others are tried, so the range is extended.
		for round := 0; tried < last && round < rangeRounds; round++ {
			for tried < last {
				tried++
				if !yield(tried) {
					return
				}
			}
			last = lastPid()
		}
	}
}

// lastPid returns the last process number given out, or 0 if that is unknown.
func lastPid() int {
	var buf [16]byte
	n, _ := unix.Pread(lastPidFd(), buf[:], 0)
	return number(buf[:max(n, 0)])
}

// lastPidFd stays open: every run reads it, and opening costs far more than reading.
var lastPidFd = sync.OnceValue(func() int {
	fd, _ := unix.Open("/proc/sys/kernel/ns_last_pid", unix.O_RDONLY|unix.O_CLOEXEC, 0) // -1 fails each read
	return fd
})

func listProcesses() (pids []int) {
	entries, _ := os.ReadDir("/proc") // without it, the tree is the process group
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (c *census) close() { c.tripwires.pullAll() }
