// Package treecopy gives the tests of mutants copies of the user's tree to run in,
// and puts a copy right again once they have changed it. Each has a home of its own, and
// says where its tests may write, for package proc to enforce where it can.
package treecopy

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Config says what a tree consists of. Its paths are absolute.
type Config struct {
	// Paths are the directories and files that tests need. The repository around the
	// first is copied too, since tests may read from it, unless it is too large.
	Paths []string
	// Skip are directories to leave out, such as a build cache.
	Skip []string
	// Content replaces what the files at these paths contain.
	Content map[string][]byte
}

// A Tree is a snapshot of the user's files, from which copies are made. No test
// runs in it, and the user may go on editing.
type Tree struct {
	// Dir contains the snapshot and the copies. The caller may add files of its own.
	Dir string

	roots []string // none is inside another
	base  string   // contains all the roots
	top   *node
	goEnv goSettings

	watchers sync.Map // each *watcher of a copy
}

// New takes a snapshot. The caller must call Remove.
func New(ctx context.Context, cfg Config) (*Tree, error) {
	t := &Tree{roots: rootsOf(cfg)}
	if err := t.findBase(); err != nil {
		return nil, err
	}
	if err := t.makeDir(); err != nil {
		return nil, err
	}
	err := errors.Join(t.snapshot(ctx, cfg), t.makeHome(ctx, filepath.Join(t.snapshotTop(), homeDir)),
		os.Mkdir(filepath.Join(t.snapshotTop(), tempDir), 0o700))
	if err == nil {
		t.top, err = scan(t.snapshotTop())
	}
	if err != nil {
		t.Remove()
		return nil, fmt.Errorf("cannot copy the tree for the tests to run in: %w", err)
	}
	return t, nil
}

// Remove removes the snapshot and every copy, as far as it can: what a test has
// made unremovable is no reason to lose its verdict.
func (t *Tree) Remove() {
	for w := range t.watchers.Range {
		w.(*watcher).close()
	}
	_ = proc.RemoveAll(t.Dir)
}

// Contains reports whether an absolute path of the user's is part of the tree.
func (t *Tree) Contains(path string) bool {
	return slices.ContainsFunc(t.roots, func(root string) bool { return within(root, path) })
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && (rel == "." || filepath.IsLocal(rel))
}

func (t *Tree) snapshotTop() string { return filepath.Join(t.Dir, "snapshot") }
func (t *Tree) snapshotDir() string { return filepath.Join(t.snapshotTop(), treeDir) }

// under returns the place of one of the user's paths below dir.
func (t *Tree) under(dir, path string) string {
	rel, _ := filepath.Rel(t.base, path) // both are absolute
	return filepath.Join(dir, rel)
}

// findBase keeps the roots where they are in relation to each other, and keeps
// their names, so that a relative path from one to another works in a copy.
func (t *Tree) findBase() error {
	t.base = filepath.Dir(t.roots[0])
	for _, root := range t.roots {
		for !within(t.base, filepath.Dir(root)) {
			if t.base == filepath.Dir(t.base) {
				return fmt.Errorf("cannot copy both %s and %s: they are on different volumes", t.roots[0], root)
			}
			t.base = filepath.Dir(t.base)
		}
	}
	return nil
}

// makeDir prefers a name that is the same for each run on this tree. The build
// cache knows a package by its directory, and can then serve the next run.
func (t *Tree) makeDir() error {
	temp, err := disk.Real(os.TempDir())
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(t.roots[0]))
	t.Dir = filepath.Join(temp, fmt.Sprintf("tri-%x", sum[:4]))
	err = os.Mkdir(t.Dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		t.Dir, err = os.MkdirTemp(temp, "tri-")
	}
	return err
}

// rootsOf returns the outermost of the paths to copy.
func rootsOf(cfg Config) (roots []string) {
	paths := slices.Clone(cfg.Paths)
	for _, path := range cfg.Paths {
		// What a link leads to is needed as much as the link.
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			paths = append(paths, resolved)
		}
	}
	if repository := repositoryOf(paths[0]); repository != "" && isSmall(repository, cfg.Skip) {
		paths = append(paths, repository)
	}
	slices.Sort(paths) // which puts a directory before what it contains
	for _, path := range paths {
		if !slices.ContainsFunc(roots, func(root string) bool { return within(root, path) }) {
			roots = append(roots, path)
		}
	}
	return roots
}

// repositoryOf returns the top of the git checkout that contains dir, or "". A home
// directory under git is nobody's project.
func repositoryOf(dir string) string {
	home, _ := os.UserHomeDir()
	for ; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, gitDir)); err == nil {
			return dir
		}
	}
	return ""
}

// Each job has a copy to make, and most systems compare it with the snapshot after each
// mutant. Beyond these limits, the rest of a repository would cost more than the tests.
const (
	mostFiles = 20_000
	mostBytes = 1 << 30
)

func isSmall(dir string, skip []string) bool {
	var files, bytes int64
	fits := func() bool { return files <= mostFiles && bytes <= mostBytes }
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil //nolint:nilerr // what cannot be read is not copied
		case entry.IsDir() && (entry.Name() == gitDir || entry.Name() == linkedDir || slices.Contains(skip, path)):
			return fs.SkipDir
		case !fits():
			return fs.SkipAll
		}
		files++
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return fits()
}
