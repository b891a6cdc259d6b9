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

	"github.com/trigate/trigate/internal/sys/tool"
)

// Sources is the pattern for every file of the repository that git tracks or
// does not ignore, but for the untracked ones that gates write. Outside git it
// stands for the tree's directory. Git spells the top of a repository the same way.
const Sources = ":/"

func (v *View) sources() ([]string, error) {
	t := v.tree
	var files []string
	if t.inRepository() {
		var err error
		files, err = v.gitFiles(".", os.Environ())
		if err != nil {
			return nil, err
		}
	}
	// A directory that git ignores as a whole is as good as outside it.
	if !slices.ContainsFunc(files, func(name string) bool { return !strings.HasPrefix(name, "../") }) {
		below, err := v.Glob("**")
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(slices.Clone(below), func(name string) bool { return t.outputs.Match(t.Abs(name)) })...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil // a merge lists a file once for each side
}

// gitFiles lists the repository around dir, and the submodules and repositories inside it.
func (v *View) gitFiles(dir string, env []string) ([]string, error) {
	t := v.tree
	out, err := tool.Git(context.Background(), t.Abs(dir), env,
		"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--", Sources)
	if err != nil {
		return nil, err
	}
	var files []string
	for entry := range strings.SplitSeq(out, "\x00") {
		// An entry is "? NAME", or for a tracked file "TAG MODE OBJECT STAGE\tNAME".
		name, untracked := strings.CutPrefix(entry, "? ")
		if !untracked {
			_, name, _ = strings.Cut(entry, "\t")
		}
		if name == "" {
			continue
		}
		isRepository := strings.HasSuffix(name, "/") || !untracked && strings.HasPrefix(entry[2:], "160000 ")
		if dir != "." {
			name = path.Join(dir, name)
		}
		if t.isOutput(name, untracked) {
			continue
		}
		switch {
		case !isRepository:
			files = append(files, name)
		case hasGit(t.Abs(name)): // else it is a submodule that is not checked out
			inside, err := v.gitFiles(name, tool.WithoutRepository(os.Environ()))
			if err != nil {
				return nil, err
			}
			files = append(files, inside...)
		}
	}
	return files, nil
}

// sourceDigest is Digest for what git lists. That may be a link to a directory,
// or a file that was deleted, whose digest is "".
func (v *View) sourceDigest(file string) (string, error) {
	stamp, err := stampOf(file, false)
	switch {
	case errors.Is(absent(err), fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case stamp.regular:
		digest, err := v.tree.digestAt(file, stamp)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		return digest, err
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
