package treecopy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A File is another version of one of the user's.
type File struct {
	Path    string // absolute
	Absent  bool
	Mode    fs.FileMode
	Content []byte // of a link, its target
}

// putTime is the time of every file that is put, which is thus the same file each time.
var putTime = time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)

// Put changes the copy until it is restored. It passes over a file that is no part of the tree.
func (c *Copy) Put(files []File) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(c.top()) // no link leads a write out of it
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	// What goes comes first, since a directory may take the place of a file.
	for _, absent := range []bool{true, false} {
		for _, f := range files {
			if f.Absent != absent || !c.tree.Contains(f.Path) {
				continue
			}
			if err := f.put(root, c.tree.under("", f.Path)); err != nil {
				return fmt.Errorf("cannot put back %s in the copy: %w", f.Path, err)
			}
		}
	}
	return nil
}

func (f *File) put(root *os.Root, name string) error {
	if err := root.RemoveAll(name); err != nil || f.Absent {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if f.Mode&fs.ModeSymlink != 0 {
		return root.Symlink(string(f.Content), name)
	}
	return errors.Join(root.WriteFile(name, f.Content, f.Mode), root.Chtimes(name, putTime, putTime))
}
