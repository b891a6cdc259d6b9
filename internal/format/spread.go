package format

import (
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/transcript"
)

// A Spread is a Recorder with one case, whose expectation lies in several raw files.
type Spread interface {
	// Files returns their absolute paths.
	Files() []string
	// Contents returns what each of them would have for the runs.
	Contents(runs []transcript.Run) []string
	// FurtherEdits returns the edits that record the runs together with that of Edit.
	FurtherEdits(runs []transcript.Run) []change.Edit
}
