package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/trigate/trigate/transcript"
)

// Outputs reads the files that the case's outputs name. It first calls reserve
// with the size of each, which may refuse it.
func (w *Workspace) Outputs(reserve func(size int64) error) ([]transcript.File, error) {
	files, err := w.readOutputs(reserve)
	if err != nil {
		return nil, w.Case.Errorf("outputs", "`outputs`: %v", err)
	}
	return files, nil
}

// openDir opens the work directory, which nothing that is read through it can leave.
func (w *Workspace) openDir() (*os.Root, error) {
	d, err := w.directories()
	if err != nil {
		return nil, err
	}
	if w.InPlace {
		return os.OpenRoot(d.dir)
	}
	// Opened from above, since the program may have put a link in its directory's place.
	above, err := os.OpenRoot(d.root)
	if err != nil {
		return nil, err
	}
	defer above.Close() //nolint:errcheck // only read
	return above.OpenRoot(d.dir[len(d.root)+1:])
}

func (w *Workspace) readOutputs(reserve func(int64) error) (files []transcript.File, err error) {
	root, err := w.openDir()
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	work := root.FS()
	var names []string
	for _, glob := range w.Case.Outputs {
		matches, err := matchFiles(work, ".", []string{glob})
		if err != nil {
			return nil, err
		}
		matches = slices.DeleteFunc(matches, func(name string) bool { return strings.HasSuffix(name, "/") })
		if len(matches) == 0 {
			return nil, fmt.Errorf("%q matches only directories without a file", glob)
		}
		names = append(names, matches...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		content, err := readOutput(work, name, reserve)
		if err != nil {
			return nil, err
		}
		files = append(files, transcript.File{Name: name, Content: string(content)})
	}
	return files, nil
}

func readOutput(work fs.FS, name string, reserve func(int64) error) ([]byte, error) {
	info, err := fs.Stat(work, name)
	if err != nil {
		return nil, err
	}
	if err := reserve(info.Size()); err != nil {
		return nil, err
	}
	return fs.ReadFile(work, name)
}
