package tree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/tool"
)

// A Checkout is what git says of the whole repository.
type Checkout struct {
	Commit  string   // "" outside git, before the first commit, and with Err
	Changes []Change // without the untracked files that gates write
	Err     error    // why git would not answer, though there is a repository
}

// A Change is a file that differs from the commit, or may do so unseen.
type Change struct {
	Name      string // for people: its slash path from the top of the repository
	File      string // its absolute path
	Untracked bool
}

// Checkout returns the commit that is checked out, and the files that differ from it.
func (v *View) Checkout() Checkout { return v.checkout() }

func (t *Tree) readCheckout() Checkout {
	if !t.inRepository() {
		return Checkout{}
	}
	// With -q, a branch without a commit prints neither a commit nor an error.
	head, err := t.git("rev-parse", "--show-cdup", "-q", "--verify", "HEAD")
	if failure := tool.FailureOf(err); failure != nil && failure.Status == 1 && failure.Stderr == "" {
		return Checkout{}
	}
	top, commit, _ := strings.Cut(head, "\n")
	// The flags overrule any configuration that would hide a change.
	status, statusErr := t.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	index, indexErr := t.git("ls-files", "-v", "-z", "--full-name", "--", top+".")
	if err := cmp.Or(err, statusErr, indexErr); err != nil {
		return Checkout{Err: err}
	}
	c := Checkout{Commit: commit}
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) <= len("XY ") {
			continue
		}
		change := Change{Name: entry[3:], File: t.Abs(top + entry[3:]), Untracked: entry[0] == '?'}
		if !t.isOutput(top+change.Name, change.Untracked) {
			c.Changes = append(c.Changes, change)
		}
	}
	c.Changes = append(c.Changes, t.overlooked(top, index)...)
	return c
}

// isOutput reports whether gates write the file. What git tracks is a source
// all the same, unless it is in this gate's own store.
func (t *Tree) isOutput(name string, untracked bool) bool {
	inStore := strings.HasPrefix(name, StateDir+"/") || strings.Contains(name, "/"+StateDir+"/")
	if untracked {
		return inStore || t.outputs.Match(t.Abs(name))
	}
	return inStore && strings.HasPrefix(t.Abs(name), t.Abs(StateDir)+string(filepath.Separator))
}

// inRepository asks the file system, since git's answer to this and its refusal
// of a repository differ only in words that it may translate.
func (t *Tree) inRepository() bool {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for dir := t.dir; !hasGit(dir); dir = filepath.Dir(dir) {
		if parent := filepath.Dir(dir); parent == dir || slices.Contains(ceilings, parent) {
			return os.Getenv("GIT_DIR") != ""
		}
	}
	return true
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// overlooked returns the files of which git status says nothing, whatever they
// contain. In git ls-files -v, the tag h is assume-unchanged, S is skip-worktree
// and s is both. A sparse checkout gives S to the files that it leaves out.
func (t *Tree) overlooked(top, index string) []Change {
	var changes []Change
	for entry := range strings.SplitSeq(index, "\x00") {
		tag, name, _ := strings.Cut(entry, " ")
		if tag != "h" && tag != "S" && tag != "s" {
			continue
		}
		file := t.Abs(top + name)
		if _, err := os.Lstat(file); tag == "h" || err == nil {
			changes = append(changes, Change{Name: name + " (git is told to overlook it)", File: file})
		}
	}
	return changes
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

func (t *Tree) git(args ...string) (string, error) {
	return tool.Git(context.Background(), t.dir, os.Environ(), args...)
}
