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

// isOutput reports whether gates or their leaves write the file at an absolute path. What git
// tracks is a source all the same, unless it is in this gate's own store.
func (v *View) isOutput(file string, untracked bool) bool {
	if !untracked {
		return strings.HasPrefix(file, v.tree.store+separator)
	}
	return v.tree.outputs.Match(file) || v.isState(file)
}

// isState reports whether an untracked file is in the store of any gate, or takes this one's words.
func (v *View) isState(file string) bool {
	near, _ := filepath.Rel(v.tree.dir, file) // the tree itself may lie in some store
	return strings.Contains(separator+near, separator+StateDir+separator) || v.isOutlet(file)
}

const separator = string(filepath.Separator)
