package revert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/tool"
)

// A Change is how the files of a repository differ from an earlier commit.
type Change struct {
	Top   string // the repository's directory, with no link on the way
	Files []*File

	index *index
}

// A File is one that has changed.
type File struct {
	Name string        // its slash path from the top
	Old  treecopy.File // what it was
	Role Role
}

// A Version is a mix of old and new files.
type Version int

// The versions.
const (
	Now      Version = iota // the files as they are
	Reverted                // the new tests with the old code
	Before                  // the old tests with the old code
)

// Put returns what makes a copy of the tree that version.
func (c *Change) Put(v Version) (files []treecopy.File) {
	for _, f := range c.Files {
		if v == Before || v == Reverted && f.Role != Test {
			files = append(files, f.Old)
		}
	}
	return files
}

// Paths returns the changed files that a copy of the tree must have.
func (c *Change) Paths() (paths []string) {
	for _, f := range c.Files {
		if info, err := os.Lstat(f.Old.Path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, f.Old.Path)
		}
	}
	return paths
}

// With returns the files that have a role.
func (c *Change) With(role Role) []*File {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f *File) bool { return f.Role != role })
}

// An entry is a file as a commit has it, in git's terms.
type entry struct{ mode, object string }

const (
	absentMode     = "000000"
	executableMode = "100755"
	linkMode       = "120000"
	submoduleMode  = "160000"
)

// changeSince compares the files on disk, untracked ones too, with the merge base of HEAD and revision.
func changeSince(ctx context.Context, revision string) (*Change, error) {
	top, err := mutate.Git(ctx, "", "rev-parse", "--show-toplevel")
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return nil, err
	}
	base, err := mutate.MergeBase(ctx, revision)
	if err != nil {
		return nil, err
	}
	entries, err := changedEntries(ctx, top, base)
	if err != nil {
		return nil, err
	}
	c := &Change{Top: top}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		f := &File{Name: name, Old: treecopy.File{Path: filepath.Join(top, name)}}
		if err := f.readOld(ctx, top, entries[name]); err != nil {
			return nil, err
		}
		if !f.isAsItWas() {
			c.Files = append(c.Files, f)
		}
	}
	return c, nil
}

// changedEntries returns what base has at each path that may have changed.
func changedEntries(ctx context.Context, top, base string) (map[string]entry, error) {
	diff, err := mutate.Git(ctx, top,
		"diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty", base, "--")
	if err != nil {
		return nil, err
	}
	listed, err := mutate.Git(ctx, top, "ls-files", "-v", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	entries := map[string]entry{}
	for line := range strings.SplitSeq(listed, "\x00") {
		tag, name, _ := strings.Cut(line, " ")
		_, statErr := os.Lstat(filepath.Join(top, name))
		isOverlooked := slices.Contains([]string{"h", "S", "s"}, tag) && statErr == nil // git is told not to look at it
		if tag == "?" && !strings.HasSuffix(name, "/") {                                // and so no repository of its own
			entries[name] = entry{mode: absentMode}
		} else if isOverlooked {
			stored, err := mutate.Git(ctx, top, "ls-tree", base, "--", name)
			if err != nil {
				return nil, err
			}
			entries[name] = entry{mode: absentMode}
			if words := strings.Fields(stored); len(words) > 2 {
				entries[name] = entry{words[0], words[2]}
			}
		}
	}
	// Each is ":OLDMODE NEWMODE OLDOBJECT NEWOBJECT STATUS", and then its name.
	for pair := range slices.Chunk(strings.Split(diff, "\x00"), 2) {
		words := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) < 2 || len(words) < 3 {
			continue
		}
		if words[0] == submoduleMode || words[1] == submoduleMode {
			return nil, fmt.Errorf("the submodule %s has changed, and cannot be put back", pair[1])
		}
		entries[pair[1]] = entry{words[0], words[2]}
	}
	return entries, nil
}

func (f *File) readOld(ctx context.Context, top string, e entry) error {
	// As a checkout would write it, with the user's line endings.
	args := []string{"cat-file", "--filters", "--path=" + f.Name, e.object}
	switch f.Old.Mode = 0o644; e.mode {
	case absentMode:
		f.Old.Absent = true
		return nil
	case executableMode:
		f.Old.Mode = 0o755
	case linkMode:
		f.Old.Mode, args = fs.ModeSymlink, []string{"cat-file", "blob", e.object}
	}
	content, err := tool.Output(ctx, "git", top, proc.Environ(), args...)
	f.Old.Content = []byte(content)
	return err
}

// isAsItWas finds the files that git lists without having compared them.
func (f *File) isAsItWas() bool {
	info, err := os.Lstat(f.Old.Path)
	if f.Old.Absent || err != nil {
		return f.Old.Absent && errors.Is(err, fs.ErrNotExist)
	}
	content, err := os.ReadFile(f.Old.Path)
	const kind = fs.ModeType | 0o100
	return err == nil && info.Mode()&kind == f.Old.Mode&kind && bytes.Equal(content, f.Old.Content)
}
