package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A view is a directory from which a case may take inputs, and the case's slash path in it.
type view struct{ root, id string }

// inViews calls try for the suite's directory. If that fails and the case file is a
// link, it calls try again for the tree that the link leads into: under Bazel each
// file is a link out of the suite, which os.Root does not follow.
func (f *File) inViews(try func(*os.Root, view) error) error {
	attempt := func(v view) error {
		root, err := os.OpenRoot(v.root)
		if err != nil {
			return err
		}
		defer root.Close() //nolint:errcheck // only read
		return try(root, v)
	}
	err := attempt(view{f.Root, f.ID})
	if err == nil {
		return nil
	}
	if info, statErr := os.Lstat(f.Abs); statErr != nil || info.Mode()&fs.ModeSymlink == 0 {
		return err
	}
	target, linkErr := filepath.EvalSymlinks(f.Abs)
	linked := view{filepath.Dir(target), filepath.Base(target)}
	if root, samePlace := strings.CutSuffix(target, string(filepath.Separator)+filepath.FromSlash(f.ID)); samePlace {
		linked = view{root, f.ID}
	}
	if linkErr != nil || attempt(linked) != nil {
		return err
	}
	return nil
}

// ReadBeside reads the file that a header names from the case's directory. It does
// not leave the suite's directory, by .. or by a link.
func (f *File) ReadBeside(name string) (content []byte, err error) {
	err = f.inViews(func(root *os.Root, v view) (err error) {
		inSuite := path.Join(path.Dir(v.id), name)
		if path.IsAbs(name) || filepath.IsAbs(name) || !fs.ValidPath(inSuite) {
			return fmt.Errorf("%q is outside the suite's directory", name)
		}
		content, err = readPlain(root, inSuite, name)
		return err
	})
	return content, err
}

// readPlain reads only a plain file, since opening a pipe may never return.
func readPlain(root *os.Root, name, shown string) ([]byte, error) {
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a plain file", shown)
	}
	return root.ReadFile(name)
}

// ReadInput reads a file that lies beside the case, or else in its work directory.
func (w *Workspace) ReadInput(name string) ([]byte, error) {
	content, err := w.File.ReadBeside(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return content, err
	}
	root, dirErr := w.openDir()
	if dirErr != nil {
		return nil, dirErr
	}
	defer root.Close() //nolint:errcheck // only read
	content, err = readPlain(root, name, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q is neither beside the case nor in its work directory: %w", name, errors.Unwrap(err))
	}
	return content, err
}

// fill puts the case file, its inputs and its files into d.
func (w *Workspace) fill(d *dirs) error {
	file, c := w.File, w.Case
	d.dir = d.work()
	if w.InPlace {
		d.dir = filepath.Dir(file.Abs)
	}
	if len(c.Inputs)+len(w.Inputs) > 0 {
		if err := file.inViews(func(root *os.Root, v view) error { return w.copyInputs(d, root, v) }); err != nil {
			return err
		}
	}
	if w.InPlace {
		return nil
	}
	// A file that is its own expectation stays out, or an update would change what ls and grep print.
	if file.IsExpectation == nil || !file.IsExpectation(file.ID) {
		name := filepath.Join(d.dir, path.Base(file.ID))
		if err := os.WriteFile(name, file.Source, modeFor(file.Source)); err != nil {
			return err
		}
	}
	for _, f := range c.Files {
		if err := write(filepath.Join(d.dir, f.Name), []byte(f.Content)); err != nil {
			return c.Errorf("files", "%v", err)
		}
	}
	if w.pool.otherUmask {
		if err := pinModes(d.work()); err != nil {
			return err
		}
	}
	for _, f := range c.Files {
		if !f.HasMode {
			continue
		}
		if err := os.Chmod(filepath.Join(d.dir, f.Name), f.Mode); err != nil {
			return c.Errorf("files", "%v", err)
		}
	}
	return nil
}

// pinModes gives all that is in dir the mode that it would have under umask 022.
func pinModes(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return os.Chmod(name, 0o755)
		}
		return os.Chmod(name, 0o644)
	})
}

func (w *Workspace) copyInputs(d *dirs, root *os.Root, v view) error {
	c, caseDir := w.Case, path.Dir(v.id)
	names, err := matchFiles(root.FS(), ".", w.Inputs)
	if err != nil {
		return fmt.Errorf("in Suite.Inputs: %w", err)
	}
	own, err := matchFiles(root.FS(), caseDir, c.Inputs)
	if err != nil {
		return c.Errorf("inputs", "%v", err)
	}
	if w.InPlace {
		return nil
	}
	// A glob must not hand a case its own transcript, which an update would then change.
	names = append(names, own...)
	if w.File.IsExpectation != nil {
		names = slices.DeleteFunc(names, w.File.IsExpectation)
	}

	// Work stands for the nearest directory of the suite that contains the case and all its inputs.
	top := caseDir
	d.depth = 0
	for _, name := range names {
		for top != "." && !strings.HasPrefix(name, top+"/") {
			top, d.depth = path.Dir(top), d.depth+1
		}
	}
	place := func(name string) string { return filepath.Join(d.work(), strings.TrimPrefix(name+"/", top+"/")) }
	d.dir = place(caseDir)

	// The case file is unpacked only if it names itself, and not when a glob happens to match it.
	namesItself := slices.ContainsFunc(c.Inputs, func(input string) bool { return path.Join(caseDir, input) == v.id })
	unpacked := func(name string) bool { return keys.IsArchive(name) && (name != v.id || namesItself) }
	links := linker{root: root, copied: map[string]bool{v.id: true}}
	for _, name := range names {
		links.copied[strings.TrimSuffix(name, "/")] = name == v.id || !unpacked(name)
	}
	bring := func(name string) error {
		if links.covers(name) {
			return nil
		}
		if links.cannotFollow(name) {
			return links.copy(name, place(name))
		}
		if unpacked(name) {
			return unpackInput(root, name, d.dir)
		}
		if name != v.id && links.keep(name, place(name)) {
			return nil
		}
		return copyInput(root, name, place(name))
	}
	err = os.MkdirAll(d.dir, 0o777)
	for i := 0; err == nil && i < len(names); i++ {
		err = bring(names[i])
	}
	if err != nil {
		return c.Errorf("inputs", "%v", err)
	}
	return nil
}

func unpackInput(root *os.Root, name, dir string) error {
	archive, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	return Unpack(name, archive, dir)
}

// matchFiles returns what the globs name from dir, with all that is in the
// directories among it. A glob that matches nothing is an error.
func matchFiles(fsys fs.FS, dir string, globs []string) (names []string, err error) {
	for _, glob := range globs {
		name := path.Join(dir, glob)
		if path.IsAbs(glob) || !fs.ValidPath(name) {
			return nil, fmt.Errorf("%q is outside the suite's directory", glob)
		}
		matches := []string{name}
		if _, err := fs.Lstat(fsys, name); err != nil {
			pattern := path.Join(globEscaper.Replace(dir), glob)
			matches, err = doublestar.Glob(fsys, pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
			if err != nil {
				return nil, fmt.Errorf("%q: %w", glob, err)
			}
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%q matches no file", glob)
		}
		for _, match := range matches {
			names, err = appendTree(names, fsys, match)
			if err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// appendTree adds name, and if it is a directory all below it. Directories end in a
// slash. It follows links, but for those that lead nowhere, or back up.
func appendTree(names []string, fsys fs.FS, name string) ([]string, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case isLink(fsys, name) && (err != nil || leadsUp(fsys, name)):
		return append(names, name), nil //nolint:nilerr // it stays a link
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(names, name), nil
	case !info.IsDir():
		return nil, fmt.Errorf("%s is neither a plain file nor a directory", name)
	}
	names = append(names, name+"/")
	entries, err := fs.ReadDir(fsys, name)
	for i := 0; err == nil && i < len(entries); i++ {
		names, err = appendTree(names, fsys, path.Join(name, entries[i].Name()))
	}
	return names, err
}

// copyInput copies a file of the suite, or makes a directory of it.
func copyInput(root *os.Root, name, to string) error {
	if strings.HasSuffix(name, "/") {
		return os.MkdirAll(to, 0o777)
	}
	src, err := root.Open(name)
	if err != nil {
		return err
	}
	defer src.Close() //nolint:errcheck // only read
	info, err := src.Stat()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	start := make([]byte, 2)
	_, _ = src.ReadAt(start, 0) // a shorter file is no program, and the copy reports any other fault
	return disk.Write(to, src, modeFor(start)|info.Mode()&0o111)
}

// modeFor makes a file that starts with #! runnable, since neither a header nor a module zip has a run bit.
func modeFor(content []byte) fs.FileMode {
	if bytes.HasPrefix(content, []byte("#!")) {
		return 0o755
	}
	return 0o644
}
