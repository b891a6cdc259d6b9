package mutate

import (
	"fmt"
	"path/filepath"

	"github.com/trigate/trigate/internal/verdict"
)

// A Fate is what became of a mutant.
type Fate string

// The fates. Only Killed shows that the tests can fail.
const (
	Killed    Fate = "killed"
	Survived  Fate = "survived"
	Unreached Fate = "unreached" // no test runs its statement
	Hung      Fate = "hung"      // the tests crossed their time-out or ceiling
	Unviable  Fate = "unviable"  // it does not compile, or the tests gave no report
)

// A Report is the result of Plant or Spec. Its JSON form is released.
type Report struct {
	SchemaVersion int             `json:"schemaVersion"`
	Verdict       verdict.Verdict `json:"verdict"`
	// Error says why the work was refused or cut short.
	Error string `json:"error,omitempty"`

	File            string `json:"file"`
	SHA256          string `json:"sha256"` // of the original, before
	OriginalChanged bool   `json:"originalChanged"`

	Tests   int      `json:"tests"` // that passed in the baseline
	Counts  Counts   `json:"counts"`
	Mutants []Result `json:"mutants"`
}

// A Result is one mutant with its fate.
type Result struct {
	Mutant
	Fate     Fate     `json:"fate"`
	KilledBy []string `json:"killedBy,omitempty"`
	// Detail is the compiler's message, the bound that was crossed, or the holds.
	Detail      string       `json:"detail,omitempty"`
	Expectation *Expectation `json:"expectation,omitempty"`
}

// Counts has the number of mutants of each fate.
type Counts struct {
	Killed    int `json:"killed"`
	Survived  int `json:"survived"`
	Unreached int `json:"unreached"`
	Hung      int `json:"hung"`
	Unviable  int `json:"unviable"`
	LeftOut   int `json:"leftOut"` // of a sample, or by a comment
}

// Total returns how many mutants have a fate.
func (c Counts) Total() int { return c.Killed + c.Survived + c.Unreached + c.Hung + c.Unviable }

func (c Counts) String() string {
	text := fmt.Sprintf("mutants: %d, killed: %d, survived: %d, unreached: %d, hung: %d, unviable: %d",
		c.Total(), c.Killed, c.Survived, c.Unreached, c.Hung, c.Unviable)
	if c.LeftOut > 0 {
		text += fmt.Sprintf(", left out: %d", c.LeftOut)
	}
	return text
}

func (c *Counts) Add(f Fate) {
	switch f {
	case Killed:
		c.Killed++
	case Survived:
		c.Survived++
	case Unreached:
		c.Unreached++
	case Hung:
		c.Hung++
	case Unviable:
		c.Unviable++
	}
}

// inquire opens the file at path, has work fill in a report on it, and closes
// the report: however work ends, the original is checked.
func inquire(path string, work func(*Report, *Source) error) *Report {
	r := &Report{SchemaVersion: 1, File: filepath.ToSlash(path), Mutants: []Result{}}
	o, err := open(path)
	if err == nil {
		r.SHA256 = o.digest
		err = work(r, o)
		r.OriginalChanged = o.changed()
	}
	if err != nil {
		r.Error = err.Error()
	}
	if r.OriginalChanged {
		r.Verdict = verdict.Fail
	}
	return r
}
