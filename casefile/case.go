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
	"iter"
	"regexp"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/lang/literal"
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
	f.fill(c, i, new(errorList)) // Parse has done the same without an error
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
	Outputs []string   // globs of written files that join the transcript
	Scrub   []Scrub    // the entries of scrub that have the key with

	Requires      []string      // such as "exec:git"; an unmet one is a hold
	Class         Class         // which profile runs the case
	Pool          string        // cases of one pool take turns
	Timeout       time.Duration // 0 leaves it to the suite
	MemoryCeiling int64         // in bytes; 0 leaves it to the suite

	Tape, TapeDigest string

	extra     *header.Extra // nil until a key sets it
	own, file scope         // where its keys were set
	under     *Case         // what the suite sets for its file
}

// A scope is one level of a header. Its value is nil if that level is absent.
type scope struct {
	path  string
	value *literal.Value
}

var noExtra header.Extra

// Extra serves trigate's own packages. It returns the values of the keys that
// have no field here.
func (c *Case) Extra() *header.Extra {
	if c.extra == nil {
		return &noExtra
	}
	return c.extra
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
	Crash  Kind = "crash"  // must die by a signal or a panic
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

// Keys returns the keys that are set for c, by itself, its steps or its file,
// without schemaVersion, cases and name. A tool can so refuse those it does not know.
func (c *Case) Keys() []string {
	var keys []string
	add := func(chest *literal.Value) {
		for i := range chest.Fields {
			name := chest.Fields[i].Name
			if name != "schemaVersion" && name != "cases" && name != "name" && !slices.Contains(keys, name) {
				keys = append(keys, name)
			}
		}
	}
	for s := range c.scopes() {
		add(s.value)
	}
	if steps, _ := c.field("steps"); steps != nil {
		for i := range steps.Value.Fields {
			add(&steps.Value.Fields[i].Value)
		}
	}
	return keys
}

// Errorf returns an *Error at the place where key is set for c, or where the
// case is if it is not. A runtime uses it to refuse a key that it cannot honour.
func (c *Case) Errorf(key, format string, args ...any) error {
	f, path := c.field(key)
	if f == nil {
		f, path = c.stepField(key)
	}
	pos := literal.Pos{Line: 1, Col: 1}
	switch {
	case f != nil:
		pos = f.Pos
	case c.own.value != nil:
		pos, path = c.own.value.Pos, c.own.path
	case c.file.value != nil:
		pos, path = c.file.value.Pos, c.file.path
	default:
		path = c.file.path
	}
	return locate(path, pos.Errorf(format, args...))
}

// scopes yields the levels that set c's keys, from the one that wins.
func (c *Case) scopes() iter.Seq[scope] {
	return func(yield func(scope) bool) {
		if c.own.value != nil && !yield(c.own) {
			return
		}
		for level := c; level != nil; level = level.under {
			if level.file.value != nil && !yield(level.file) {
				return
			}
		}
	}
}

// field returns the field that sets key for c, or nil, and the path of its header.
func (c *Case) field(key string) (*literal.Field, string) {
	for s := range c.scopes() {
		if f := s.value.Field(key); f != nil {
			return f, s.path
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

func (c *Case) sets(key string) bool {
	f, _ := c.field(key)
	return f != nil
}
