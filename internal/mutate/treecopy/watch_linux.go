package treecopy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A watcher learns from the kernel what has changed in a copy, so that the files which
// no test touches cost nothing. The nil watcher knows nothing.
type watcher struct {
	fd     int
	paths  map[int]string // by watch
	blind  bool           // a watch was refused, as at the user's limit
	events []byte
}

// A write through a memory map shows only as the closing of its file.
const changes = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, paths: map[int]string{}, events: make([]byte, 64<<10)}
}

// add watches a file, or a directory with its entries.
func (w *watcher) add(path string) {
	if w == nil || w.blind {
		return
	}
	watch, err := unix.InotifyAddWatch(w.fd, path, changes|unix.IN_DONT_FOLLOW)
	if err != nil {
		w.close() // other programs need watches too
		return
	}
	w.paths[watch] = path
}

// changed returns the paths that may have changed since it was last called, and whether
// those are all.
func (w *watcher) changed() (paths []string, ok bool) {
	if w == nil || w.blind {
		return nil, false
	}
	ok = true
	for {
		n, err := unix.Read(w.fd, w.events)
		if err != nil {
			return paths, ok && errors.Is(err, unix.EAGAIN)
		}
		// An event is its watch, its kind, a cookie and the length of the name that follows.
		for rest := w.events[:n]; len(rest) > 0; {
			watch, kind := int(int32(binary.NativeEndian.Uint32(rest))), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
			name := bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")
			rest = rest[end:]
			if path, known := w.paths[watch]; known {
				paths = append(paths, filepath.Join(path, string(name)))
			}
			if kind&unix.IN_IGNORED != 0 {
				delete(w.paths, watch)
			}
			ok = ok && kind&unix.IN_Q_OVERFLOW == 0
		}
	}
}

func (w *watcher) close() {
	if w != nil && !w.blind {
		w.blind = true
		_ = unix.Close(w.fd)
	}
}
