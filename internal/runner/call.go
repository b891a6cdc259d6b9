// Package runner runs one case in one runtime, to a result with its test
// blocks. It compares nothing and prints nothing. It may import casefile, lang,
// proc and tape, and transcript for the shape of a run.
package runner

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/verdict"
)

// The embedded runtime's statuses for a refusal and a fault.
const (
	ExitRefused = 65
	ExitFault   = 70
)

// A Runtime runs cases, many at once.
type Runtime interface {
	// Run makes one call. An error means that there is no result: the case
	// fails, or holds if the error carries a *verdict.HoldError. When ctx ends,
	// Run returns context.Cause(ctx) promptly.
	Run(ctx context.Context, call *Call) (exit int, err error)
}

// A File is a case file, read once and shared by its cases.
type File struct {
	ID         string // its slash path from the suite's folder
	Path       string // as the user would open it
	Abs        string
	Root       string // the suite's folder, absolute
	Source     []byte
	Header     *casefile.File
	SourceTest bool

	compiled compiled // the embedded runtime's
}

// NamesTest reports whether a path makes its file a source test. Give it no more
// of the path than the user named: any folder above a project could be called _test.
func NamesTest(path string) bool {
	return strings.HasSuffix(path, "_test.tri") || strings.Contains("/"+filepath.ToSlash(path), "/_test/")
}

// A Call is one run of a runtime: a case, or one step of it.
type Call struct {
	File *File
	Case *casefile.Case

	Args           []string
	Env            []string // NAME=value; the last of a name wins
	Stdin          io.Reader
	Stdout, Stderr io.Writer // a write past the output limit is an error, and fails the case
	MemoryCeiling  int64     // in bytes; 0 for none

	// Select says whether to run the test block with these names, outermost
	// first. If it is nil, all run.
	Select func(block []string) bool

	Findings // the runtime fills these in

	attempt *attempt
}

// Findings are what a runtime has to report beside the status and the output.
// They never enter a transcript.
type Findings struct {
	Blocks []Block  // the outermost test blocks that ran, in order
	Notes  []string // shown if the case does not pass, such as a structural diff

	Blocked    bool // the file did not compile
	Deselected bool // the file has test blocks, and Select chose none that has no others inside
	Embedded   bool // the embedded runtime ran it, so 65 is a refusal and 70 a fault
}

// A Block is the result of one test(...) block.
type Block struct {
	Name     string // as written; no two beside each other are spelled alike by go test
	Verdict  verdict.Verdict
	Messages []string // its own failure lines, or the cause of its hold
	Elapsed  time.Duration
	Blocks   []Block
}
