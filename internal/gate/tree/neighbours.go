package tree

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A Neighbour is what a tracked file reaches by a path that does not stay in the
// repository. A clone has other things around it, and another name.
type Neighbour struct {
	File string // its absolute path
	From string // that of the link, go.mod or go.work that leads to it
	// Fixed is the path as it is written, if it is absolute or comes back in. A fresh checkout
	// on this host then finds the file as well.
	Fixed string
}

// Neighbours returns those that exist, or that a leaf may yet write into the
// repository. Any other is missed here as it is in a clone.
func (v *View) Neighbours() (neighbours []Neighbour) {
	top := v.tree.Top()
	files, _ := v.gitFiles() // Ignored reports that error
	add := func(from, target string) {
		file, leaves := follow(filepath.Dir(from), target, top)
		if !leaves || target == os.DevNull {
			return
		}
		n := Neighbour{File: file, From: from}
		comesBack := disk.Within(resolved(file), top)
		if comesBack || filepath.IsAbs(target) {
			n.Fixed = target
		}
		if _, err := os.Stat(file); err == nil || comesBack {
			neighbours = append(neighbours, n)
		}
	}
	for _, name := range files.links {
		target, _ := os.Readlink(v.tree.Abs(name)) // what is no link on this system leads nowhere
		add(v.tree.Abs(name), target)
	}
	for _, name := range files.tracked {
		if slices.Contains([]string{"go.mod", "go.work"}, path.Base(name)) {
			for _, dir := range moduleDirs(v.tree.Abs(name)) {
				add(v.tree.Abs(name), filepath.Clean(dir)) // as the go command does
			}
		}
	}
	return neighbours
}

// follow returns the file that a path names from dir, and whether any step of it is outside top.
func follow(dir, target, top string) (file string, leaves bool) {
	file, leaves = dir, filepath.IsAbs(target)
	if leaves {
		volume := filepath.VolumeName(target)
		file, target = volume+separator, target[len(volume):]
	}
	for step := range strings.SplitSeq(filepath.ToSlash(target), "/") {
		if step == ".." { // it starts from where a link has led
			file = resolved(file)
		}
		file = filepath.Join(file, step)
		leaves = leaves || !disk.Within(file, top)
	}
	return file, leaves
}

// resolved returns an absolute path without the links in the part of it that exists.
func resolved(file string) string {
	if found, err := disk.Real(file); err == nil {
		return found
	}
	if filepath.Dir(file) == file {
		return file
	}
	return filepath.Join(resolved(filepath.Dir(file)), filepath.Base(file))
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
