package tree

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the files that pattern names, as sorted slash paths from the
// tree's directory, or absolute if the pattern is. A directory stands for every file
// below it. Only a pattern that spells them out enters .git and .gate. The
// caller must not change the result.
func (v *View) Glob(pattern string) ([]string, error) {
	return v.globs.Get(pattern, func() ([]string, error) {
		if pattern == Sources {
			return v.sources()
		}
		base, rest := doublestar.SplitPattern(path.Clean(pattern))
		w := walk{view: v, base: base, seen: map[string]bool{}}
		err := doublestar.GlobWalk(&w, rest, func(name string, entry fs.DirEntry) error {
			return w.add(path.Join(base, name), entry.Type(), nil)
		}, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
		slices.Sort(w.files)
		return w.files, err
	})
}

// Dirs returns every directory that the view has listed, sorted. A file that is
// added or removed changes the result of a Glob only by changing one of them.
// For Sources git does the listing, so those directories are not among them.
func (v *View) Dirs() []string {
	v.directories.mu.Lock()
	defer v.directories.mu.Unlock()
	return slices.Sorted(maps.Keys(v.directories.values))
}

func (v *View) list(name string) ([]fs.DirEntry, error) {
	dir := v.tree.Abs(name)
	return v.directories.Get(dir, func() ([]fs.DirEntry, error) {
		entries, err := os.ReadDir(dir)
		return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" || e.Name() == StateDir }), absent(err)
	})
}

// shortest gives one name to a file that ../** reaches by coming back down.
func (t *Tree) shortest(name string) string {
	if strings.HasPrefix(name, "../") {
		if short, err := filepath.Rel(t.dir, t.Abs(name)); err == nil {
			return filepath.ToSlash(short)
		}
	}
	return name
}

// absent reads a path through a plain file as one that does not exist.
func absent(err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fs.ErrNotExist
	}
	return err
}

func isAbsent(err error) bool { return errors.Is(absent(err), fs.ErrNotExist) }

// A walk is one Glob, and the file system below its base as the view sees it.
type walk struct {
	view  *View
	base  string
	seen  map[string]bool
	files []string
}

func (w *walk) Open(name string) (fs.File, error) {
	return os.Open(w.view.tree.Abs(path.Join(w.base, name)))
}

func (w *walk) ReadDir(name string) ([]fs.DirEntry, error) {
	return w.view.list(path.Join(w.base, name))
}

func (w *walk) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(w.view.tree.Abs(path.Join(w.base, name)))
	return info, absent(err)
}

// add takes in a file, or all below a directory. Links are followed, but for one
// that leads to any of the directories through which the walk came by a link.
func (w *walk) add(name string, kind fs.FileMode, linked []fs.FileInfo) error {
	if w.seen[name] {
		return nil
	}
	w.seen[name] = true
	if kind&fs.ModeSymlink != 0 {
		target, err := os.Stat(w.view.tree.Abs(name))
		switch {
		case err != nil:
			kind = 0 // a link to nowhere counts by its text
		case slices.ContainsFunc(linked, func(dir fs.FileInfo) bool { return os.SameFile(dir, target) }):
			return nil
		default:
			kind, linked = target.Mode().Type(), append(slices.Clip(linked), target)
		}
	}
	if kind.IsRegular() && !w.view.isOutlet(w.view.tree.Abs(name)) { // to read a pipe or a device might never end
		w.files = append(w.files, w.view.tree.shortest(name))
	}
	if !kind.IsDir() {
		return nil
	}
	entries, err := w.view.list(name)
	for _, entry := range entries {
		if err := w.add(path.Join(name, entry.Name()), entry.Type(), linked); err != nil {
			return err
		}
	}
	return err
}
