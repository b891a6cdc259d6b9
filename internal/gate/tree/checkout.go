package tree

import (
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // it is how git names a file
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/sys/tool"
)

// A Checkout is how the whole repository, submodules included, differs from its commit.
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

// What follows the name of a change of which git status says nothing.
const (
	overlooked = " (git is told to overlook it)"
	leftOut    = " (not checked out)"
	embedded   = " (a repository that .gitmodules does not list)"
)

// otherBytes is the remark on a file that is no change if every clone would convert it so.
const otherBytes = " (converted)"

// Checkout returns the commit that is checked out, and the files that differ from it.
func (v *View) Checkout() Checkout { return v.checkout() }

func (v *View) readCheckout() Checkout {
	top := v.tree.Top()
	if top == "" {
		return Checkout{}
	}
	// With -q, a branch without a commit prints neither a commit nor an error.
	commit, err := v.tree.git("rev-parse", "-q", "--verify", "HEAD")
	if failure := tool.FailureOf(err); failure != nil && failure.Status == 1 && failure.Stderr == "" {
		return Checkout{}
	}
	changes, changesErr := v.changes(submodule{dir: top}, "")
	if err := cmp.Or(err, changesErr); err != nil {
		return Checkout{Err: err}
	}
	return Checkout{Commit: commit, Changes: changes}
}

// changes compares a repository with its commit. Names start with prefix.
func (v *View) changes(repo submodule, prefix string) (changes []Change, err error) {
	ctx, top := context.Background(), repo.dir
	var status string
	var statusErr error
	var asking sync.WaitGroup
	asking.Go(func() {
		status, statusErr = git(ctx, top,
			"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	})
	// Many settings keep git status quiet, so each file is also checked here.
	entries, indexErr := index(ctx, top)
	remarks := make([]string, len(entries))
	_ = inParallel(len(entries), func(i int) error { // never fails
		remarks[i] = v.misfit(filepath.Join(top, entries[i].name), entries[i])
		return nil
	})
	asking.Wait()
	if err := cmp.Or(statusErr, indexErr); err != nil {
		return nil, err
	}
	named := map[string]bool{}
	add := func(name, remark string, untracked bool) {
		named[name] = true
		if file := filepath.Join(top, name); !v.isOutput(file, untracked) {
			changes = append(changes, Change{prefix + name + remark, file, untracked})
		}
	}
	for line := range strings.SplitSeq(status, "\x00") {
		if len(line) > len("XY ") {
			add(line[3:], "", line[0] == '?')
		}
	}

	var converted []entry
	submodules := sync.OnceValue(func() map[string]string { return submodulesOf(ctx, top) })
	for i, e := range entries {
		if named[e.name] {
			continue
		}
		switch remark := remarks[i]; {
		case e.mode == submoduleMode && submodules()[e.name] == "":
			if inside, err := os.ReadDir(filepath.Join(top, e.name)); err != nil || len(inside) > 0 {
				add(e.name, embedded, false)
			}
		case remark == otherBytes:
			converted = append(converted, e)
		case remark != "":
			add(e.name, remark, false)
		case e.mode == submoduleMode:
			inside, err := v.submoduleChanges(repo.child(ctx, e.name, submodules()[e.name]), prefix+e.name, e.object)
			if err != nil {
				return nil, err
			}
			changes = append(changes, inside...)
		}
	}
	unlike, err := v.tree.unlikeClone(top, converted)
	for _, name := range unlike {
		add(name, overlooked, false)
	}
	return changes, err
}

// submoduleChanges is changes for the submodule of that name, which is checked out at the commit.
func (v *View) submoduleChanges(s submodule, name, commit string) ([]Change, error) {
	changes, err := v.changes(s, name+"/")
	pushed, pushedErr := v.tree.pushed.Get(s.dir+s.url+commit, func() (bool, error) {
		return s.isPushed(context.Background(), commit)
	})
	if !pushed {
		changes = slices.Insert(changes, 0, Change{Name: name + Unpushed, File: s.dir})
	}
	return changes, cmp.Or(err, pushedErr)
}

// misfit says how a file differs from its entry, or returns "".
func (v *View) misfit(file string, e entry) (remark string) {
	stamp, err := stampOf(file, false)
	hasModes := runtime.GOOS != "windows" // a clone has neither links nor executable bits there
	switch {
	case err != nil, e.mode == submoduleMode && !hasGit(file):
		return leftOut
	case e.tag != "H": // it is marked assume-unchanged or skip-worktree
		return overlooked
	case e.mode == submoduleMode, e.mode == linkMode && !hasModes:
		return ""
	case e.mode == linkMode:
		target, _ := os.Readlink(file) // no link has an empty target
		if object, _ := objectName(e, int64(len(target)), strings.NewReader(target)); object != e.object {
			return overlooked
		}
	case !stamp.regular, hasModes && stamp.executable != (e.mode == programMode):
		return overlooked
	default:
		h, err := v.tree.hash(file, stamp, &e)
		if err == nil { // it is nearly always an input too, which then needs no second look
			_, _ = v.sourceFiles.Get(file, func() (string, error) { return h.digest, nil })
		}
		if h.object != e.object {
			return otherBytes
		}
	}
	return ""
}

// objectOf returns git's name for the very bytes of a file, or "" if they cannot be read.
func (t *Tree) objectOf(file string, e entry) string {
	stamp, err := StampOf(file)
	if err != nil {
		return ""
	}
	h, _ := t.hash(file, stamp, &e)
	return h.object
}

// objectName names content with the hash that the repository of e uses.
func objectName(e entry, size int64, content io.Reader) (string, error) {
	h := sha1.New() //nolint:gosec // as above
	if len(e.object) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	if err := feed(h, content); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
