package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/proc"
)

// Clone checks out HEAD afresh below the empty directory into, and returns the
// directory that stands for the tree's there. Submodules come from their checkouts here.
func (t *Tree) Clone(ctx context.Context, into string) (dir string, err error) {
	top := t.Top()
	if top == "" {
		return "", fmt.Errorf("%s is not in a git repository", t.dir)
	}
	commit, err := t.Resolve("HEAD")
	if err != nil {
		return "", err
	}
	below, err := filepath.Rel(top, t.dir)
	if err != nil {
		return "", err
	}
	to := filepath.Join(into, filepath.Base(top))
	return filepath.Join(to, below), cloneWhole(ctx, submodule{dir: top}, to, commit)
}

func cloneWhole(ctx context.Context, from submodule, to, commit string) error {
	if err := fetchMissing(ctx, from.dir, commit); err != nil {
		return err
	}
	if err := clone(ctx, from.dir, to, []string{"checkout", "-q", "--detach", commit}); err != nil {
		return err
	}
	// git checkout exits 0 even if it could not write a file.
	if lost, err := git(ctx, to, "ls-files", "--deleted"); err != nil || lost != "" {
		first, _, _ := strings.Cut(lost, "\n")
		return cmp.Or(err, fmt.Errorf("git cannot check out %s: run git fsck", first))
	}
	entries, err := index(ctx, to)
	submodules := submodulesOf(ctx, to)
	for _, e := range entries {
		if e.mode != submoduleMode || submodules[e.name] == "" {
			continue
		}
		inner := from.child(ctx, e.name, submodules[e.name])
		if err := cloneSubmodule(ctx, inner, filepath.Join(to, e.name), e.object); err != nil {
			return err
		}
	}
	return err
}

func cloneSubmodule(ctx context.Context, from submodule, to, commit string) error {
	if !hasGit(from.dir) {
		return fmt.Errorf("the submodule %s is not checked out: run git submodule update --init --recursive", from.dir)
	}
	pushed, err := from.isPushed(ctx, commit)
	if err == nil && !pushed {
		return fmt.Errorf("no clone could fetch the submodule %s%s", from.dir, Unpushed)
	}
	if err == nil {
		err = cloneWhole(ctx, from, to, commit)
	}
	if err == nil { // the copy's only remote is the checkout here, so it has to be told
		_, err = git(ctx, to, "-c", "core.hooksPath="+os.DevNull, "update-ref", vouchedRef, commit)
	}
	if err != nil {
		return fmt.Errorf("the submodule %s: %w", from.dir, err)
	}
	return nil
}

// fetchMissing has a partial clone download the files of a commit that it lacks.
func fetchMissing(ctx context.Context, dir, commit string) error {
	objects, err := git(ctx, dir, "rev-list", "--objects", "--missing=print", "--no-walk", commit, "--")
	if err != nil || !strings.Contains(objects, "\n?") {
		return err
	}
	// To compare a commit with nothing, git fetches all its files at once.
	nothing, err := git(ctx, dir, "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return err
	}
	_, err = git(ctx, dir, "diff", "--shortstat", nothing, commit, "--")
	return err
}

// clone makes a repository without files, and runs the commands in it. It borrows the
// objects of the one at from, but none of its settings, and no hook adds to it.
func clone(ctx context.Context, from, to string, commands ...[]string) error {
	if _, err := git(ctx, from, "clone", "-q", "--shared", "--no-checkout", "--template=", "--", from, to); err != nil {
		return err
	}
	for _, command := range commands {
		if _, err := git(ctx, to, append([]string{"-c", "core.hooksPath=" + os.DevNull}, command...)...); err != nil {
			return err
		}
	}
	return nil
}

// unlikeClone takes files whose bytes are not those of the commit, though git calls them
// unchanged, and returns those that a fresh clone would not have converted the same way.
// Git LFS is taken at its word, as a clone would have to download its files.
func (t *Tree) unlikeClone(top string, files []entry) (names []string, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	ctx := context.Background()
	commit, commitErr := git(ctx, top, "rev-parse", "HEAD")
	large, largeErr := git(ctx, top, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	if err := errors.Join(commitErr, largeErr); err != nil {
		return nil, err
	}
	isLarge := setOf(strings.Split(large, "\x00"))
	files = slices.DeleteFunc(files, func(e entry) bool { return isLarge[e.name] })
	if len(files) == 0 {
		return nil, nil
	}
	cloned, err := t.cloned.Get(fmt.Sprint(top, commit, files), func() ([]string, error) {
		return t.clonedObjects(top, commit, files)
	})
	for i, object := range cloned {
		if object == "" || object != t.objectOf(filepath.Join(top, files[i].name), files[i]) {
			names = append(names, files[i].name)
		}
	}
	return names, err
}

// clonedObjects returns objectOf for each of the files in a fresh clone.
func (t *Tree) clonedObjects(top, commit string, files []entry) (objects []string, err error) {
	dir, err := os.MkdirTemp("", "tri-clone-")
	if err != nil {
		return nil, err
	}
	defer proc.RemoveAll(dir) //nolint:errcheck // the answer is no worse for it
	const mostArguments = 100
	write := []string{"checkout-index", "--all"}
	if len(files) <= mostArguments {
		write = []string{"checkout-index", "--"}
		for _, e := range files {
			write = append(write, e.name)
		}
	}
	if err := clone(context.Background(), top, dir, []string{"read-tree", commit}, write); err != nil {
		return nil, err
	}
	for _, e := range files {
		objects = append(objects, t.objectOf(filepath.Join(dir, e.name), e))
	}
	return objects, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
