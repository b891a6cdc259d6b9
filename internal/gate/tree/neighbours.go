package tree

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A Neighbour lies outside the repository, where a tracked file reaches it by a
// relative path. A clone has other things beside it.
type Neighbour struct {
	File string // its absolute path
	From string // that of the link, go.mod or go.work that leads to it
}

// Neighbours returns those that exist. One that does not is missed here as it is in a clone.
func (v *View) Neighbours() (neighbours []Neighbour) {
	top := v.tree.Top()
	files, _ := v.gitFiles() // Ignored reports that error
	add := func(from, target string) {
		file := filepath.Join(filepath.Dir(from), target)
		if filepath.IsAbs(target) || disk.Within(file, top) {
			return
		}
		if _, err := os.Stat(file); err == nil {
			neighbours = append(neighbours, Neighbour{file, from})
		}
	}
	for _, name := range files.links {
		target, _ := os.Readlink(v.tree.Abs(name)) // what is no link on this system leads nowhere
		add(v.tree.Abs(name), target)
	}
	for _, name := range files.tracked {
		if slices.Contains([]string{"go.mod", "go.work"}, path.Base(name)) {
			for _, dir := range moduleDirs(v.tree.Abs(name)) {
				add(v.tree.Abs(name), dir)
			}
		}
	}
	return neighbours
}

// moduleDirs returns the directories from which a go.mod or a go.work takes modules.
// A file that cannot be read or parsed has none: the go command refuses it in any clone.
func moduleDirs(file string) (dirs []string) {
	text, _ := os.ReadFile(file)
	var replacements []*modfile.Replace
	if module, err := modfile.Parse(file, text, nil); err == nil {
		replacements = module.Replace
	} else if work, err := modfile.ParseWork(file, text, nil); err == nil {
		replacements = work.Replace
		for _, use := range work.Use {
			dirs = append(dirs, use.Path)
		}
	}
	for _, r := range replacements {
		if modfile.IsDirectoryPath(r.New.Path) {
			dirs = append(dirs, r.New.Path)
		}
	}
	return dirs
}
