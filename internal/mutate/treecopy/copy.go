package treecopy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Copy is a tree that tests may change, with a temporary directory of its own.
// One goroutine at a time may use it.
type Copy struct {
	// Dir contains the tree and the temporary directory, and the caller may add files
	// of its own. It is of the same length for every copy of a tree.
	Dir  string
	tree *Tree
}

// MostCopies is how many copies a tree can have.
const MostCopies = 1000

// Copy makes the copy of this number, which is below MostCopies.
func (t *Tree) Copy(number int) (*Copy, error) {
	c := &Copy{Dir: filepath.Join(t.Dir, fmt.Sprintf("%03d", number)), tree: t}
	if err := os.Mkdir(c.Dir, 0o700); err != nil {
		return nil, err
	}
	return c, c.Restore()
}

func (c *Copy) top() string { return filepath.Join(c.Dir, "tree") }

// Temp returns the temporary directory.
func (c *Copy) Temp() string { return filepath.Join(c.Dir, "tmp") }

// Path returns the copy of an absolute path of the user's. One that is no part of
// the tree is returned as it is.
func (c *Copy) Path(original string) string {
	if !c.tree.Contains(original) {
		return original
	}
	return c.tree.under(c.top(), original)
}

// Environ returns the environment for tests that run in dir, a directory of the
// copy. A mutant's results are never saved for review.
func (c *Copy) Environ(dir string) []string {
	return append(environ(), "PWD="+dir, "TMPDIR="+c.Temp(), "TMP="+c.Temp(), "TEMP="+c.Temp(),
		"GOTMPDIR="+c.Temp(), settings.Pending.Variable+"=off")
}

// Restore makes the copy equal to the snapshot, and empties its temporary directory.
func (c *Copy) Restore() error {
	empty := &node{info: c.tree.top.info}
	err := errors.Join(c.tree.top.restore(c.tree.snapshotDir(), c.top()), empty.restore("", c.Temp()))
	if err != nil {
		return fmt.Errorf("cannot restore the copy of the tree: %w", err)
	}
	return nil
}

// A node is a file, link or directory of the snapshot.
type node struct {
	info     fs.FileInfo
	link     string
	children map[string]*node
}

func scan(path string) (*node, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	n := &node{info: info}
	if info.Mode()&fs.ModeSymlink != 0 {
		n.link, err = os.Readlink(path)
		return n, err
	}
	if !info.IsDir() {
		return n, nil
	}
	entries, err := os.ReadDir(path)
	n.children = make(map[string]*node, len(entries))
	for i := 0; err == nil && i < len(entries); i++ {
		name := entries[i].Name()
		n.children[name], err = scan(filepath.Join(path, name))
	}
	return n, err
}

// restore makes path equal to n, whose place in the snapshot is from.
func (n *node) restore(from, path string) error {
	if !n.matches(path) {
		if err := proc.RemoveAll(path); err != nil {
			return err
		}
		if err := n.create(from, path); err != nil {
			return err
		}
	}
	if !n.info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if n.children[entry.Name()] == nil {
			if err := proc.RemoveAll(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	for name, child := range n.children {
		if err := child.restore(from+string(filepath.Separator)+name, path+string(filepath.Separator)+name); err != nil {
			return err
		}
	}
	return nil
}

// matches reports whether path is as n is, apart from what a directory contains.
func (n *node) matches(path string) bool {
	info, err := os.Lstat(path)
	switch {
	case err != nil, info.Mode() != n.info.Mode():
		return false
	case n.link != "":
		link, _ := os.Readlink(path)
		return link == n.link
	}
	return info.IsDir() || info.Size() == n.info.Size() && info.ModTime().Equal(n.info.ModTime())
}

func (n *node) create(from, path string) error {
	switch {
	case n.link != "":
		return os.Symlink(n.link, path)
	case n.info.IsDir():
		return os.Mkdir(path, n.info.Mode().Perm())
	}
	return disk.Copy(path, from, n.info)
}
