package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/result/normalize"
)

// A Config describes a suite and one run of it. Dir, Format and Run.Runtime must be set.
type Config struct {
	Name          string   // what a message about several suites calls this one
	Dir           string   // as the user would open it
	Match, Ignore []string // globs from Dir; Match defaults to the Format's Glob
	Flat          bool     // the directories under Dir are no part of the suite
	Files         []string // if not nil, the suite is these slash paths from Dir, and no directory is read
	Headers       []Header
	Format        format.Format
	Run           runner.Options
	// Ready, if set, waits until the runtime can run a case. It is called once the files are found.
	Ready func() error

	// These two are the lowest layer of Headers. A negative Timeout is none.
	Scrub   normalize.Rules
	Timeout time.Duration
	// HeadersName is what an error calls Headers; by default Suite.Headers.
	HeadersName string
	// IgnoreForm is what the user adds to fill Ignore, with a %q for the glob; by default a Suite's field.
	IgnoreForm string

	// What is selected.
	File   string // if set, only the file with this slash path from Dir
	Case   string // if set, only cases of this name
	Filter *testname.Filter
	Broad  bool // the selection is meant for other suites too, so it may match nothing in this one
	Deep   bool // also the battery and provisioned cases
	Shard  selection.Shard

	Update        bool          // record results
	Prune         bool          // delete orphans
	NoUpdate      bool          // do neither, whatever they say, and leave no pending change
	UpdateSources bool          // even without Update, rewrite what a case file itself expects
	Pending       *change.Store // where a result that is not recorded waits for review; nil for nowhere
	KeysIn        string        // the directory of the Go files that declare the suite, if any do
	Claims        *Claims       // shared with the other suites of this process that may have the same cases; may be nil

	Parallel int // workers; default GOMAXPROCS
	Pools    map[string]int
	Shuffle  *int64 // the seed by which cases are shuffled; nil keeps their order
	FailFast bool   // the reporter declines every case after a failure
}

// Validate returns all that is wrong with the settings.
func (c *Config) Validate() (err error) {
	for _, glob := range slices.Concat(c.Match, c.Ignore, c.Run.Inputs) {
		if !doublestar.ValidatePattern(glob) {
			err = errors.Join(err, fmt.Errorf("%q is not a valid glob", glob))
		}
	}
	for name, depth := range c.Pools {
		if depth < 1 {
			err = errors.Join(err, fmt.Errorf("the pool %q has depth %d, want 1 or more", name, depth))
		}
	}
	if c.Parallel < 0 {
		err = errors.Join(err, fmt.Errorf("there cannot be %d workers", c.Parallel))
	}
	return err
}
