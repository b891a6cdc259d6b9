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
// stands in that language's line comments, and starts in the first 50 lines.
//
// Of ours, the package imports only the literal syntax and go test's spelling
// of names.
package casefile

import (
	"fmt"
	"regexp"
	"time"

	"github.com/trigate/trigate/internal/literal"
)

// A File is what a header declares: its cases, in their order.
type File struct {
	HasHeader bool
	Named     bool // the header has the key cases; if not, there is one, called "default"

	// A Case is several times the size of its text, so each is made only when asked for.
	base  Case
	named []literal.Field
}

// Len returns the number of cases, which is at least 1.
func (f *File) Len() int { return max(len(f.named), 1) }

// Name returns the name of case i, counted from 0.
func (f *File) Name(i int) string {
	if !f.Named {
		return f.base.Name
	}
	return f.named[i].Value.Field("name").Value.Text
}

// Case returns case i, counted from 0.
func (f *File) Case(i int) *Case {
	if !f.Named {
		return &f.base
	}
	c := new(Case)
	_ = f.fill(c, i) // Parse has done the same without an error
	return c
}

// A Case is one case, with the file's values under its own. It shares memory
// with its File, so treat it as read-only.
type Case struct {
	Name      string
	Arguments Chest

	Step         // how the case is run, unless it has Steps
	Steps []Step // several runs in one work folder

	Files   []WorkFile // written into the work folder
	Inputs  []string   // files, folders or globs to copy there
	Outputs []string   // globs of written files that join the transcript
	Scrub   []Scrub

	Requires      []string      // such as "exec:git"; an unmet one is a hold
	Class         Class         // which profile runs the case
	Pool          string        // cases of one pool take turns
	Timeout       time.Duration // 0 leaves it to the suite
	MemoryCeiling int64         // in bytes; 0 leaves it to the suite

	Tape, TapeDigest string

	path      string
	own, file *literal.Value // where its keys were set; either may be nil
}

// A Step is one run of the runtime. What a step of Case.Steps does not set, it
// has from its case.
type Step struct {
	Args      []string
	Stdin     string
	StdinFile string   // if set, it stands in place of Stdin
	Env       []string // NAME=value: the file's, then the case's, then the step's; the last wins
	Kind      Kind
}

// A Kind says which exit statuses a run may have. The empty Kind allows any.
type Kind string

// The kinds of run.
const (
	Run    Kind = "run"    // must exit 0
	Refuse Kind = "refuse" // must not exit 0; 65 in the embedded runtime
	Fault  Kind = "fault"  // must not exit 0; 70 in the embedded runtime
)

// A Class says how heavy a case is.
type Class string

// The classes. Only Bounded cases run under the default profile.
const (
	Bounded     Class = "bounded"
	Battery     Class = "battery"
	Provisioned Class = "provisioned"
)

// A WorkFile is a file that the header spells out.
type WorkFile struct{ Name, Content string }

// A Scrub replaces each match of Pattern in a case's output by the literal With.
type Scrub struct {
	Pattern *regexp.Regexp
	With    string
}

// An Error is a fault in a header. Line and Col count from 1, in characters.
type Error struct {
	Path      string
	Line, Col int
	Msg       string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Line, e.Col, e.Msg) }

// Errorf returns an *Error at the place where key is set for c, or where the
// case is if it is not. A runtime uses it to refuse a key that it cannot honour.
func (c *Case) Errorf(key, format string, args ...any) error {
	pos := literal.Pos{Line: 1, Col: 1}
	for _, scope := range []*literal.Value{c.file, c.own} {
		if scope != nil {
			pos = scope.Pos
		}
	}
	if f := c.field(key); f != nil {
		pos = f.Pos
	}
	return locate(c.path, pos.Errorf(format, args...))
}

// field returns the field that sets key for c, or nil.
func (c *Case) field(key string) *literal.Field {
	for _, scope := range []*literal.Value{c.own, c.file} {
		if scope == nil {
			continue
		}
		if f := scope.Field(key); f != nil {
			return f
		}
	}
	return nil
}
