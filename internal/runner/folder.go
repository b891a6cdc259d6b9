package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/trigate/trigate/internal/proc"
)

// A folder is one case's private part of the disk. Its root holds work, home
// and tmp side by side, as the go command ignores a go.mod directly in TMPDIR.
type folder struct {
	root  string
	dir   string // where the case runs: work, a folder in it, or the case's own
	depth int    // of dir below work, so that inputs from above the case have a place
}

var folderParts = [...]string{"home", "tmp", "work"}

const folderMode = 0o700

func (f *folder) home() string { return filepath.Join(f.root, "home") }
func (f *folder) tmp() string  { return filepath.Join(f.root, "tmp") }
func (f *folder) work() string { return filepath.Join(f.root, "work") }

// folders hands out a suite's folders. Making and removing one takes a good part
// of a small case's time, so they are emptied and used again, under a new name.
type folders struct {
	mu    sync.Mutex
	base  string // with its links resolved, as a child would report it
	alias string // as TMPDIR spells it
	made  int
	free  []string
	kept  map[string]bool
}

func (s *folders) get() (*folder, error) {
	root, used, err := s.next()
	switch {
	case err != nil:
		return nil, err
	case used != "" && os.Rename(used, root) == nil:
		return &folder{root: root}, nil
	}
	err = os.Mkdir(root, folderMode)
	for _, part := range folderParts {
		err = errors.Join(err, os.Mkdir(filepath.Join(root, part), folderMode))
	}
	return &folder{root: root}, err
}

// next returns a path that no case has had, and an empty folder if there is one.
func (s *folders) next() (root, used string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.base == "" {
		if s.alias, err = os.MkdirTemp("", "trigate-"); err != nil {
			return "", "", err
		}
		if s.alias, err = filepath.Abs(s.alias); err != nil {
			return "", "", err
		}
		if s.base, err = filepath.EvalSymlinks(s.alias); err != nil {
			return "", "", err
		}
	}
	if n := len(s.free); n > 0 {
		used, s.free = s.free[n-1], s.free[:n-1]
	}
	s.made++
	return filepath.Join(s.base, strconv.Itoa(s.made)), used, nil
}

// release takes f back, and returns where the case ran if it is kept. Only the
// folder of a case that ended by itself is used again.
func (s *folders) release(f *folder, keep, reuse bool) (kept string) {
	reuse = !keep && reuse && empty(f.root)
	if !keep && !reuse {
		_ = proc.RemoveAll(f.root) // close tries again, and reports
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if reuse {
		s.free = append(s.free, f.root)
		return ""
	}
	if s.kept == nil {
		s.kept = map[string]bool{}
	}
	s.kept[filepath.Base(f.root)] = true
	return f.dir
}

// empty makes root as it was when new, and reports whether it could. The case
// may have changed anything in it, even put a link in a folder's place.
func empty(root string) bool {
	parts, err := os.ReadDir(root)
	if err != nil || len(parts) != len(folderParts) {
		return false
	}
	for i, part := range parts {
		info, err := part.Info()
		if err != nil || part.Name() != folderParts[i] || info.Mode() != fs.ModeDir|folderMode {
			return false
		}
		if removeIn(filepath.Join(root, part.Name()), nil) != nil {
			return false
		}
	}
	return true
}

func (s *folders) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.base == "":
		return nil
	case s.kept == nil:
		return proc.RemoveAll(s.base)
	default:
		return removeIn(s.base, s.kept)
	}
}

func removeIn(dir string, except map[string]bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !except[entry.Name()] {
			err = errors.Join(err, proc.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
