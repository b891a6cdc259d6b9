// Package mutate shows whether tests can fail: it changes a copy of one file,
// runs the tests against the copy and tells what became of the mutant. It prints
// nothing and never writes to the user's tree. Each language is a package below it.
package mutate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

const defaultMemoryCeiling = 4 << 30

// A Language makes and judges the mutants of one kind of file.
type Language interface {
	Syntax() Syntax
	// Collect adds every mutant of c's file to c.
	Collect(c *Collector) error
	// InHeader reports whether the byte at offset declares tests, and so is no code.
	InHeader(s *Source, offset int) bool
	NewJudge(ctx context.Context, s *Source, opts Options, d Depth) (Judge, error)
}

// A Syntax is what the core needs to know of a language's text.
type Syntax struct {
	Extension string // of its files
	Comment   string // starts a comment that ends with its line
}

// language returns the language of the file at path, or nil.
func (o *Options) language(path string) Language {
	for _, l := range o.Languages {
		if l.Syntax().Extension == filepath.Ext(path) {
			return l
		}
	}
	return nil
}

// Options say which tests judge a file's mutants, and within what bounds.
type Options struct {
	Languages []Language // that a file may be in

	// Packages are patterns for go test, or for a .tri file the folders of its
	// tests. The default is ./..., or the file's own and its project's tests.
	Packages   []string
	ModulePath []string // for a .tri file

	// Command, if set, judges a file of any kind. It is given the copy in place
	// of {file}, and prints a report of this Format.
	Command []string
	Format  report.Format

	Timeout       time.Duration // of one run of the tests; 0 draws it from the baseline
	MemoryCeiling int64         // of one process or .tri case; 0 is the default
}

// A Judge runs tests against versions of one file. After the baseline and the
// survey, many mutants may be tried at once.
type Judge interface {
	// Baseline runs the tests on the file as it is.
	Baseline(ctx context.Context) (*Trial, error)
	// Survey refuses a file that no test loads, and learns what reaches answers
	// for these mutants.
	Survey(ctx context.Context, mutants []Mutant) error
	// Reaches is false only if no test runs the mutant's statement.
	Reaches(m *Mutant) bool
	Try(ctx context.Context, m *Mutant) (*Trial, error)
}

// A Depth says how much of a mutant's failure is wanted.
type Depth int

// The depths.
const (
	FirstFailure Depth = iota
	EveryFailure
)

func newJudge(ctx context.Context, o *Source, opts Options, d Depth) (Judge, error) {
	opts.MemoryCeiling = cmp.Or(opts.MemoryCeiling, defaultMemoryCeiling)
	if len(opts.Command) > 0 {
		return newCommandJudge(o, opts)
	}
	if language := opts.language(o.Path); language != nil {
		return language.NewJudge(ctx, o, opts, d)
	}
	return nil, fmt.Errorf("%s is neither Go nor .tri: name a command that tests it, as in --report t27 -- COMMAND %s",
		o.Path, filePlace)
}

// begin returns a judge whose baseline has passed, and that baseline.
func (r *Report) begin(ctx context.Context, o *Source, opts Options, d Depth) (Judge, *Trial, error) {
	j, err := newJudge(ctx, o, opts, d)
	if err != nil {
		return nil, nil, err
	}
	clean, err := j.Baseline(ctx)
	if err != nil {
		return nil, nil, err
	}
	if clean.Verdict != verdict.Pass {
		if clean.Verdict == verdict.Hold {
			r.Verdict = verdict.Hold
		}
		return nil, nil, fmt.Errorf("the baseline is not a pass, so a mutant of %s would prove nothing: %s",
			filepath.ToSlash(o.Path), clean.explanation())
	}
	r.Tests = clean.Passed
	return j, clean, nil
}

// confirm runs the baseline again after a kill. Tests that pass only once, or
// that a mutant has left something for, would fail whatever the file held.
func confirm(ctx context.Context, j Judge, o *Source) error {
	again, err := j.Baseline(ctx)
	if err == nil && again.Verdict != verdict.Pass {
		return fmt.Errorf("the tests no longer pass on the clean %s, so a kill proves nothing; see what a run of them leaves behind: %s",
			filepath.ToSlash(o.Path), again.explanation())
	}
	return err
}
