// Package casefile reads the header of a case file: the leading #{ ... }
// comment that names a file's cases and says how each is run.
//
//	#{
//	    timeout = 5s
//	    cases = [
//	        { name = "small", arguments = { width = 2, height = 3 } },
//	        { name = "bad-flag", args = ["--nope"], kind = "refuse" },
//	    ]
//	}
//
// In a .tri file the header stands as it is. In a file of any other language it
// stands in a comment: in those that lead the file, or in the 50 lines after them.
package casefile

import (
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/keys/header"
)

// Parse reads the header of the case file src. The path's extension says
// whether the file is a .tri file, and the path leads each error, which is an
// *Error. A file without a header has one case with nothing set.
func Parse(path string, src []byte) (*File, error) { return header.Find(path, src).Over(nil) }

// These types are declared beside the table of keys that fills them.
type (
	// A File is what a header declares. Len, Name and Case give its cases, in their order.
	File = keys.File
	// A Case is one case, with a field for each key: Timeout for timeout, and so on. Keys
	// names those that are set, and Pos and Errorf lead to their place. Treat it as read-only.
	Case = keys.Case
	// A Step is one run: the Args, Stdin, Env, Kind, Dir and Terminal of a case, or of one of its Steps.
	Step = keys.Step
	// A Chest is a case's named data, the value of its key arguments. Decode fills a struct
	// or a map from it, Text gives one field as plain text, and Keys names them all.
	Chest = keys.Chest
	// A Kind says how a run must end. The empty Kind allows any exit status.
	Kind = keys.Kind
	// A Class says how heavy a case is.
	Class = keys.Class
	// A WorkFile is an entry of the key files.
	WorkFile = keys.WorkFile
	// A Place is a path in one of a case's private directories, as dir and tree name it.
	Place = keys.Place
	// An Exchange is an entry of the key terminal.
	Exchange = keys.Exchange
	// A Server is an entry of the key http.
	Server = keys.Server
	// A Replay is the value of the key replay.
	Replay = keys.Replay
	// A Pos is a Path, a Line and a Col in a header.
	Pos = keys.Pos
	// An Error is a fault in a header, with its Path, Line, Col and Msg.
	Error = keys.Error
)

// The kinds of run.
const (
	Run    Kind = keys.Run    // must exit 0
	Refuse Kind = keys.Refuse // must not exit 0; 65 in the embedded runtime
	Fault  Kind = keys.Fault  // must not exit 0; 70 in the embedded runtime
	Crash  Kind = keys.Crash  // must die by a signal or a panic
)

// The classes. Only Bounded cases run under the default profile.
const (
	Bounded     Class = keys.Bounded
	Battery     Class = keys.Battery
	Provisioned Class = keys.Provisioned
)
