package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Outlets are where the gate's own words go. No leaf reads them, and they change while leaves run.
type Outlets struct {
	Streams []*os.File
	Files   []string
}

// Disregard makes the tree leave out the files that the outlets lead to. Call it before any view is used.
func (t *Tree) Disregard(outlets Outlets) { t.outlets = outlets }

// files returns the plain files that the outlets lead to by now.
func (o Outlets) files() (files []fs.FileInfo) {
	var pipes []fs.FileInfo
	add := func(info fs.FileInfo, err error) {
		if err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		} else if err == nil && info.Mode().Type() == fs.ModeNamedPipe {
			pipes = append(pipes, info)
		}
	}
	for _, stream := range o.Streams {
		add(stream.Stat())
	}
	for _, file := range o.Files {
		add(os.Stat(file))
	}
	return append(files, writtenFrom(pipes)...)
}

func (v *View) isOutlet(file string) bool {
	if len(v.outlets()) == 0 {
		return false
	}
	info, err := os.Lstat(file)
	return err == nil && isAmong(info, v.outlets())
}

func isAmong(file fs.FileInfo, files []fs.FileInfo) bool {
	return slices.ContainsFunc(files, func(other fs.FileInfo) bool { return os.SameFile(file, other) })
}

// isOutput reports whether gates write the file at an absolute path. What git tracks
// is a source all the same, unless it is in this gate's own store.
func (v *View) isOutput(file string, untracked bool) bool {
	const separator = string(filepath.Separator)
	t := v.tree
	if !untracked {
		return strings.HasPrefix(file, t.store+separator)
	}
	near, _ := filepath.Rel(t.dir, file) // the tree itself may lie in some store
	return strings.Contains(separator+near, separator+StateDir+separator) || t.outputs.Match(file) || v.isOutlet(file)
}
