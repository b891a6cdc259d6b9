package script

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// endLeftovers kills what the scripts with these work directories have left running.
// testscript starts no process group for them, so they are known by the variable
// WORK, which they inherit.
func endLeftovers(works map[string]bool) {
	born, _ := startTime("self")
	killed := map[int]bool{}
	// A process may fork between the reading and the kill, so look until none is new.
	for found := true; found; {
		found = false
		proc, _ := os.ReadDir("/proc") // without it, nothing can be found
		for _, entry := range proc {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || killed[pid] || pid == os.Getpid() {
				continue
			}
			// Under WorkdirRoot an older process may have the same directory from an earlier run.
			if start, ok := startTime(entry.Name()); ok && start >= born && hasWork(entry.Name(), works) {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
				killed[pid], found = true, true
			}
		}
	}
}

func hasWork(pid string, works map[string]bool) bool {
	environ, _ := os.ReadFile("/proc/" + pid + "/environ") // another user's is not ours to end
	return slices.ContainsFunc(strings.Split(string(environ), "\x00"), func(pair string) bool {
		work, ok := strings.CutPrefix(pair, "WORK=")
		return ok && works[work]
	})
}

// startTime returns when a process started, in ticks since the system did.
func startTime(pid string) (ticks uint64, ok bool) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // it has no fields if it has ended
	// The time is field 22. Field 2 is the name in parentheses, which may contain anything.
	text := string(stat)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if len(fields) < 20 {
		return 0, false
	}
	ticks, err := strconv.ParseUint(fields[19], 10, 64)
	return ticks, err == nil
}
