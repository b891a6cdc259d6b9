package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/sys/proc"
)

// dirs are one case's private part of the disk. The root contains work, home and
// tmp side by side, as the go command ignores a go.mod directly in TMPDIR.
type dirs struct {
	root  string
	dir   string // where the case runs: work, a directory in it, or the case's own
	depth int    // of dir below work, so that inputs from above the case have a place
}

var rootEntries = [...]string{"home", "tmp", "work"}

const privateMode = 0o700

func (d *dirs) home() string { return filepath.Join(d.root, "home") }
func (d *dirs) tmp() string  { return filepath.Join(d.root, "tmp") }
func (d *dirs) work() string { return filepath.Join(d.root, "work") }

// A Pool hands out a suite's workspaces. Making and removing directories takes a
// good part of a small case's time, so they are emptied and used again, under a
// new name. The zero Pool is ready for use, and must be closed.
type Pool struct {
	mu            sync.Mutex
	base          string // with its links resolved, as a child would report it
	alias         string // as TMPDIR spells it
	otherUmask    bool   // the files that we make do not get the modes that a case is promised
	groupWritable bool   // the umask is 002
	made          int
	free          []string
	kept          map[string]bool
}

// New returns a workspace, which touches the disk only once it is used.
func (p *Pool) New(spec Spec) *Workspace { return &Workspace{Spec: spec, pool: p} }

func (p *Pool) get() (*dirs, error) {
	root, used, err := p.next()
	if err != nil {
		return nil, err
	}
	if used != "" && os.Rename(used, root) == nil {
		return &dirs{root: root}, nil
	}
	err = os.Mkdir(root, privateMode)
	for _, name := range rootEntries {
		err = errors.Join(err, os.Mkdir(filepath.Join(root, name), privateMode))
	}
	return &dirs{root: root}, err
}

// next returns a path that no case has had, and an emptied root if there is one.
func (p *Pool) next() (root, used string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.base == "" {
		if err := p.makeBase(); err != nil {
			return "", "", err
		}
	}
	if n := len(p.free); n > 0 {
		used, p.free = p.free[n-1], p.free[:n-1]
	}
	p.made++
	return filepath.Join(p.base, fmt.Sprintf("%07d", p.made)), used, nil
}

// makeBase makes the pool's directory. Every path in it has the same length in each
// run, which os.MkdirTemp would not give: a program may align columns by it.
func (p *Pool) makeBase() (err error) {
	var made string
	for err = fs.ErrExist; errors.Is(err, fs.ErrExist); err = os.Mkdir(made, privateMode) {
		made = filepath.Join(os.TempDir(), fmt.Sprintf("trigate-%010d", rand.Uint32()))
	}
	if err != nil {
		return err
	}
	mode := modeOfNewDir(made)
	p.otherUmask, p.groupWritable = runtime.GOOS != "windows" && mode != 0o755, mode == 0o775
	p.alias, err = filepath.Abs(made)
	if err == nil {
		p.base, err = filepath.EvalSymlinks(p.alias)
	}
	return err
}

// modeOfNewDir shows the umask. Asking the system would
// change it for a moment, for every goroutine.
func modeOfNewDir(dir string) fs.FileMode {
	probe := filepath.Join(dir, "umask")
	_ = os.Mkdir(probe, 0o777) // if this fails, so does the Stat
	info, err := os.Stat(probe)
	_ = os.Remove(probe) // Close tries again
	if err != nil {
		return 0
	}
	return info.Mode().Perm()
}

// aliasOf returns a path in the pool as TMPDIR spells it, if that is another way.
func (p *Pool) aliasOf(path string) (string, bool) {
	rest, inside := strings.CutPrefix(path, p.base)
	if !inside || p.alias == p.base {
		return "", false
	}
	return p.alias + rest, true
}

func (p *Pool) recycle(d *dirs) {
	if !empty(d.root) {
		p.discard(d)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, d.root)
}

func (*Pool) discard(d *dirs) {
	_ = proc.RemoveAll(d.root) // Close tries again, and reports
}

func (p *Pool) keep(d *dirs) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kept == nil {
		p.kept = map[string]bool{}
	}
	p.kept[filepath.Base(d.root)] = true
}

// empty makes root as it was when new, and reports whether it could. The case
// may have changed anything in it, even put a link in a directory's place.
func empty(root string) bool {
	entries, err := os.ReadDir(root)
	if err != nil || len(entries) != len(rootEntries) {
		return false
	}
	for i, entry := range entries {
		info, err := entry.Info()
		if err != nil || entry.Name() != rootEntries[i] || info.Mode() != fs.ModeDir|privateMode {
			return false
		}
		if removeIn(filepath.Join(root, entry.Name()), nil) != nil {
			return false
		}
	}
	return true
}

// Close removes all directories but those that were kept.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.base == "":
		return nil
	case p.kept == nil:
		return proc.RemoveAll(p.base)
	}
	return removeIn(p.base, p.kept)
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
