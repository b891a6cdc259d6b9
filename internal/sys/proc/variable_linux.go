package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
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
