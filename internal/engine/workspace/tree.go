package workspace

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/filetree"
	"github.com/trigate/trigate/transcript"
)

// base returns the directory that a header's place starts at.
func (d *dirs) base(place casefile.Place) string {
	switch place.Root {
	case "$HOME":
		return d.home()
	case "$TMPDIR":
		return d.tmp()
	}
	return d.dir
}

// open returns a root that no link leads out of, and a place's slash path in it.
func (w *Workspace) open(d *dirs, place casefile.Place) (*os.Root, string, error) {
	// From above, since the program may have put a link in a directory's place.
	top := d.root
	if w.InPlace && place.Root == "" {
		top = w.File.Root
	}
	name, err := filepath.Rel(top, filepath.Join(d.base(place), place.Path))
	if err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(top)
	return root, filepath.ToSlash(name), err
}

// StepDir returns where step i runs: the work directory, unless the header has dir.
func (w *Workspace) StepDir(i int) (string, error) {
	d, err := w.directories()
	if err != nil {
		return "", err
	}
	place := w.Case.StepAt(i).Dir
	if place == nil {
		return d.dir, nil
	}
	root, name, err := w.open(d, *place)
	if err != nil {
		return "", err
	}
	defer root.Close() //nolint:errcheck // only read
	if info, err := root.Stat(name); err != nil || !info.IsDir() {
		return "", w.Case.Errorf("dir", "`dir`: %v is no directory of this case: "+
			"make it by `files`, `inputs` or an earlier step", place)
	}
	return filepath.Join(d.base(*place), place.Path), nil
}

// Trees reads what the case's key tree names. It first calls reserve with the
// size of each entry, which may refuse it.
func (w *Workspace) Trees(reserve func(size int64) error) (files []transcript.File, err error) {
	for _, place := range w.Case.Tree {
		more, err := w.tree(place, reserve)
		if err != nil {
			return nil, w.Case.Errorf("tree", "`tree`: %v", err)
		}
		files = append(files, more...)
	}
	return files, nil
}

func (w *Workspace) tree(place casefile.Place, reserve func(int64) error) ([]transcript.File, error) {
	d, err := w.directories()
	if err != nil {
		return nil, err
	}
	root, name, err := w.open(d, place)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	// A process gets umask 022, while Go code and a checkout have the user's.
	usual := filetree.Usual{GroupWritable: w.pool.groupWritable && (w.InPlace || !w.hasProcess.Load())}
	if !w.InPlace || place.Root != "" {
		usual.Private = rootEntries[:]
	}
	files, err := filetree.Read(root.FS(), name, place.String(), usual, reserve)
	if err != nil {
		return nil, fmt.Errorf("%v: %w", place, err)
	}
	return files, nil
}
