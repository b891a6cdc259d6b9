//go:build unix

package proc

import (
	"errors"
	"iter"
	"maps"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// freezeRounds bounds the chase of a tree that forks and cannot be stopped.
const freezeRounds = 50

// A tree is a program and those of its descendants that can be found.
type tree struct {
	root     int
	born     int64 // no member started earlier
	members  map[int]process
	sessions map[int]bool // those that a member has led, while they have members
	census   census
}

// newTree follows the program root, which reads stdin and has inherited the given pipes.
func newTree(root int, born int64, stdin int, pipes []int) *tree {
	return &tree{
		census:   newCensus(root, stdin, pipes),
		root:     root,
		born:     born,
		members:  map[int]process{root: {pid: root, session: root}},
		sessions: map[int]bool{root: true},
	}
}

// largest takes a new reading and returns the member that uses most memory.
func (t *tree) largest() (largest process) {
	t.update(t.census.recent())
	for _, p := range t.members {
		if p.resident > largest.resident {
			largest = p
		}
	}
	return largest
}

// usedCPU returns the processor time of the busiest member, as of the last reading.
func (t *tree) usedCPU() (most time.Duration) {
	for _, p := range t.members {
		most = max(most, p.cpu)
	}
	return most
}

// busy takes a new reading and reports whether a member is running or about to.
func (t *tree) busy() bool {
	t.update(t.census.recent())
	for pid := range t.members {
		if isBusy(pid) {
			return true
		}
	}
	return false
}

// hasFilter reports whether a member reads a pipe that has ended, as of the last reading.
func (t *tree) hasFilter() bool {
	for pid := range t.members {
		if t.census.isFilter(pid) {
			return true
		}
	}
	return false
}

// outlivesProgram reports whether anything is left now that the program is gone.
// Most programs leave nothing, and showing that takes few system calls.
func (t *tree) outlivesProgram(pipesOpen bool) bool {
	delete(t.members, t.root)
	if len(t.members) == 0 && !pipesOpen && !t.suspects() {
		return false
	}
	t.update(t.census.all())
	return len(t.members) > 0 || t.groupExists()
}

// suspects reports whether a quick look finds a process that may belong.
func (t *tree) suspects() bool {
	for pid := range t.census.all() {
		if session, err := unix.Getsid(pid); err == nil && (t.sessions[session] || t.census.marked(pid)) {
			return true
		}
	}
	return t.groupExists()
}

// groupExists reports whether the program's process group has a member. That much
// is known even where no process can be inspected.
func (t *tree) groupExists() bool { return unix.Kill(-t.root, 0) == nil }

// update reads the members anew, and adds those of candidates that belong.
func (t *tree) update(candidates iter.Seq[int]) {
	for pid, known := range t.members {
		// If this process was paused, a member's number may have gone to a stranger.
		p, exists := inspect(pid)
		same := known.started == 0 || known.started == p.started
		if exists && same {
			t.members[pid] = p
		} else {
			delete(t.members, pid)
		}
	}
	var others []process
	for pid := range candidates {
		if _, known := t.members[pid]; known {
			continue
		}
		if p, ok := inspect(pid); ok {
			others = append(others, p)
			if t.mayDescend(p) && (t.census.marked(pid) || t.census.hasOutput(p)) {
				t.members[pid] = p
			}
		}
	}
	for t.adopt(others) {
		// Each round can find the children of those that the last one found.
	}
	// The number of a session that has died out may go to a stranger's.
	inUse := map[int]bool{t.root: t.groupExists()}
	for _, p := range t.members {
		inUse[p.session] = true
	}
	maps.DeleteFunc(t.sessions, func(session int, _ bool) bool { return !inUse[session] })
	t.census.tie(t)
}

// mayDescend rules out those that can have the program's output open without having
// inherited it: this process, which reads it, and a server that was there before
// and was handed it.
func (t *tree) mayDescend(p process) bool {
	return p.pid != os.Getpid() && (p.started == 0 || p.started >= t.born)
}

// adopt adds the processes whose parent or session belongs to the tree, and
// reports whether there were any.
func (t *tree) adopt(others []process) (grew bool) {
	for pid, p := range t.members {
		if p.session == pid {
			t.sessions[pid] = true
		}
	}
	for _, p := range others {
		_, known := t.members[p.pid]
		_, isChild := t.members[p.parent]
		if !known && (isChild || t.sessions[p.session]) {
			t.members[p.pid], grew = p, true
		}
	}
	return grew
}

// kill ends every member and waits until they are gone. It stops them all first,
// as a parent that died would no longer lead to its children.
func (t *tree) kill() {
	t.signalGroup(unix.SIGSTOP)
	stopped := map[int]bool{}
	for range freezeRounds {
		before := len(stopped)
		t.update(t.census.all())
		for pid := range t.members {
			stopped[pid] = true
			_ = unix.Kill(pid, unix.SIGSTOP)
		}
		if len(stopped) == before {
			break // all are stopped, so none can fork
		}
	}
	t.signalGroup(unix.SIGKILL)
	deadline := time.Now().Add(deathPatience)
	pause := 100 * time.Microsecond
	for t.killMembers() && time.Now().Before(deadline) {
		time.Sleep(pause)
		pause = min(2*pause, pollInterval)
		t.update(t.census.recent())
	}
}

// killMembers reports whether a member that can be killed was still alive.
func (t *tree) killMembers() (alive bool) {
	for pid, p := range t.members {
		if unix.Kill(pid, unix.SIGKILL) == nil && !p.dead {
			alive = true
		}
	}
	return alive
}

// signal sends sig to the program's process group.
func (t *tree) signal(sig os.Signal) error {
	number, _ := sig.(unix.Signal)
	// Once the group has died out, its number may be a stranger's.
	if !t.sessions[t.root] {
		return os.ErrProcessDone
	}
	err := unix.Kill(-t.root, number)
	if errors.Is(err, unix.ESRCH) {
		return os.ErrProcessDone
	}
	return os.NewSyscallError("kill", err)
}

func (t *tree) signalGroup(sig unix.Signal) {
	_ = t.signal(sig) // the group may be empty
}

func (t *tree) close() { t.census.close() }
