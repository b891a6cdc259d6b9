package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/gotest/testname"
)

// discover lists the suite in the order of paths. It opens no case file, and no
// directory that the filter rules out.
func (e *engine) discover() ([]format.Entry, error) {
	w := walker{engine: e, enters: e.selectsDir}
	if err := w.walkRoot(); err != nil {
		return nil, err
	}
	found := e.Format.Sift(&e.suite, w.dirs)
	if e.Case != "" { // an orphan has no case of that name
		found = slices.DeleteFunc(found, func(entry format.Entry) bool { return entry.Orphan })
	}
	for _, trouble := range w.troubles {
		if trouble.isDir || e.selectsFile(trouble.Path) {
			found = append(found, trouble.Entry)
		}
	}
	slices.SortStableFunc(found, func(a, b format.Entry) int { return strings.Compare(a.Path, b.Path) })
	markAlike(found)
	return found, nil
}

// listWhole lists the suite whatever is selected. What is wrong in it is left to
// the run that selects it.
func (e *engine) listWhole() []format.Directory {
	w := walker{engine: e, enters: func(string) bool { return true }}
	_ = w.walkRoot() // discover has reported it
	return w.dirs
}

// listCaseFiles returns each file that this suite or the default one would match.
func (e *engine) listCaseFiles() (names []string) {
	globs := append(slices.Clip(e.Match), e.Format.Glob())
	for _, dir := range e.suite.Whole() {
		for _, base := range dir.Files {
			if name := dir.Join(base); matchAny(globs, name) && !e.ignores(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

type walker struct {
	*engine
	enters func(dir string) bool

	dirs     []format.Directory
	troubles []trouble
	above    []fs.FileInfo // the open directories, to see a link that leads back into one
}

// A trouble is something that may have been cases, and cannot be read.
type trouble struct {
	format.Entry
	isDir bool
}

func (w *walker) report(name string, isDir bool, err error) {
	w.troubles = append(w.troubles, trouble{format.Entry{Path: name, Err: err}, isDir})
}

func (w *walker) walkRoot() error {
	if w.Files != nil {
		w.dirs = directoriesOf(w.Files)
		return nil
	}
	info, err := os.Stat(w.suite.Root)
	if err == nil && !info.IsDir() {
		err = &fs.PathError{Err: errors.New("it is a file")}
	}
	if err != nil {
		return fmt.Errorf("no case ran: the directory %s cannot be read: %w", w.Dir, errors.Unwrap(err))
	}
	w.above = []fs.FileInfo{info}
	w.walk(".")
	return nil
}

// directoriesOf returns a listing that has just the named files.
func directoriesOf(names []string) (dirs []format.Directory) {
	files := map[string][]string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		files[path.Dir(name)] = append(files[path.Dir(name)], path.Base(name))
	}
	for dir, bases := range files {
		dirs = append(dirs, format.Directory{Path: dir, Files: bases})
	}
	return dirs
}

func (w *walker) walk(dirPath string) {
	list, err := os.ReadDir(w.suite.Abs(dirPath))
	if err != nil {
		w.report(dirPath, true, fmt.Errorf("the directory cannot be read: %w", err))
		return
	}
	dir := format.Directory{Path: dirPath, Files: make([]string, 0, len(list))}
	for _, item := range list {
		name, kind := item.Name(), item.Type()
		isLink := kind&fs.ModeSymlink != 0
		if isLink {
			kind = w.follow(dir.Join(name))
		}
		if kind.IsDir() {
			w.enter(dir.Join(name))
			continue
		}
		if strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._") { // left by Emacs and macOS
			continue
		}
		switch {
		case safefile.IsDraft(name):
			if w.Update || w.Prune { // a run that only compares leaves the tree alone
				safefile.Sweep(w.suite.Abs(dirPath))
			}
		case kind.IsRegular():
			dir.Files = append(dir.Files, name)
			if isLink {
				dir.Links = append(dir.Links, name)
			}
		case w.matches(dir.Join(name)):
			w.report(dir.Join(name), false, errors.New("it is not a plain file"))
		}
	}
	w.dirs = append(w.dirs, dir)
}

// follow returns the type of what a link leads to. A dead one counts as a file,
// which fails if it is read; one that is named like a directory may have had cases.
func (w *walker) follow(link string) fs.FileMode {
	info, err := os.Stat(w.suite.Abs(link))
	if err == nil {
		return info.Mode().Type()
	}
	if !w.Flat && path.Ext(link) == "" && !w.matches(link) && !w.ignores(link) {
		w.report(link, false, errors.New("the link leads nowhere: fix it, or list it in Suite.Ignore"))
	}
	return 0
}

func (w *walker) enter(dir string) {
	name := path.Base(dir)
	passedOver := name[0] == '.' || name == "vendor" || name == "node_modules" || w.ignores(dir)
	if w.Flat || (passedOver && !w.leadsToFile(dir)) || !w.enters(dir) {
		return
	}
	info, err := os.Stat(w.suite.Abs(dir))
	if err == nil && slices.ContainsFunc(w.above, func(above fs.FileInfo) bool { return os.SameFile(above, info) }) {
		return // a link back up: its cases are found under their own names
	}
	w.above = append(w.above, info)
	w.walk(dir)
	w.above = w.above[:len(w.above)-1]
}

// leadsToFile reports whether the one file that the user named lies under dir.
func (e *engine) leadsToFile(dir string) bool { return strings.HasPrefix(e.File, dir+"/") }

func (e *engine) matches(name string) bool { return matchAny(e.Match, name) && !e.ignores(name) }

func (e *engine) ignores(name string) bool { return matchAny(e.Ignore, name) }

func (e *engine) selectsDir(dir string) bool {
	return e.noteSelected((e.File == "" || e.leadsToFile(dir)) && e.Filter.Match(dir) != testname.None)
}

func (e *engine) selectsFile(name string) bool {
	return e.noteSelected((e.File == "" || e.File == name) && e.Filter.Match(name) != testname.None)
}

// noteSelected needs no lock, since discovery ends before the workers start.
func (e *engine) noteSelected(selected bool) bool {
	if !selected {
		e.summary.Filtered = true
	}
	return selected
}

func matchAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// markAlike refuses a file whose path maps to the same subtest name as another's.
func markAlike(sorted []format.Entry) {
	respelled := map[string]string{}
	for i := range sorted {
		found := &sorted[i]
		spelling := testname.Spell(found.Path)
		if spelling == found.Path || found.Name != "" {
			continue
		}
		other := respelled[spelling]
		respelled[spelling] = found.Path
		byPath := func(e format.Entry, name string) int { return strings.Compare(e.Path, name) }
		if _, taken := slices.BinarySearchFunc(sorted, spelling, byPath); taken {
			other = spelling
		}
		if other != "" {
			err := fmt.Errorf("%q and %q both map to the subtest name %s: rename one", found.Path, other, spelling)
			*found = format.Entry{Path: found.Path, Err: err}
		}
	}
}
