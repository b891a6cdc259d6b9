package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Sources is the pattern for every file of the repository that git tracks or
// does not ignore, but for the untracked ones that gates write. Outside git it
// stands for the tree's directory. Git spells the top of a repository the same way.
const Sources = ":/"

func (v *View) sources() ([]string, error) {
	listed, err := v.gitFiles()
	if err != nil {
		return nil, err
	}
	files := slices.Concat(listed.tracked, listed.untracked)
	// A directory that git ignores as a whole is as good as outside it.
	if !slices.ContainsFunc(files, func(name string) bool { return !strings.HasPrefix(name, "../") }) {
		below, err := v.Glob("**")
		if err != nil {
			return nil, err
		}
		isOutput := func(name string) bool { return v.tree.outputs.Match(v.tree.Abs(name)) }
		files = append(files, slices.DeleteFunc(slices.Clone(below), isOutput)...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil // a merge lists a file once for each side
}

// Untracked returns the sorted names of the Sources that git does not track.
// What cannot be listed is left out, and is an error of Glob or of Checkout.
func (v *View) Untracked() []string {
	if v.tree.Top() == "" {
		files, _ := v.Glob(Sources)
		return files
	}
	listed, _ := v.gitFiles()
	names := slices.Clone(listed.untracked)
	// The view asks git twice, and a file may be there for only one of the answers.
	for _, change := range v.Checkout().Changes {
		if name, err := filepath.Rel(v.tree.dir, change.File); err == nil && change.Untracked {
			names = append(names, filepath.ToSlash(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// gitFiles are the files that git tracks or does not ignore, from the tree's directory.
type gitFiles struct {
	tracked, untracked []string
	links              []string // those of the tracked that are links
	repositories       []string // the directories of submodules and other repositories, checked out or not
}

func (v *View) readGitFiles() (files gitFiles, err error) {
	if v.tree.Top() != "" {
		err = v.addGitFiles(&files, ".")
	}
	return files, err
}

// addGitFiles lists the repository around dir, and the submodules and repositories inside it.
func (v *View) addGitFiles(files *gitFiles, dir string) error {
	t := v.tree
	out, err := git(context.Background(), t.Abs(dir),
		"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--", Sources)
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		// An entry is "? NAME", or for a tracked file "TAG MODE OBJECT STAGE\tNAME".
		name, untracked := strings.CutPrefix(entry, "? ")
		if !untracked {
			_, name, _ = strings.Cut(entry, "\t")
		}
		if name == "" {
			continue
		}
		isRepository := strings.HasSuffix(name, "/") || !untracked && strings.HasPrefix(entry[2:], submoduleMode+" ")
		if dir != "." {
			name = t.shortest(path.Join(dir, name))
		}
		if v.isOutput(t.Abs(name), untracked) {
			continue
		}
		if isRepository {
			files.repositories = append(files.repositories, name)
		}
		if !untracked && strings.HasPrefix(entry[2:], linkMode+" ") {
			files.links = append(files.links, name)
		}
		switch {
		case !isRepository && untracked:
			files.untracked = append(files.untracked, name)
		case !isRepository:
			files.tracked = append(files.tracked, name)
		case hasGit(t.Abs(name)): // else it is a submodule that is not checked out
			if err := v.addGitFiles(files, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// sourceDigest is Digest for what git lists. That may be a link to a directory,
// or a file that was deleted, whose digest is "".
func (v *View) sourceDigest(file string) (string, error) {
	stamp, err := stampOf(file, false)
	switch {
	case isAbsent(err):
		return "", nil
	case err != nil:
		return "", err
	case stamp.regular:
		h, err := v.tree.hash(file, stamp, nil)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		return h.digest, err
	}
	target, err := os.Readlink(file)
	if err != nil {
		return "", nil //nolint:nilerr // a directory or a pipe has taken the file's place
	}
	var content string
	if stamp, _ := StampOf(file); stamp.regular {
		content, err = v.Digest(file)
	}
	return Sum([]byte("link to " + filepath.ToSlash(target) + "\x00" + content)), err
}
