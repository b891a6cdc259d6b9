// Package reach is what tri mutate and a suite in a test binary agree on, so that a
// mutant costs only the cases that reach it.
//
// Switched code appends a line "FILE INDEX PID" to a log when a process first comes to
// a place. Asked to, a suite runs its cases one at a time, and marks in the same log
// where each begins and ends.
package reach

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// The variables that tri mutate gives to a test binary.
const (
	// LogVariable names the log, if cases are to be marked in it.
	LogVariable = "GATE_MUTATE_LOG"
	// ProgramsVariable names a directory in which built programs are kept for the next run.
	ProgramsVariable = "GATE_MUTATE_PROGRAMS"
)

var logPath, programsDir = take(LogVariable), take(ProgramsVariable)

// take reads a variable that is meant for this process, and not for those that it starts.
func take(name string) string {
	value := os.Getenv(name)
	_ = os.Unsetenv(name) // fails only for a bad name
	return value
}

// ProgramsDir returns where to keep built programs, or "" for nowhere.
func ProgramsDir() string { return programsDir }

// IsMutating reports whether tri mutate has started this process.
func IsMutating() bool { return programsDir != "" }

// OverranAttr marks the subtest of a case that has crossed its limit on time, memory or output.
const OverranAttr = "gate.mutate.overran"

// The first words of the lines that mark a case.
const (
	beginMark = "begin" // NAME
	aliveMark = "alive" // PID, of a process that outlives the case
	endMark   = "end"   // NANOSECONDS
)

var oneAtATime sync.Mutex

// Begin marks the start of the case whose subtest has this name. The caller must call end.
func Begin(name string) (end func()) {
	if logPath == "" {
		return func() {}
	}
	oneAtATime.Lock()
	// If a mark is lost, the places count as reached outside any case, which only costs time.
	log, err := os.OpenFile(logPath, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return oneAtATime.Unlock
	}
	fmt.Fprintln(log, beginMark, name)
	start := time.Now()
	return func() {
		defer oneAtATime.Unlock()
		taken := time.Since(start)
		since, _ := io.ReadAll(log)
		seen := map[int]bool{}
		for line := range strings.Lines(string(since)) {
			if _, pid, ok := parsePlace(line); ok && !seen[pid] {
				seen[pid] = true
				if isAlive(pid) {
					fmt.Fprintln(log, aliveMark, pid)
				}
			}
		}
		fmt.Fprintln(log, endMark, int64(taken))
		_ = log.Close()
	}
}

func isAlive(pid int) bool {
	p, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = p.Release() }()
	return runtime.GOOS == "windows" || p.Signal(syscall.Signal(0)) == nil // there only what runs is found
}

// A Place is a switch or a probe in the code.
type Place struct{ File, Index int }

// A Case is one that a suite has marked.
type Case struct {
	Name    string
	Taken   time.Duration
	Reached map[Place]bool
}

// A Log is what one run of a test binary has reached.
type Log struct {
	Reached map[Place]bool
	Cases   []Case
	// Shared are the places that more cases may depend on than were seen to reach them: the
	// process that came there served more than one case, and tells only of its first visit.
	Shared map[Place]bool
}

// Read reads the content of a log.
func Read(text string) Log {
	log := Log{Reached: map[Place]bool{}, Shared: map[Place]bool{}}
	var open *Case
	byProcess := map[int][]Place{} // since the last mark
	share := func(places []Place) {
		for _, place := range places {
			log.Shared[place] = true
		}
	}
	shareAll := func() {
		for _, places := range byProcess {
			share(places)
		}
		clear(byProcess)
	}
	for line := range strings.Lines(text) {
		word, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		number, _ := strconv.ParseInt(rest, 10, 64)
		place, pid, isPlace := parsePlace(line)
		switch {
		case isPlace:
			log.Reached[place], byProcess[pid] = true, append(byProcess[pid], place)
			if open != nil {
				open.Reached[place] = true
			}
		case word == beginMark:
			shareAll()
			open = &Case{Name: rest, Reached: map[Place]bool{}}
		case word == aliveMark:
			share(byProcess[int(number)])
		case word == endMark && open != nil:
			open.Taken = time.Duration(number)
			log.Cases, open = append(log.Cases, *open), nil
			clear(byProcess)
		}
	}
	shareAll()
	return log
}

func parsePlace(line string) (place Place, pid int, ok bool) {
	words := strings.Fields(line)
	if len(words) != 3 {
		return place, 0, false
	}
	var numbers [3]int
	for i, word := range words {
		n, err := strconv.Atoi(word)
		if err != nil {
			return place, 0, false
		}
		numbers[i] = n
	}
	return Place{numbers[0], numbers[1]}, numbers[2], true
}
