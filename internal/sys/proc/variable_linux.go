package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// KillByVariable kills each process that is younger than this one, and was started
// with the variable set to one of the values. It is for processes that a library has
// started, which are in no tree of ours.
func KillByVariable(name string, values []string) {
	self, ok := inspect(os.Getpid())
	if !ok || len(values) == 0 {
		return
	}
	isMarked := func(pair string) bool {
		value, isNamed := strings.CutPrefix(pair, name+"=")
		return isNamed && slices.Contains(values, value)
	}
	done := map[int]bool{self.pid: true}
	// A process may fork between the reading and the kill, so look until none is new.
	for found := true; found; {
		found = false
		for _, pid := range listProcesses() {
			// An older process may have the same value from an earlier run.
			if p, ok := inspect(pid); !ok || done[pid] || p.started < self.started {
				continue
			}
			environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // another user's is not ours to end
			if slices.ContainsFunc(strings.Split(string(environ), "\x00"), isMarked) {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
				done[pid], found = true, true
			}
		}
	}
}

// TieByVariable makes each new process die with this one, if it has the variable set to a value
// for which isOurs is true. Like KillByVariable, it is for processes in no tree of ours. The
// function that it returns ends the search, and kills those that it has found.
func TieByVariable(name string, isOurs func(value string) bool) (end func()) {
	now := moment{lastPid(), time.Now()}
	c, born := census{previous: now, latest: now, tripwires: tripwires{}}, startClock()
	isMarked := func(pair string) bool {
		value, isNamed := strings.CutPrefix(pair, name+"=")
		return isNamed && isOurs(value)
	}
	search := func() {
		for pid := range c.recent() {
			if p, ok := inspect(pid); !ok || p.started < born {
				continue
			}
			environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // another user's is not ours to end
			if slices.ContainsFunc(strings.Split(string(environ), "\x00"), isMarked) {
				c.tripwires.set(pid)
			}
		}
	}
	stop := make(chan struct{})
	var searcher sync.WaitGroup
	searcher.Go(func() {
		defer c.close()
		for ticks := time.Tick(3 * pollInterval); ; search() {
			select {
			case <-stop:
				return
			case <-ticks:
			}
		}
	})
	return func() {
		close(stop)
		searcher.Wait()
	}
}
