// Package mutate shows whether tests can fail: it puts bugs into copies of files,
// runs the tests against each, and tells what became of the mutants. It prints
// nothing and never writes to the user's tree. Each language is a package below it.
package mutate

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Language makes and judges the mutants of one kind of file.
type Language interface {
	Syntax() Syntax
	// Find returns the files that a pattern names, without tests and generated files.
	Find(ctx context.Context, p Pattern) ([]string, error)
	// Collect adds every mutant of c's file to c.
	Collect(c *Collector) error
	// InHeader reports whether the byte at offset declares tests, and so is no code.
	InHeader(s *Source, offset int) bool
	// NewJudge returns a judge for mutants of these files. It runs no test yet.
	NewJudge(ctx context.Context, sources []*Source, opts Options, d Depth) (Judge, error)
}

// A Syntax is what the core needs to know of a language's text.
type Syntax struct {
	Extension string // of its files
	Comment   string // starts a comment that ends with its line
}

// A Judge runs tests against mutants. Its methods are called in the order given
// here, and only Try from several goroutines at once.
type Judge interface {
	// Viable returns the mutants without those that it knows to be pointless: they
	// would not compile, or would change nothing. A planted mutant skips this step.
	Viable(ctx context.Context, mutants []*Mutant) ([]*Mutant, error)
	// Baseline runs the tests on the files as they are, and prepares for these mutants.
	Baseline(ctx context.Context, mutants []*Mutant) (*Trial, error)
	// CheckLoaded refuses a file that no test loads.
	CheckLoaded(ctx context.Context, s *Source) error
	// Try runs the tests on one mutant. The failures in its trial have happened twice.
	Try(ctx context.Context, m *Mutant) (*Trial, error)
	// Recheck runs the baseline's tests once more.
	Recheck(ctx context.Context) (*Trial, error)
	// Close removes the judge's temporary files.
	Close()
}

// A Depth says how much of a mutant's failure is wanted.
type Depth int

// The depths.
const (
	FirstFailure Depth = iota
	EveryFailure
)

// Options say which tests judge the mutants, and within what bounds.
type Options struct {
	Languages []Language // that a file may be in

	// Packages are patterns for go test, or for a .tri file the directories of its
	// tests. The default is ./..., or the file's own and its project's tests.
	Packages   []string
	ModulePath []string // for a .tri file
	// BuildEach compiles every Go mutant alone, and runs its tests by whole packages.
	BuildEach bool

	// Command, if set, judges a file of any kind. It is given the copy in place
	// of {file}, and prints a report of this Format.
	Command []string
	Format  report.Format

	// Write are more directories that the tests may write to, by absolute paths.
	Write []string

	// Scope is all the files that the user has named, also those that have no mutant, so that
	// a part of the mutants is judged by the same tests as the whole.
	Scope []*Source
	// OnlyReaching leaves out of the baseline the tests that cannot reach a mutant.
	OnlyReaching bool
	// Stage, if set, is told how far the baseline has come, by one goroutine at a time.
	Stage func(text string)

	Jobs          int           // runs of tests at once; 0 is one for each core
	Timeout       time.Duration // of one run of the tests; 0 draws it from the baseline
	MemoryCeiling int64         // of one process or .tri case; 0 is the default
}

// Complete returns o with the defaults of what is not set.
func (o Options) Complete() Options {
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	o.MemoryCeiling = cmp.Or(o.MemoryCeiling, proc.DefaultMemoryCeiling)
	if o.Stage == nil {
		o.Stage = func(string) {}
	}
	return o
}

// language returns the language of the file at path, or nil.
func (o Options) language(path string) Language {
	for _, l := range o.Languages {
		if l.Syntax().Extension == filepath.Ext(path) {
			return l
		}
	}
	return nil
}
