package runner

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/trigate/trigate/transcript"
)

// collect reads the files that the case's outputs name.
func (a *attempt) collect() ([]transcript.File, error) {
	f, err := a.workFolder()
	if err != nil {
		return nil, err
	}
	files, err := a.readOutputs(f)
	if err != nil {
		return nil, a.call.Case.Errorf("outputs", "`outputs`: %v", err)
	}
	return files, nil
}

func (a *attempt) readOutputs(f *folder) (files []transcript.File, err error) {
	// Opened from above, since the program may have put a link in its folder's place.
	above, err := os.OpenRoot(f.root)
	if err != nil {
		return nil, err
	}
	defer above.Close() //nolint:errcheck // only read
	root, err := above.OpenRoot(f.dir[len(f.root)+1:])
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	work := root.FS()
	var names []string
	for _, glob := range a.call.Case.Outputs {
		matches, err := matchFiles(work, ".", []string{glob})
		if err != nil {
			return nil, err
		}
		matches = slices.DeleteFunc(matches, func(name string) bool { return strings.HasSuffix(name, "/") })
		if len(matches) == 0 {
			return nil, fmt.Errorf("%q matches only folders without a file", glob)
		}
		names = append(names, matches...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		content, err := a.readOutput(work, name)
		if err != nil {
			return nil, err
		}
		files = append(files, transcript.File{Name: name, Content: string(content)})
	}
	return files, nil
}

func (a *attempt) readOutput(work fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(work, name)
	if err != nil {
		return nil, err
	}
	if err := a.output.reserve(info.Size()); err != nil {
		return nil, err
	}
	return fs.ReadFile(work, name)
}
