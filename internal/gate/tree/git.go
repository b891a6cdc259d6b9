package tree

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Change is a file that differs from the commit.
type Change struct {
	Name      string // its slash path from the top of the repository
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
	if headErr != nil || err != nil {
		return checkout{}
	}
	top, commit, _ := strings.Cut(head, "\n")
	c := checkout{commit: commit}
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) > len("XY ") && !strings.Contains("/"+entry[3:], "/"+StateDir+"/") {
			c.changes = append(c.changes, Change{Name: entry[3:], File: t.Abs(top + entry[3:]), Untracked: entry[0] == '?'})
		}
	}
	return c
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
