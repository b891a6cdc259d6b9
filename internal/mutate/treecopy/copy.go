package treecopy

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Copy is a tree that tests may change, with a home and a temporary directory of its
// own. One goroutine at a time may use it.
type Copy struct {
	// Dir contains all three, and the caller may add files of its own, which tests have no
	// right to change. It is of the same length for every copy of a tree.
	Dir     string
	tree    *Tree
	watcher *watcher
}

// MostCopies is how many copies a tree can have.
const MostCopies = 1000

// The directories of the snapshot, and of the part of each copy that tests may change.
const treeDir, tempDir, homeDir = "tree", "tmp", "home"

// fewestWatched is the number of files from which to watch them costs less than to compare them.
const fewestWatched = 100

// Copy makes the copy of this number, which is below MostCopies.
func (t *Tree) Copy(number int) (*Copy, error) {
	c := &Copy{Dir: filepath.Join(t.Dir, fmt.Sprintf("%03d", number)), tree: t}
	if err := os.Mkdir(c.Dir, 0o700); err != nil {
		return nil, err
	}
	if t.top.count() >= fewestWatched {
		c.watcher = newWatcher()
		t.watchers.Store(c.watcher, true)
	}
	return c, c.restore([]string{c.own()})
}

// own has a short name, since a socket's path in the temporary directory must be short.
func (c *Copy) own() string { return filepath.Join(c.Dir, "w") }
func (c *Copy) top() string { return filepath.Join(c.own(), treeDir) }

// Temp returns the temporary directory.
func (c *Copy) Temp() string { return filepath.Join(c.own(), tempDir) }

// Path returns the copy of an absolute path of the user's. One that is no part of
// the tree is returned as it is.
func (c *Copy) Path(original string) string {
	if !c.tree.Contains(original) {
		return original
	}
	return c.tree.under(c.top(), original)
}

// Restore makes the copy equal to the snapshot, with a new home and an empty temporary directory.
func (c *Copy) Restore() error {
	changed, known := c.watcher.changed()
	if !known {
		changed = []string{c.own()}
	}
	return c.restore(changed)
}

// restore restores these paths of the copy, with all that is below them.
func (c *Copy) restore(paths []string) error {
	// A directory comes before what it contains, which it may have replaced by a link.
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		rel := path[len(c.own()):]
		var err error
		switch n, parent := c.tree.top.find(rel); {
		case n != nil:
			err = c.restoreNode(n, c.tree.snapshotTop()+rel, path)
		case parent != nil && parent.info.IsDir():
			err = proc.RemoveAll(path)
		}
		if err != nil {
			return fmt.Errorf("cannot restore the copy of the tree: %w", err)
		}
	}
	c.watcher.changed() // those changes were ours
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

func (n *node) count() int {
	total := 1
	for _, child := range n.children {
		total += child.count()
	}
	return total
}

// find returns the node at a path from n, and its parent. Either may be nil.
func (n *node) find(rel string) (found, parent *node) {
	found = n
	for _, name := range strings.Split(rel, separator)[1:] {
		if found == nil {
			return nil, nil
		}
		found, parent = found.children[name], found
	}
	return found, parent
}

const separator = string(filepath.Separator)

// restoreNode makes path equal to n, whose place in the snapshot is from.
func (c *Copy) restoreNode(n *node, from, path string) error {
	if !n.matches(path) {
		if err := proc.RemoveAll(path); err != nil {
			return err
		}
		if err := n.create(from, path); err != nil {
			return err
		}
	}
	// A directory does not see a write through a hard link, which a test may make to a fixture.
	if n.info.IsDir() || strings.Contains(path, separator+"testdata"+separator) {
		c.watcher.add(path)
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
		if err := c.restoreNode(child, from+separator+name, path+separator+name); err != nil {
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
