package gotest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/sys/disk"
)

// go test caches a pass until a variable or a file changes that the test process
// itself looked at, and it overlooks files outside the module. This file shows
// it the inputs that it would miss.

// testLog returns the file in which the test notes what it looks at, or "" if
// its result is not going to be cached.
func testLog() string { return Flag("testlogfile") }

// Caching reports whether go test may cache the result of this run.
func Caching() bool { return testLog() != "" }

// noticed returns a spelling of an absolute path that go test takes to be inside
// the module, since its check is lexical.
func noticed(abs string) string {
	return packageDir + strings.Repeat(string(filepath.Separator)+"..", 64) + abs[len(filepath.VolumeName(abs)):]
}

// canBeNoticed reports whether noticed can spell abs: no .. leads to another drive.
func canBeNoticed(abs string) bool {
	return strings.EqualFold(filepath.VolumeName(abs), filepath.VolumeName(packageDir))
}

// Track makes a cached pass depend on a file's size and time, or on its absence.
func Track(abs string) {
	if !canBeNoticed(abs) {
		ForbidCaching()
		return
	}
	name := noticed(abs)
	info, err := os.Stat(name)
	switch {
	case err != nil:
		inputs.noteAbsent(name)
	case info.Mode().IsRegular():
		// go test distrusts a file that was saved in the last two seconds only if it was opened.
		open(name)
	}
}

// open has the test log note that a file was opened.
func open(name string) {
	if f, err := os.Open(name); err == nil {
		_ = f.Close() // nothing was read or written
	}
}

// ForbidCaching makes the result depend on the test log, which is too new to be
// trusted when the run ends, and gone by the next.
func ForbidCaching() {
	log := testLog()
	if log == "" {
		return // go test is not caching
	}
	if canBeNoticed(log) {
		open(noticed(log))
	} else {
		spoilLog()
	}
}

// spoilLog overwrites the first byte of the test log, as go test caches nothing
// with a log that it does not recognise.
var spoilLog = sync.OnceFunc(func() {
	flushLog() // or the first line would be written over it later
	if log, err := os.OpenFile(testLog(), os.O_WRONLY, 0); err == nil {
		_, _ = log.WriteString("!")
		_ = log.Close()
	}
})

// flushLog pushes the test log out of its buffer of 4096 bytes, with a longer line.
func flushLog() { os.Getenv(strings.Repeat("_", 4096)) }

// TrackOutside tracks all that is in a directory, if that is outside the module.
func TrackOutside(dir string) {
	if !Caching() || InModule(dir) {
		return
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type()&fs.ModeSymlink != 0 {
			ForbidCaching() // it may lead to a directory
		}
		Track(filepath.Join(dir, name))
		return nil
	})
}

// trackedDirs has the directories of programs that are tracked.
var trackedDirs sync.Map

// TrackPrograms tracks each program in the directories of a PATH, since any of them may be
// started by a program that the test has started.
func TrackPrograms(path string) {
	if !Caching() {
		return
	}
	for _, dir := range filepath.SplitList(path) {
		if _, done := trackedDirs.LoadOrStore(dir, true); done || !filepath.IsAbs(dir) || isScratch(dir) {
			continue
		}
		Track(dir)                    // whose time shows a program that has come or gone
		entries, _ := os.ReadDir(dir) // it need not exist
		for _, entry := range entries {
			Track(filepath.Join(dir, entry.Name()))
		}
	}
}

// isScratch reports whether a directory is one that this run has made, or may yet make, for
// itself. Its name is another in the next run.
func isScratch(dir string) bool {
	if !disk.Within(dir, os.TempDir()) && !disk.Within(dir, cmp.Or(os.Getenv("GOTMPDIR"), os.TempDir())) {
		return false
	}
	when, exists := changeTime(dir)
	return (!exists || when.After(started)) && !slices.Contains(firstPath, dir)
}

var firstPath = filepath.SplitList(os.Getenv("PATH"))
