// Package transcript reads, writes and compares .expected files, which contain a
// case's exit status, stderr, stdout and output files:
//
//	exit=1
//	what went to stderr
//	-- stdout --
//	what went to stdout
//	-- file out/report.txt --
//	what the file contains
//
// A file with named cases has one such block for each, led by "-- case NAME --",
// and a case with steps one for each step, led by "-- step N --" or "-- step TITLE --".
//
// A line of backslash, space and a Go-quoted string stands for exactly the quoted
// bytes, so any output is stored without loss, and is still the same after an
// editor or git has changed the file's line ends, BOM or last newline.
package transcript

import (
	"fmt"
	"slices"
)

// MaxSize is the size in bytes of the largest transcript that Parse reads.
const MaxSize = 512 << 20

// A Case is the record of one case.
type Case struct {
	Name    string // "" in a file without named cases
	Stepped bool   // Runs are numbered steps; if not, there is one
	Runs    []Run

	// Parse sets these, and Format and Equal ignore them.
	Line int    // where the case starts in its file, from 1
	Text string // the case as it is stored, byte for byte
}

// A Run is what one run of a program left.
type Run struct {
	Exit           int
	Stderr, Stdout string
	Files          []File // sorted by name; see Title for one without a name
}

// Title returns the name of the step that made the run, or "". It is kept as a
// first file without a name, which no output file can be, so that code which
// copies or compares a Run's fields keeps it.
func (r Run) Title() string {
	if len(r.Files) == 0 || r.Files[0].Name != "" {
		return ""
	}
	return r.Files[0].Content
}

// Titled returns the run with that title, or with none for "".
func (r Run) Titled(title string) Run {
	if r.Title() != "" {
		r.Files = r.Files[1:]
	}
	if title != "" {
		r.Files = slices.Insert(slices.Clip(r.Files), 0, File{Content: title})
	}
	return r
}

// A File is an output file.
type File struct{ Name, Content string }

// Equal reports whether c and other record the same bytes under the same name.
func (c *Case) Equal(other *Case) bool {
	return c.Name == other.Name && c.Stepped == other.Stepped && slices.EqualFunc(c.Runs, other.Runs, func(a, b Run) bool {
		return a.Exit == b.Exit && a.Stderr == b.Stderr && a.Stdout == b.Stdout && slices.Equal(a.Files, b.Files)
	})
}

// An Error is a fault in a stored transcript.
type Error struct {
	Path string
	Line int
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Msg) }
