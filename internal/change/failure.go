package change

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/sys/disk"
)

// FailureFormat is the Format of an Edit that edits nothing. It says that its case has
// failed and left no change, so that a review does not end as if all were well.
const FailureFormat = "failure"

// FailureExt ends the name of such a note's file, in place of Ext.
const FailureExt = ".failed"

// failureMark starts the Part of a note, and that of no expectation.
const failureMark = "\x00"

// SaveFailure notes that a case has failed in a way that no pending change mends. The note
// is kept under a part of a file, and has the file that the case is in as its source.
func (s *Store) SaveFailure(path, part, name, source string) error {
	return s.Save(&Edit{
		Path: path, Format: FailureFormat, Part: failureMark + part, Case: name, Sources: []Source{{Path: source}},
	})
}

// ClearFailure removes the note of a failure, if there is one.
func (s *Store) ClearFailure(path, part string) { s.Clear(path, failureMark+part) }

// FailedCases returns the names of the cases in the directory root that have a pending change or a
// note. It may have a few of other directories too.
func (s *Store) FailedCases(root string) (names []string) {
	if s == nil {
		return nil
	}
	isInRoot := func(source Source) bool { return disk.Within(source.Path, root) }
	subdirs, _ := os.ReadDir(s.Dir) // as a rule it does not exist
	for _, subdir := range subdirs {
		files, _ := os.ReadDir(filepath.Join(s.Dir, subdir.Name()))
		for _, file := range files {
			data, _ := Read(filepath.Join(s.Dir, subdir.Name(), file.Name()))
			e, err := Decode(data, s.Root)
			if err != nil { // a review reports it
				continue
			}
			if !disk.Within(e.Path, root) && !slices.ContainsFunc(e.Sources, isInRoot) {
				break // these are another suite's, and may be many
			}
			names = append(names, e.Case)
		}
	}
	return names
}

// SaveAs writes an edit of the checkout at root to the file of a pending change.
func SaveAs(file string, e *Edit, root string) error {
	data, err := encode(e, root)
	if err != nil {
		return err
	}
	return safefile.Write(file, bytes.NewReader(data))
}
