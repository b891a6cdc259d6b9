package tree

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A survey is the repository as it lies on the disk, set against what git lists.
type survey struct {
	listed map[string]bool // by absolute path: the files that git tracks or does not ignore, and their directories
	others []other         // the rest, each as high up as it goes
}

type other struct {
	file  string
	isDir bool
}

// readSurvey looks for itself, so it also finds empty directories, which no commit
// can contain, and whatever else git would not mention.
func (v *View) readSurvey() (s survey, err error) {
	top := v.tree.Top()
	if top == "" {
		return s, nil
	}
	files, err := v.gitFiles()
	if err != nil {
		return s, err
	}
	s.listed = map[string]bool{top: true}
	dirs := []string{top}
	for _, name := range slices.Concat(files.tracked, files.untracked, files.repositories) {
		file := v.tree.Abs(name)
		s.listed[file] = true
		for dir := filepath.Dir(file); !s.listed[dir]; dir = filepath.Dir(dir) {
			s.listed[dir], dirs = true, append(dirs, dir)
		}
	}
	isRepository := map[string]bool{top: true}
	for _, name := range files.repositories {
		isRepository[v.tree.Abs(name)] = true
		dirs = append(dirs, v.tree.Abs(name))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		// Git never mentions or commits the .git of a fixture whose other files it tracks.
		if !isRepository[dir] && hasGit(dir) {
			s.others = append(s.others, other{file: filepath.Join(dir, ".git")})
		}
		entries, err := v.list(dir)
		if err != nil && !isAbsent(err) {
			return s, err
		}
		for _, e := range entries {
			if file := filepath.Join(dir, e.Name()); !s.listed[file] {
				s.others = append(s.others, other{file, e.IsDir()})
			}
		}
	}
	return s, nil
}

// Ignored returns the first few paths in the repository that git neither tracks nor reports,
// and that the patterns do not name. Stores and outlets do not count, but the tree's outputs do.
// A directory ends in a slash.
func (v *View) Ignored(patterns []string, most int) (names []string, err error) {
	s, err := v.survey()
	named := v.tree.Matcher(patterns)
	for _, o := range s.others {
		if len(names) == most {
			break
		}
		if v.isExplained(o, named) {
			continue
		}
		name, _ := filepath.Rel(v.tree.dir, o.file) // both are in one repository
		if o.isDir {
			name += "/"
		}
		names = append(names, filepath.ToSlash(name))
	}
	return names, err
}

func (v *View) isExplained(o other, named Matcher) bool {
	if named.Match(o.file) || v.isState(o.file) {
		return true
	}
	if !o.isDir {
		return false
	}
	entries, err := v.list(o.file)
	if len(entries) == 0 { // it is explained by what will be put there
		liesThere := func(outlet string) bool {
			dir, _ := disk.Real(filepath.Dir(outlet)) // one that is missing is not this one
			return dir == o.file
		}
		awaited := slices.Concat(v.tree.outputs, named).Touches(o.file)
		return err == nil && (awaited || slices.ContainsFunc(v.tree.outlets.Files, liesThere))
	}
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return !v.isExplained(other{filepath.Join(o.file, e.Name()), e.IsDir()}, named)
	})
}

// NamesSource reports whether pattern names any file that git tracks or does not ignore.
func (v *View) NamesSource(pattern string) bool {
	s, _ := v.survey()          // Ignored reports that error
	names, _ := v.Glob(pattern) // and the leaf fails of this one
	return slices.ContainsFunc(names, func(name string) bool { return s.listed[v.tree.Abs(name)] })
}
