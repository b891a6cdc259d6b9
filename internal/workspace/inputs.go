package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/tools/txtar" // go-internal's panics at the line "-- --"

	"github.com/trigate/trigate/internal/literal"
)

// ReadBeside reads the file that a header names from the case's folder. It does
// not leave the suite's folder, by .. or by a link.
func (f *File) ReadBeside(name string) ([]byte, error) {
	inSuite := path.Join(path.Dir(f.ID), name)
	if path.IsAbs(name) || filepath.IsAbs(name) || !fs.ValidPath(inSuite) {
		return nil, fmt.Errorf("%q is outside the suite's folder", name)
	}
	root, err := os.OpenRoot(f.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	if info, err := root.Stat(inSuite); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a plain file", name)
	}
	return root.ReadFile(inSuite)
}

// fill puts the case file, its inputs and its files into d.
func (w *Workspace) fill(d *dirs) error {
	file, c := w.File, w.Case
	d.dir = d.work()
	if w.InPlace {
		d.dir = filepath.Dir(file.Abs)
	}
	if len(c.Inputs)+len(w.Inputs) > 0 {
		if err := w.copyInputs(d); err != nil {
			return err
		}
	}
	if w.InPlace {
		return nil
	}
	if err := os.WriteFile(filepath.Join(d.dir, path.Base(file.ID)), file.Source, scriptMode(file.Source)); err != nil {
		return err
	}
	for _, f := range c.Files {
		if err := write(filepath.Join(d.dir, f.Name), []byte(f.Content)); err != nil {
			return c.Errorf("files", "%v", err)
		}
	}
	return nil
}

func (w *Workspace) copyInputs(d *dirs) error {
	file, c := w.File, w.Case
	root, err := os.OpenRoot(file.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only read
	caseDir := path.Dir(file.ID)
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
	if file.IsExpectation != nil {
		names = slices.DeleteFunc(names, file.IsExpectation)
	}

	// Work stands for the nearest folder of the suite that holds the case and all its inputs.
	top := caseDir
	for _, name := range names {
		for top != "." && !strings.HasPrefix(name, top+"/") {
			top, d.depth = path.Dir(top), d.depth+1
		}
	}
	place := func(name string) string { return filepath.Join(d.work(), strings.TrimPrefix(name+"/", top+"/")) }
	d.dir = place(caseDir)
	err = os.MkdirAll(d.dir, 0o777)
	for i := 0; err == nil && i < len(names); i++ {
		if IsArchive(names[i]) && names[i] != file.ID {
			err = unpack(root, names[i], d.dir)
		} else {
			err = copyFile(root, names[i], place(names[i]))
		}
	}
	if err != nil {
		return c.Errorf("inputs", "%v", err)
	}
	return nil
}

// matchFiles returns what the globs name from dir, with all that is in the
// folders among it. A glob that matches nothing is an error.
func matchFiles(fsys fs.FS, dir string, globs []string) (names []string, err error) {
	for _, glob := range globs {
		name := path.Join(dir, glob)
		if path.IsAbs(glob) || !fs.ValidPath(name) {
			return nil, fmt.Errorf("%q is outside the suite's folder", glob)
		}
		matches := []string{name}
		if _, err := fs.Lstat(fsys, name); err != nil {
			pattern := path.Join(globEscaper.Replace(dir), glob)
			if matches, err = doublestar.Glob(fsys, pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow()); err != nil {
				return nil, fmt.Errorf("%q: %w", glob, err)
			}
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%q matches no file", glob)
		}
		for _, match := range matches {
			if names, err = appendTree(names, fsys, match); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// appendTree adds name, and if it is a folder all below it. Folders end in a
// slash. It follows links: os.Root refuses one that leads out, and ends a loop.
func appendTree(names []string, fsys fs.FS, name string) ([]string, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(names, name), nil
	case !info.IsDir():
		return nil, fmt.Errorf("%s is neither a plain file nor a folder", name)
	}
	names = append(names, name+"/")
	entries, err := fs.ReadDir(fsys, name)
	for i := 0; err == nil && i < len(entries); i++ {
		names, err = appendTree(names, fsys, path.Join(name, entries[i].Name()))
	}
	return names, err
}

func copyFile(root *os.Root, name, to string) error {
	if strings.HasSuffix(name, "/") {
		return os.MkdirAll(to, 0o777)
	}
	src, err := root.Open(name)
	if err != nil {
		return err
	}
	defer src.Close() //nolint:errcheck // only read
	info, err := src.Stat()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	start := make([]byte, 2)
	_, _ = src.ReadAt(start, 0) // a shorter file is no script, and the copy reports any other fault
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, scriptMode(start)|info.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}

// IsArchive reports whether an input of that name is unpacked rather than copied.
func IsArchive(name string) bool { return strings.HasSuffix(name, ".txtar") }

func unpack(root *os.Root, name, dir string) error {
	data, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte(literal.BOM)), []byte("\r\n"), []byte("\n"))
	files := txtar.Parse(data).Files
	if len(files) == 0 {
		return fmt.Errorf("%s holds no file: each starts at a line `-- NAME --`", name)
	}
	for _, f := range files {
		if !filepath.IsLocal(f.Name) {
			return fmt.Errorf("%s holds %q, which is outside the work folder", name, f.Name)
		}
		if err := write(filepath.Join(dir, f.Name), f.Data); err != nil {
			return err
		}
	}
	return nil
}

func write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, content, scriptMode(content))
}

// scriptMode makes a script runnable, since neither a header nor a module zip has a run bit.
func scriptMode(content []byte) fs.FileMode {
	if bytes.HasPrefix(content, []byte("#!")) {
		return 0o777
	}
	return 0o666
}
