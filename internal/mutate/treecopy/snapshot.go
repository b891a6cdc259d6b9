package treecopy

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/tool"
)

const (
	gitDir = ".git"
	// linkedDir is linked and not copied: it is often larger than all the rest, and
	// nothing in it is the user's own.
	linkedDir = "node_modules"
)

func (t *Tree) snapshot(ctx context.Context, cfg Config) error {
	for _, root := range t.roots {
		if err := os.MkdirAll(filepath.Dir(t.under(t.snapshotDir(), root)), 0o700); err != nil {
			return err
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err == nil {
				err = t.snapshotEntry(ctx, cfg, root, path, entry)
			}
			// The tests could not have read such a file either.
			if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for path, content := range cfg.Content {
		to := t.under(t.snapshotDir(), path)
		// Removing it first keeps the write from following a link to the original.
		if err := errors.Join(os.Remove(to), os.WriteFile(to, content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) snapshotEntry(ctx context.Context, cfg Config, root, path string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	to := t.under(t.snapshotDir(), path)
	if path == filepath.Join(root, gitDir) {
		return cmp.Or(t.cloneRepository(ctx, root, to), passOver(entry))
	}
	// Such a file names the real repository of a submodule or a work tree, which git would change.
	isGitLink := entry.Name() == gitDir && !entry.IsDir()
	if isGitLink || path == t.Dir || slices.Contains(cfg.Skip, path) {
		return passOver(entry)
	}
	if entry.IsDir() && entry.Name() == linkedDir && !isNeeded(cfg, path) {
		err := os.Symlink(path, to)
		if err == nil { // otherwise this host has no links, and it is copied
			return fs.SkipDir
		}
	}
	switch {
	case entry.IsDir():
		return os.Mkdir(to, info.Mode().Perm()|0o700)
	case info.Mode().IsRegular():
		return disk.Copy(to, path, info)
	case info.Mode()&fs.ModeSymlink != 0:
		return t.copyLink(path, to)
	}
	return nil // a socket or a pipe
}

// passOver is how a walk leaves out an entry, with all that is in it.
func passOver(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// isNeeded reports whether dir is more than a cache: it is a test's fixture, or
// contains one of the paths that were asked for.
func isNeeded(cfg Config, dir string) bool {
	return strings.Contains(filepath.ToSlash(dir), "/testdata/") ||
		slices.ContainsFunc(cfg.Paths, func(path string) bool { return within(dir, path) })
}

// copyLink makes a link that leads into the copy if the original leads into the
// tree, and else to the same place as the original.
func (t *Tree) copyLink(path, to string) error {
	text, err := os.Readlink(path)
	if err != nil {
		return err
	}
	target := text
	if !filepath.IsAbs(text) {
		target = filepath.Join(filepath.Dir(path), text)
		if t.Contains(target) {
			return os.Symlink(text, to)
		}
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil && t.Contains(resolved) {
		target = resolved
	}
	if t.Contains(target) {
		target, _ = filepath.Rel(filepath.Dir(path), target) // both are below the base
	}
	return os.Symlink(target, to)
}

// cloneRepository gives the snapshot a repository of its own, which borrows the
// objects of the real one. Tests can then ask git about their tree, and what they
// commit or reset is not the user's.
func (t *Tree) cloneRepository(ctx context.Context, root, to string) error {
	clone := filepath.Join(t.Dir, "clone")
	for _, args := range [][]string{
		{"clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin", "--", root, clone},
		{"-C", clone, "config", "remote.origin.pushurl", os.DevNull},
		{"-C", clone, "reset", "--quiet", "--no-refresh"},
	} {
		// Without git, or without a commit, the tests lose nothing by a step that fails.
		if _, err := tool.Git(ctx, "", environ(), args...); err != nil {
			break
		}
	}
	if os.Rename(filepath.Join(clone, gitDir), to) == nil {
		return os.Remove(clone)
	}
	return os.Mkdir(to, 0o700) // tests may look for the top of the tree by this name
}

func environ() []string { return tool.WithoutRepository(proc.Environ()) }
