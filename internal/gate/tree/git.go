package tree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/sys/tool"
)

// git asks about the repository around dir. No GIT_ variable reaches it: those of a
// hook move the top of the repository or swap its index, and others hide files.
// Nor may a replacement stand in for the commit, since no clone would have it.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(envvar.Name(entry), "GIT_")
	})
	return tool.Git(ctx, dir, env, append([]string{"--no-replace-objects"}, args...)...)
}

func (t *Tree) git(args ...string) (string, error) { return git(context.Background(), t.dir, args...) }

// Top returns the top of the repository, or "" outside git. It asks the file system, since
// git's answer to this and its refusal of a repository differ only in words that it may translate.
func (t *Tree) Top() string { return disk.Above(t.dir, ".git") }

// Place returns the slash path of the tree's directory from the top of the repository, or "" outside git.
func (t *Tree) Place() string {
	place, _ := filepath.Rel(t.Top(), t.dir) // no path leads from "" to an absolute one
	return filepath.ToSlash(place)
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// An entry is a file or a submodule in git's index.
type entry struct{ tag, mode, object, name string }

const submoduleMode, linkMode, programMode = "160000", "120000", "100755"

// index lists the repository whose top is dir.
func index(ctx context.Context, dir string) ([]entry, error) {
	out, err := git(ctx, dir, "ls-files", "-z", "-v", "--stage")
	var entries []entry
	for line := range strings.SplitSeq(out, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 4 { // the last is the stage of a merge
			entries = append(entries, entry{fields[0], fields[1], fields[2], name})
		}
	}
	return entries, err
}

var fullCommit = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Resolve returns the full name of a commit. One that is given in full needs no repository.
func (t *Tree) Resolve(revision string) (string, error) {
	commit, err := t.git("rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	switch {
	case err == nil:
		return commit, nil
	case fullCommit.MatchString(revision):
		return revision, nil
	}
	return "", fmt.Errorf("cannot find the commit %s: %w", revision, err)
}

// HeadFiles returns files and directories of which git changes one whenever HEAD
// moves. Not all need exist.
func (t *Tree) HeadFiles() []string {
	args := []string{"rev-parse", "--git-path", "HEAD", "--git-path", "packed-refs", "--git-path", "reftable"}
	// A branch's own file comes and goes as git packs it, so its directories are watched.
	branch, _ := t.git("symbolic-ref", "-q", "HEAD") // a detached HEAD has none
	for ; strings.Contains(branch, "/"); branch = branch[:strings.LastIndex(branch, "/")] {
		args = append(args, "--git-path", branch)
	}
	out, _ := t.git(args...) // outside git there are none
	var files []string
	for line := range strings.Lines(out) {
		files = append(files, t.Abs(filepath.ToSlash(strings.TrimSuffix(line, "\n"))))
	}
	return files
}
