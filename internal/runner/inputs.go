package runner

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

// Dir returns the case's work folder, which is made and filled on first use.
func (c *Call) Dir() (string, error) {
	f, err := c.attempt.workFolder()
	if err != nil {
		return "", err
	}
	return f.dir, nil
}

func (a *attempt) workFolder() (*folder, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.over:
		return nil, errors.New("the case has ended, and its work folder is gone")
	case a.folder != nil:
		return a.folder, nil
	}
	f, err := a.runner.folders.get()
	if err != nil {
		return nil, fmt.Errorf("making the work folder: %w", err)
	}
	if err := a.fill(f); err != nil {
		a.runner.folders.release(f, false, false)
		return nil, err
	}
	a.folder = f
	return f, nil
}

func (f *File) base() string { return path.Base(f.ID) }

// isTranscript reports whether name is f's transcript, in any variant.
func (f *File) isTranscript(name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(f.ID, path.Ext(f.ID)))
	return ok && path.Ext(rest) == ".expected" && (rest == ".expected" || rest[0] == '@')
}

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

// fill puts the case file, its inputs and its files into f.
func (a *attempt) fill(f *folder) error {
	file, c, opts := a.call.File, a.call.Case, &a.runner.opts
	f.dir = f.work()
	if opts.InPlace {
		f.dir = filepath.Dir(file.Abs)
	}
	if len(c.Inputs)+len(opts.Inputs) > 0 {
		if err := a.copyInputs(f); err != nil {
			return err
		}
	}
	if opts.InPlace {
		return nil
	}
	if err := os.WriteFile(filepath.Join(f.dir, file.base()), file.Source, scriptMode(file.Source)); err != nil {
		return err
	}
	for _, w := range c.Files {
		if err := write(filepath.Join(f.dir, w.Name), []byte(w.Content)); err != nil {
			return c.Errorf("files", "%v", err)
		}
	}
	return nil
}

func (a *attempt) copyInputs(f *folder) error {
	file, c, opts := a.call.File, a.call.Case, &a.runner.opts
	root, err := os.OpenRoot(file.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only read
	caseDir := path.Dir(file.ID)
	names, err := matchFiles(root.FS(), ".", opts.Inputs)
	if err != nil {
		return fmt.Errorf("in Suite.Inputs: %w", err)
	}
	own, err := matchFiles(root.FS(), caseDir, c.Inputs)
	if err != nil {
		return c.Errorf("inputs", "%v", err)
	}
	if opts.InPlace {
		return nil
	}
	// A glob must not hand a case its own transcript, which an update would then change.
	names = slices.DeleteFunc(append(names, own...), file.isTranscript)

	// Work stands for the nearest folder of the suite that holds the case and all its inputs.
	top := caseDir
	for _, name := range names {
		for top != "." && !strings.HasPrefix(name, top+"/") {
			top, f.depth = path.Dir(top), f.depth+1
		}
	}
	place := func(name string) string { return filepath.Join(f.work(), strings.TrimPrefix(name+"/", top+"/")) }
	f.dir = place(caseDir)
	err = os.MkdirAll(f.dir, 0o777)
	for i := 0; err == nil && i < len(names); i++ {
		if isArchive(names[i]) && names[i] != file.ID {
			err = unpack(root, names[i], f.dir)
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

func isArchive(name string) bool { return strings.HasSuffix(name, ".txtar") }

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
