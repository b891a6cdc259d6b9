package tri

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// caseFolders are where a case's fs.read may look. The project may be "".
type caseFolders struct{ project, dir string }

// open finds a file from the case's directory, else from the project's. Its errors
// go into transcripts, so they are the same on every host.
func (c caseFolders) open(name string) (io.ReadCloser, error) {
	file, err := c.openFrom(c.dir, name)
	if errors.Is(err, fs.ErrNotExist) && c.project != "" {
		if other, otherErr := c.openFrom(c.project, name); otherErr == nil {
			return other, nil
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fs.ErrNotExist
	case errors.Is(err, fs.ErrPermission):
		err = fs.ErrPermission
	case err == nil:
		return file, nil
	}
	return nil, fmt.Errorf("cannot read %q: %w", name, err)
}

// places returns the paths at which open looks for a file.
func (c caseFolders) places(name string) (paths []string) {
	for _, dir := range []string{c.dir, c.project} {
		if path := filepath.Join(dir, name); dir != "" && inside(path, cmp.Or(c.project, c.dir)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (c caseFolders) openFrom(dir, name string) (*os.File, error) {
	top := cmp.Or(c.project, c.dir)
	path, err := filepath.Rel(top, filepath.Join(dir, name))
	if err != nil || !filepath.IsLocal(path) || filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return nil, errors.New("it is outside the project and the case's folder")
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer root.Close() //nolint:errcheck // only read
	return openPlain(root.Stat, root.Open, path)
}

// openPlain opens only a plain file, since opening a pipe may never return.
func openPlain(stat func(string) (fs.FileInfo, error), open func(string) (*os.File, error), path string) (*os.File, error) {
	if info, err := stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	file, err := open(path)
	return file, withoutPath(err)
}

func withoutPath(err error) error {
	var e *fs.PathError
	if errors.As(err, &e) {
		return e.Err
	}
	return err
}
