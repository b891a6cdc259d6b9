package change

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// A Failure is a case that has a pending change or a note, by a file that it is in or is made from.
type Failure struct {
	File string // absolute
	Case string // its own name, or "" for any of the file
}

// Failures returns those in the directory root, and perhaps a few others. The caller must not change the result.
func (s *Store) Failures(root string) map[Failure]bool {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures[root] == nil { // each file that tri test is given is a suite, and asks again
		s.failures[root] = s.readFailures(root)
	}
	return s.failures[root]
}

func (s *Store) readFailures(root string) map[Failure]bool {
	failures := map[Failure]bool{}
	subdirs, _ := os.ReadDir(s.Dir) // as a rule it does not exist
	for _, subdir := range subdirs {
		files, _ := os.ReadDir(filepath.Join(s.Dir, subdir.Name()))
		for _, file := range files {
			data, _ := Read(filepath.Join(s.Dir, subdir.Name(), file.Name()))
			e, err := Decode(data, s.Root)
			if err != nil { // a review reports it
				continue
			}
			sources := append([]Source{{Path: e.Path}}, e.Sources...)
			if !slices.ContainsFunc(sources, func(s Source) bool { return disk.Within(s.Path, root) }) {
				break // these are another suite's, and may be many
			}
			// The full name starts with a path, which depends on how the suite was named. So any end of it counts.
			for name, more := e.Case, true; more; {
				_, name, more = strings.Cut(name, "/")
				for _, source := range sources {
					failures[Failure{source.Path, name}] = true
				}
			}
		}
	}
	return failures
}

// SaveAs writes an edit of the checkout at root to the file of a pending change.
func SaveAs(file string, e *Edit, root string) error {
	data, err := encode(e, root)
	if err != nil {
		return err
	}
	return safefile.Write(file, bytes.NewReader(data))
}
