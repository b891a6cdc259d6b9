package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// writtenFrom returns the plain files that the readers of the pipes are writing,
// as tee does, however many programs lie between.
func writtenFrom(pipes []fs.FileInfo) (files []fs.FileInfo) {
	if len(pipes) == 0 {
		return nil
	}
	processes := sessionFiles()
	for {
		reader := slices.IndexFunc(processes, func(p openFiles) bool {
			return slices.ContainsFunc(p.read, func(file fs.FileInfo) bool { return isAmong(file, pipes) })
		})
		if reader < 0 {
			return files
		}
		for _, file := range processes[reader].written {
			if file.Mode().IsRegular() {
				files = append(files, file)
			} else if file.Mode().Type() == fs.ModeNamedPipe {
				pipes = append(pipes, file)
			}
		}
		processes = slices.Delete(processes, reader, reader+1)
	}
}

// openFiles are what one process has open only for reading, and only for writing.
type openFiles struct{ read, written []fs.FileInfo }

// sessionFiles returns what the other processes of this session have open, as far as they may be seen.
func sessionFiles() (processes []openFiles) {
	session, _ := unix.Getsid(0) // never fails for oneself
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		if its, err := unix.Getsid(pid); err == nil && its == session {
			processes = append(processes, openFilesIn(filepath.Join("/proc", entry.Name(), "fd")))
		}
	}
	return processes
}

func openFilesIn(dir string) (open openFiles) {
	links, _ := os.ReadDir(dir) // the process may have ended
	for _, entry := range links {
		link, linkErr := entry.Info()
		file, fileErr := os.Stat(filepath.Join(dir, entry.Name()))
		if linkErr != nil || fileErr != nil {
			continue
		}
		switch link.Mode() & 0o600 { // the link's mode says how the file was opened
		case 0o400:
			open.read = append(open.read, file)
		case 0o200:
			open.written = append(open.written, file)
		}
	}
	return open
}
