package change

import (
	"bytes"

	"github.com/trigate/trigate/internal/change/safefile"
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

// SaveAs writes an edit of the checkout at root to the file of a pending change.
func SaveAs(file string, e *Edit, root string) error {
	data, err := encode(e, root)
	if err != nil {
		return err
	}
	return safefile.Write(file, bytes.NewReader(data))
}
