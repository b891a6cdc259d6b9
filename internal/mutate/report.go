package mutate

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/result/verdict"
)

// A Fate is what became of a mutant.
type Fate string

// The fates. Only Killed shows that the tests can fail.
const (
	Killed    Fate = "killed"
	Survived  Fate = "survived"
	Unreached Fate = "unreached" // no test runs its code
	Hung      Fate = "hung"      // the tests crossed their time-out or ceiling
	Unviable  Fate = "unviable"  // it does not compile, or the tests gave no report
)

// Missed reports whether the tests did not notice a mutant of this fate.
func (f Fate) Missed() bool { return f == Survived || f == Unreached }

// A Report is the result of Plant, Spec or Run. Its JSON form is released.
type Report struct {
	SchemaVersion int             `json:"schemaVersion"`
	Verdict       verdict.Verdict `json:"verdict"`
	// Error says why the work was refused or cut short.
	Error string   `json:"error,omitempty"`
	Notes []string `json:"notes,omitempty"`

	*Original            // nil for Run, which has many
	OriginalChanged bool `json:"originalChanged"`

	Tests  int    `json:"tests"` // that passed in the baseline
	Counts Counts `json:"counts"`
	// Score is Counts.Score, for a Run that has one.
	Score   *float64 `json:"score,omitempty"`
	Mutants []Result `json:"mutants"`

	Sources []*Source  `json:"-"`
	Changed []Original `json:"-"` // the files that are no longer what was read
	// Untried are the mutants that were chosen but have no fate, since they were
	// only listed or the work was cut short.
	Untried []*Mutant `json:"-"`

	otherShards int // how many mutants they have
}

// An Original names a file that was mutated, and what it contained before.
type Original struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// A Result is one mutant with its fate.
type Result struct {
	File string `json:"file,omitempty"` // in the report of a Run
	*Mutant
	Fate     Fate     `json:"fate,omitempty"` // none in a list
	KilledBy []string `json:"killedBy,omitempty"`
	// Detail is the compiler's message, the bound that was crossed, or the holds.
	Detail      string       `json:"detail,omitempty"`
	Expectation *Expectation `json:"expectation,omitempty"`
	// Repeats is set if an earlier mutant of the same table or constant was missed in the same way.
	Repeats bool `json:"repeats,omitempty"`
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

// Detected returns how many mutants the tests noticed.
func (c Counts) Detected() int { return c.Killed + c.Hung }

// Missed returns how many mutants the tests did not notice.
func (c Counts) Missed() int { return c.Survived + c.Unreached }

// Score returns the percentage of the viable mutants that were detected, if there are any.
func (c Counts) Score() (percent float64, ok bool) {
	viable := c.Detected() + c.Missed()
	if viable == 0 {
		return 0, false
	}
	return float64(100*c.Detected()) / float64(viable), true
}

// ScoreText returns the score for people, or "-". It is rounded down, so that it
// never shows a threshold as met that is not.
func (c Counts) ScoreText() string {
	viable := c.Detected() + c.Missed()
	if viable == 0 {
		return "-"
	}
	tenths := 1000 * int64(c.Detected()) / int64(viable)
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

func (c Counts) String() string {
	return fmt.Sprintf("mutants: %d, killed: %d, survived: %d, unreached: %d, hung: %d, unviable: %d%s",
		c.Total(), c.Killed, c.Survived, c.Unreached, c.Hung, c.Unviable, c.LeftOutText())
}

// LeftOutText returns the end of a summary that says how many were left out, or "".
func (c Counts) LeftOutText() string {
	if c.LeftOut == 0 {
		return ""
	}
	return fmt.Sprintf(", left out: %d", c.LeftOut)
}

// Add counts one more mutant.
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

// openOriginal makes r the report on one file.
func (r *Report) openOriginal(path string) error {
	r.Original = &Original{File: filepath.ToSlash(path)}
	s, err := Open(path)
	if err == nil {
		r.SHA256, r.Sources = s.digest, []*Source{s}
	}
	return err
}

func (r *Report) add(result Result) {
	if r.Original == nil {
		result.File = result.Source.Name()
	}
	r.Mutants = append(r.Mutants, result)
	r.Counts.Add(result.Fate)
}

// finish closes the report. However the work has ended, the originals are checked.
func (r *Report) finish(ctx context.Context, err error) {
	// An interrupt is no pass, even if it came too late to stop any work.
	if ctx.Err() != nil {
		err, r.Verdict = context.Cause(ctx), verdict.Fail
	}
	if err != nil {
		r.Error = err.Error()
	}
	for _, s := range r.Sources {
		if s.changed() {
			r.Changed = append(r.Changed, Original{s.Name(), s.digest})
			r.OriginalChanged, r.Verdict = true, verdict.Fail
		}
	}
	_, repeats := r.findings()
	for _, i := range repeats {
		r.Mutants[i].Repeats = true
	}
	if score, ok := r.Counts.Score(); ok && r.Original == nil {
		r.Score = &score
	}
}

// A Finding is a missed mutant, with the others of its table or constant that met its fate.
type Finding struct {
	Result
	Others []Result
}

// Findings returns what the tests have missed.
func (r *Report) Findings() []Finding {
	findings, _ := r.findings()
	return findings
}

// findings also returns the indexes of the mutants that are among the Others of one.
func (r *Report) findings() (findings []Finding, repeats []int) {
	type table struct {
		source *Source
		end    int
		fate   Fate
	}
	index := map[table]int{}
	for i, m := range r.Mutants {
		if !m.Fate.Missed() {
			continue
		}
		key := table{m.Source, m.Table, m.Fate}
		if first, seen := index[key]; seen && m.Table != 0 {
			findings[first].Others, repeats = append(findings[first].Others, m), append(repeats, i)
			continue
		}
		index[key], findings = len(findings), append(findings, Finding{Result: m})
	}
	return findings, repeats
}

// More says how many others f stands for, or is "" if there are none.
func (f Finding) More() string {
	if len(f.Others) == 0 {
		return ""
	}
	text := fmt.Sprintf("and %d more in the same table or constant", len(f.Others))
	if last := f.Others[len(f.Others)-1].Line; last != f.Line {
		text += fmt.Sprintf(", up to line %d", last)
	}
	return text
}

// A Subtotal counts the mutants of one file or directory.
type Subtotal struct {
	Name string
	Counts
}

// Subtotals counts the mutants by what key makes of their file's name, in the order
// of those keys.
func (r *Report) Subtotals(key func(file string) string) []Subtotal {
	byName := map[string]*Subtotal{}
	for _, m := range r.Mutants {
		name := key(m.Source.Name())
		if byName[name] == nil {
			byName[name] = &Subtotal{Name: name}
		}
		byName[name].Add(m.Fate)
	}
	var all []Subtotal
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, *byName[name])
	}
	return all
}
