package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// tripwire returns a pipe that makes the kernel kill its owner as soon as either end is closed, as
// both are when this process dies. The owner is a process, or if negative a process group. It is a
// second line of defence, so a system that refuses it goes without.
func tripwire(owner int) [2]int {
	r, w, err := pipe()
	if err != nil {
		return [2]int{closed, closed}
	}
	for _, fd := range [...]uintptr{uintptr(r), uintptr(w)} {
		_, _ = unix.FcntlInt(fd, unix.F_SETOWN, owner)
		_, _ = unix.FcntlInt(fd, unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(fd, unix.F_SETFL, unix.O_ASYNC)
	}
	return [2]int{r, w}
}

// tripwires are set for several owners. The kernel remembers an owner and not its number, so
// none hits a stranger who gets that number later.
type tripwires map[int][2]int

// maxTripwires keeps a tree of many groups from using up this process's descriptors.
const maxTripwires = 128

// set adds a tripwire for an owner, and gives up those whose owners are gone.
func (t tripwires) set(owner int) {
	if _, isSet := t[owner]; isSet {
		return
	}
	for other := range t {
		if unix.Kill(other, 0) != nil {
			t.pull(other)
		}
	}
	if len(t) < maxTripwires {
		t[owner] = tripwire(owner)
	}
}

func (t tripwires) pull(owner int) {
	closeFd(t[owner][0])
	closeFd(t[owner][1])
	delete(t, owner)
}

func (t tripwires) pullAll() {
	for owner := range t {
		t.pull(owner)
	}
}

// tie makes the members of a tree die with this process, also those that have left the program's group.
func (c *census) tie(t *tree) {
	if c.tripwires == nil {
		c.tripwires = tripwires{}
	}
	for pid, p := range t.members {
		group, err := unix.Getpgid(pid)
		if err != nil || group == t.root || p.dead {
			continue
		}
		// One that only has the program's output may be in a group with strangers.
		if own, _ := unix.Getsid(os.Getpid()); p.session != own && (t.sessions[p.session] || c.marked(pid)) {
			c.tripwires.set(-group)
		} else {
			c.tripwires.set(pid)
		}
	}
}
