// Package mutate shows whether tests can fail: it changes a copy of one file,
// runs the tests against the copy and tells what became of the mutant. It prints
// nothing and never writes to the user's tree. It may import proc, report, lang,
// and suite with what that may.
package mutate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/verdict"
)

// Options say which tests judge a file's mutants, and within what bounds.
type Options struct {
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

// A judge runs tests against versions of one file. After the baseline and the
// survey, many mutants may be tried at once.
type judge interface {
	// baseline runs the tests on the file as it is.
	baseline(ctx context.Context) (*trial, error)
	// survey refuses a file that no test loads, and learns what reaches answers
	// for these mutants.
	survey(ctx context.Context, mutants []Mutant) error
	// reaches is false only if no test runs the mutant's statement.
	reaches(m *Mutant) bool
	try(ctx context.Context, m *Mutant) (*trial, error)
}

// A depth says how much of a mutant's failure is wanted.
type depth int

const (
	firstFailure depth = iota
	everyFailure
)

func newJudge(ctx context.Context, o *original, opts Options, d depth) (judge, error) {
	opts.MemoryCeiling = cmp.Or(opts.MemoryCeiling, runner.DefaultMemoryCeiling)
	switch {
	case len(opts.Command) > 0:
		return newCommandJudge(o, opts)
	case o.isGo():
		return newGoJudge(ctx, o, opts, d)
	case o.isTri():
		return newTriJudge(o, opts, d)
	}
	return nil, fmt.Errorf("%s is neither Go nor .tri: name a command that tests it, as in --report t27 -- COMMAND %s",
		o.path, filePlace)
}

// begin returns a judge whose baseline has passed, and that baseline.
func (r *Report) begin(ctx context.Context, o *original, opts Options, d depth) (judge, *trial, error) {
	j, err := newJudge(ctx, o, opts, d)
	if err != nil {
		return nil, nil, err
	}
	clean, err := j.baseline(ctx)
	if err != nil {
		return nil, nil, err
	}
	if clean.verdict != verdict.Pass {
		if clean.verdict == verdict.Hold {
			r.Verdict = verdict.Hold
		}
		return nil, nil, fmt.Errorf("the baseline is not a pass, so a mutant of %s would prove nothing: %s",
			filepath.ToSlash(o.path), clean.explanation())
	}
	r.Tests = clean.passed
	return j, clean, nil
}

// confirm runs the baseline again after a kill. Tests that pass only once, or
// that a mutant has left something for, would fail whatever the file held.
func confirm(ctx context.Context, j judge, o *original) error {
	again, err := j.baseline(ctx)
	if err == nil && again.verdict != verdict.Pass {
		return fmt.Errorf("the tests no longer pass on the clean %s, so a kill proves nothing; see what a run of them leaves behind: %s",
			filepath.ToSlash(o.path), again.explanation())
	}
	return err
}
