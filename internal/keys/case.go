// Package keys has the one table of a header's keys, and the cases that they make.
//
// table.go has a row for each key. resolve.go lays headers over each other by those
// rows, and needs.go refuses a key whose needs a runtime does not meet. Package
// casefile gives users the types of this package, so their methods and fields are public.
package keys

import (
	"fmt"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

// A File is what a header declares: its cases, in their order.
type File struct {
	HasHeader bool
	Named     bool // the header has the key cases; if not, there is one, called "default"

	// A Case is several times the size of its text, so each is made only when asked for.
	base    Case
	named   []literal.Field
	namedIn string // the path of the header that lists them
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
	f.fill(c, i, new(errorList)) // Over has done the same without an error
	return c
}

// A Case is one case, with the file's values under its own. It shares memory
// with its File, so treat it as read-only.
type Case struct {
	Name      string
	Arguments Chest

	Step         // how the case is run, unless it has Steps
	Steps []Step // several runs in one work directory

	Files   []WorkFile // written into the work directory
	Inputs  []string   // files, directories or globs to copy there
	Secrets []string   // names of variables, whose values are masked
	Redact  []string   // more names that credentials have, and after "!" those that are none

	Tape, TapeDigest string
	HTTP             []Server
	Replay           Replay

	Outputs []string // globs of written files that join the transcript
	Tree    []Place  // directories that join it whole
	Expect  []*expect.Rule
	Known   string // why the case is a known bug
	Strict  bool   // a .tri case must assert something, and drop no error; a source test without the key must too
	Record  string // what a script's transcript has: "none", "statuses" or "output"
	Split   int    // the level of the headings that start the cases of a Markdown file; 0 for none

	Scrub     normalize.Rules // its method Apply scrubs a text
	Normalize normalize.Modes

	Only          []string      // such as "os:unix"; on any other host the case is skipped
	Requires      []string      // such as "exec:git"; an unmet one is a hold
	Class         Class         // which profile runs the case
	Pool          string        // cases of one pool take turns
	Timeout       time.Duration // 0 is the default; only a suite can make it negative, for none
	MemoryCeiling int64         // in bytes; 0 leaves it to the suite

	top   layer // the innermost of the headers that set its keys
	suite *Case // what the suite sets for its file
}

// A layer is one of the headers that set a case's keys.
type layer struct {
	path  string
	value *literal.Value // nil for a file without a header
	below *layer
}

// A Step is one run of the runtime. What a step of Case.Steps does not set, it
// has from its case.
type Step struct {
	Title     string // the name of one of Case.Steps
	Args      []string
	Stdin     string
	StdinFile string   // if set, it stands in place of Stdin
	Env       []string // NAME=value: the file's, then the case's, then the step's; the last wins
	Kind      Kind
	Dir       *Place     // where it runs; nil for the work directory
	Terminal  []Exchange // nil without the key, and empty for a terminal on which nothing is typed
}

// StepAt returns the step that makes run i, counted from 0. That is c's own if it has no Steps.
func (c *Case) StepAt(i int) *Step {
	if len(c.Steps) == 0 {
		return &c.Step
	}
	return &c.Steps[i]
}

// A Kind says how a run must end. The empty Kind allows any exit status.
type Kind string

// The kinds of run.
const (
	Run    Kind = "run"
	Refuse Kind = "refuse"
	Fault  Kind = "fault"
	Crash  Kind = "crash"
)

// A Class says how heavy a case is.
type Class string

// The classes.
const (
	Bounded     Class = "bounded"
	Battery     Class = "battery"
	Provisioned Class = "provisioned"
)

// Keys returns the keys that are set for c, by itself, its steps or its file,
// without schemaVersion, cases and name. A tool can so refuse those it does not know.
func (c *Case) Keys() []string {
	return slices.DeleteFunc(c.allKeys(), func(name string) bool {
		return name == "schemaVersion" || name == "cases" || name == "name"
	})
}

func (c *Case) allKeys() (names []string) {
	add := func(chest *literal.Value) {
		for i := range chest.Fields {
			if name := chest.Fields[i].Name; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for l := &c.top; l != nil; l = l.below {
		if l.value != nil {
			add(l.value)
		}
	}
	if steps, _ := c.field("steps"); steps != nil {
		for i := range steps.Value.Fields {
			add(&steps.Value.Fields[i].Value)
		}
	}
	return names
}

// A Pos is a place in a header. Line and Col count from 1, in characters.
type Pos struct {
	Path      string
	Line, Col int
}

// Pos returns the place where key is set for c, or where the case is if it is not.
func (c *Case) Pos(key string) Pos {
	f, path := c.field(key)
	if f == nil {
		f, path = c.stepField(key)
	}
	switch {
	case f != nil:
		return Pos{path, int(f.Pos.Line), int(f.Pos.Col)}
	case c.top.value != nil:
		return Pos{c.top.path, int(c.top.value.Pos.Line), int(c.top.value.Pos.Col)}
	}
	return Pos{c.top.path, 1, 1}
}

// Errorf returns an *Error at c.Pos(key).
func (c *Case) Errorf(key, format string, args ...any) error {
	at := c.Pos(key)
	return &Error{Path: at.Path, Line: at.Line, Col: at.Col, Msg: fmt.Sprintf(format, args...)}
}

// field returns the innermost field that sets key for c, or nil, and the path of its header.
func (c *Case) field(key string) (*literal.Field, string) {
	for l := &c.top; l != nil; l = l.below {
		if l.value == nil {
			continue
		}
		if f := l.value.Field(key); f != nil {
			return f, l.path
		}
	}
	return nil, ""
}

// stepField is field for the first of c's steps that sets key.
func (c *Case) stepField(key string) (*literal.Field, string) {
	if steps, path := c.field("steps"); steps != nil {
		for i := range steps.Value.Fields {
			if f := steps.Value.Fields[i].Value.Field(key); f != nil {
				return f, path
			}
		}
	}
	return nil, ""
}
