package tree

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Change is a file that differs from the commit, or may do so unseen.
type Change struct {
	Name      string // for people: its slash path from the top of the repository
	File      string // its absolute path
	Untracked bool
}

type checkout struct {
	commit  string
	changes []Change
}

// Checkout returns the commit that is checked out, and the files of the whole
// repository that differ from it, those of gates aside. The commit is "" if git
// cannot tell.
func (v *View) Checkout() (commit string, changes []Change) {
	c := v.git()
	return c.commit, c.changes
}

func (t *Tree) readCheckout() checkout {
	head, headErr := t.git("rev-parse", "--show-cdup", "HEAD")
	// The flags overrule any configuration that would hide a change.
	status, err := t.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	top, commit, _ := strings.Cut(head, "\n")
	index, indexErr := t.git("ls-files", "-v", "-z", "--full-name", "--", top+".")
	if errors.Join(headErr, err, indexErr) != nil {
		return checkout{}
	}
	c := checkout{commit: commit}
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) > len("XY ") && !strings.Contains("/"+entry[3:], "/"+StateDir+"/") {
			c.changes = append(c.changes, Change{Name: entry[3:], File: t.Abs(top + entry[3:]), Untracked: entry[0] == '?'})
		}
	}
	c.changes = append(c.changes, t.overlooked(top, index)...)
	return c
}

// overlooked returns the files of which git status says nothing, whatever they
// hold. In git ls-files -v, the tag h is assume-unchanged, S is skip-worktree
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

// HeadFiles returns files of which git changes one whenever HEAD moves. Not all need exist.
func (t *Tree) HeadFiles() []string {
	out, _ := t.git("rev-parse", "--git-path", "HEAD", "--git-path", "logs/HEAD") // outside git there are none
	var files []string
	for line := range strings.Lines(out) {
		files = append(files, t.Abs(filepath.ToSlash(strings.TrimSuffix(line, "\n"))))
	}
	return files
}

func (t *Tree) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = t.dir
	out, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return "", fmt.Errorf("git: %s", strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
