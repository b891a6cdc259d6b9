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
	Title          string // of its step, if that has one
	Exit           int
	Stderr, Stdout string
	Files          []File // sorted by name
}

// A File is an output file.
type File struct{ Name, Content string }

// Equal reports whether c and other record the same bytes under the same name.
func (c *Case) Equal(other *Case) bool {
	sameRun := func(a, b Run) bool {
		return a.Title == b.Title && a.Exit == b.Exit &&
			a.Stderr == b.Stderr && a.Stdout == b.Stdout && slices.Equal(a.Files, b.Files)
	}
	return c.Name == other.Name && c.Stepped == other.Stepped && slices.EqualFunc(c.Runs, other.Runs, sameRun)
}

// An Error is a fault in a stored transcript.
type Error struct {
	Path string
	Line int
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Msg) }
