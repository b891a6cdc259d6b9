package gotest

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/sys/disk"
)

// go test looks at a test's inputs only after the process has ended. A file that is
// saved between the test's reading and then would have a pass cached for content
// that never ran. So a change to any input since the process began forbids caching.

// started allows for the clock of file times, which lags by up to a tick of the kernel.
var started = time.Now().Add(-10 * time.Millisecond)

// CheckInputs forbids caching if a file or directory that the test has looked at
// has changed since the process began. It goes on as WatchInputs does.
func CheckInputs() {
	if Caching() {
		WatchInputs()
		inputs.check()
		// Whatever starts a process by name, or hands it an environment, has asked for PATH.
		if inputs.askedForPath.Load() {
			TrackPrograms(os.Getenv("PATH"))
			WatchInputs()
			inputs.check()
		}
	}
}

// WatchInputs checks the inputs so far in the background until the process ends,
// as other tests may keep it alive. It is cheap enough to call after each file.
func WatchInputs() {
	if Caching() {
		inputs.grown.Store(true)
	}
}

var inputs = watcher{dir: packageDir, paths: map[string]bool{}}

// A watcher learns the inputs from the test log, so it sees just what go test will.
type watcher struct {
	askedForPath atomic.Bool
	grown        atomic.Bool // the log has lines that are yet to be read

	mu      sync.Mutex
	offset  int64           // how much of the log has been read
	dir     string          // the working directory at that line
	paths   map[string]bool // each input, and whether it is known to have been absent
	changed bool
}

const shortestPause = 100 * time.Millisecond

// poll sets a timer for its own next call, and is first called as the process starts. A goroutine
// that a test had started would be a leak of that test's, and would keep a synctest bubble from ending.
func (w *watcher) poll() {
	begin := time.Now()
	if w.check() {
		return
	}
	// Nothing runs when the process ends, but go test itself refuses a file that
	// was saved in the two seconds before, so a pause must stay well below that.
	time.AfterFunc(min(max(20*time.Since(begin), shortestPause), time.Second), w.poll)
}

func (w *watcher) noteAbsent(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.paths[name] = true
}

// check reports whether an input has changed, and if so forbids caching.
func (w *watcher) check() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed {
		return true
	}
	if w.grown.Swap(false) && w.readLog() != nil {
		w.changed = true // or may have
	}
	for name, absent := range w.paths {
		w.changed = w.changed || changedSinceStart(name, absent)
	}
	if w.changed {
		ForbidCaching()
	}
	return w.changed
}

func changedSinceStart(name string, wasAbsent bool) bool {
	when, exists := changeTime(name)
	if wasAbsent {
		return exists
	}
	// It may have been deleted, which the nearest remaining directory shows.
	for !exists && name != filepath.Dir(name) {
		name = filepath.Dir(name)
		when, exists = changeTime(name)
	}
	return when.After(started)
}

// readLog adds the inputs that the log has gained. Its lines are "getenv NAME",
// "stat PATH", "open PATH" and "chdir PATH".
func (w *watcher) readLog() error {
	flushLog()
	log, err := os.Open(testLog())
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // it is only read
	data, err := io.ReadAll(io.NewSectionReader(log, w.offset, math.MaxInt64-w.offset))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	w.offset += int64(len(data))

	root := strings.TrimSuffix(ModuleRoot(), string(filepath.Separator)) + string(filepath.Separator)
	for line := range strings.Lines(string(data)) {
		switch op, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); op {
		case "getenv":
			if name == "PATH" {
				w.askedForPath.Store(true)
			}
		case "chdir":
			w.dir = name
		case "stat", "open":
			name = disk.From(w.dir, name)
			// As text, like go test, so that what noticed has spelled counts too.
			if _, known := w.paths[name]; !known && strings.HasPrefix(name+string(filepath.Separator), root) {
				w.paths[name] = false
			}
		}
	}
	return err
}
