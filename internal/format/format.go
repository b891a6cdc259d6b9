// Package format is what the engine asks of a way to store expectations: which
// files are cases, how a result compares, and which edit would record it.
package format

import (
	"os"
	"path/filepath"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/transcript"
)

// A Format says which files are cases, and where their expectations live.
type Format interface {
	// Glob returns what a suite matches if it does not say.
	Glob() string
	// Sift picks the selected cases and orphans from a suite's files, in any order.
	Sift(s *Suite, dirs []Directory) []Entry
	// Read sets f.Source, and finds the file's header. A format whose files are programs
	// sets f.Runtime too.
	Read(s *Suite, f *runner.File) (header.Header, Opener, error)
	// Role says what a file is, once it has its Header. The runtime has the last word.
	Role(f *runner.File) runner.Role
}

// An Opener returns the cases of the file that Read has read, once that has its
// Header. It need not read their expectations yet.
type Opener func(*Entry) (Document, error)

// MaxCaseFile bounds a case file, which is kept in memory while its cases run. Larger
// data goes in `inputs`.
const MaxCaseFile = 1 << 30

// A Suite is what a Format may ask about the suite. Names are slash paths from Root.
type Suite struct {
	Dir    string   // as the user would open it, and clean
	Root   string   // Dir, absolute
	Inputs []string // globs of the files that every case gets

	Matches func(name string) bool // it is named as a case is, and not ignored
	Ignores func(name string) bool
	// IgnoreForm is what the user adds to ignore a glob, for which it has a %q.
	IgnoreForm string
	Selects    func(name string) bool // this run is to look at it
	// Under returns the keys that the suite sets for a file, or nil.
	Under func(name string) (*casefile.File, error)
	// Whole lists the suite again, also the directories that the selection rules out.
	Whole func() []Directory
}

// Abs returns the absolute path of a file of the suite.
func (s *Suite) Abs(name string) string { return join(s.Root, name) }

// Shown returns a file of the suite as the user would open it.
func (s *Suite) Shown(name string) string { return join(s.Dir, name) }

// Matching returns those of the directories' files that are named as a case is.
func (s *Suite) Matching(dirs []Directory) (names []string) {
	for _, dir := range dirs {
		for _, base := range dir.Files {
			if name := dir.Join(base); s.Matches(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// join is filepath.Join for two paths that are clean already. Cleaning them again
// for each case shows in a profile.
func join(dir, name string) string {
	switch {
	case dir == ".":
		return filepath.FromSlash(name)
	case name == "." || os.IsPathSeparator(dir[len(dir)-1]) || dir[len(dir)-1] == ':': // a root, or a drive
		return filepath.Join(dir, name)
	}
	return dir + string(filepath.Separator) + filepath.FromSlash(name)
}

// A Directory is the files directly in one directory of a suite.
type Directory struct {
	Path  string   // from the suite's directory, which is "."
	Files []string // base names, sorted
	Links []string // those of Files that are links
}

// Join returns the path of one of d's files.
func (d *Directory) Join(name string) string {
	if d.Path == "." {
		return name
	}
	return d.Path + "/" + name
}

// An Entry is something that discovery found, known only by its name so far.
type Entry struct {
	Path           string // from the suite's directory, with slashes
	Name           string // what filters and reports call it, if that is not its Path
	HasExpectation bool
	Twin           string // another case file whose expectation would be in the same place

	Err      error // it cannot be a case, or it is an orphan
	Orphan   bool  // it is an expectation without a case
	Prunable bool  // it is certain that nothing else needs the orphan
}

// A Document is one case file with what it expects. After Load, its methods are
// called from many goroutines.
type Document interface {
	Len() int
	Case(i int) *casefile.Case
	Named() bool // the cases have names of their own; if not, there is at most one

	// Load reads the expectations. It is called only if the run needs them.
	Load() error
	// Judge says whether the runs are what the file expects of c. There is a result
	// for each run. What a header or a comment asks for is left to the engine.
	Judge(c *casefile.Case, runs []transcript.Run, results []runner.Result, extent Extent) outcome.Outcome
	// Explains reports whether a failure of that run says where it came from, so that
	// a report need not add the command.
	Explains(ran *outcome.Command, result *runner.Result) bool
}

// A Recorder is a Document whose expectations are stored results, which an update
// can replace. Any other Document judges itself.
type Recorder interface {
	// Recheck returns where a second result would differ, once the first is recorded.
	Recheck(c *casefile.Case, first, second []transcript.Run) []outcome.Mismatch
	// Locate returns the file and the part that an Edit of c has.
	Locate(c *casefile.Case) (path, part string)
	// Edit returns the edit that records the runs. An error says why there can be none.
	Edit(c *casefile.Case, runs []transcript.Run) (change.Edit, error)
	// Editor returns what applies the edits.
	Editor() change.Editor
	// Orphans returns the expectations whose case the file no longer has.
	Orphans() []Orphan
}

// A Lenient is a Recorder whose first recording of a command may keep only its status.
type Lenient interface {
	// DropVarying takes the output from each such command, in both results, if the two disagree
	// on it or it tells the time. It reports whether there was any.
	DropVarying(c *casefile.Case, first, second []transcript.Run, presentTime func(*transcript.Run) *unfit.Time) bool
}

// A Partial is a Document that has examples which are only shown. A report counts
// them, so that none goes unseen.
type Partial interface {
	NotRun() outcome.NotRun
}

// A Divided is a Document whose cases have several commands, so that a known bug is in one of them.
type Divided interface {
	// KnownBugs returns the parts of c that have the key known, in order.
	KnownBugs(c *casefile.Case) []KnownBug
}

// A KnownBug is a part of a case in which one run does not give the wanted result.
type KnownBug struct {
	Keys       *casefile.Case
	First, End int  // the indexes of its runs, without End
	IsWhole    bool // the case has no other part
}

// An Extent says how much of an expectation a result is to match.
type Extent uint8

// The extents.
const (
	Whole      Extent = iota
	Start             // the case ended early, so only the runs that it made are compared
	OutputOnly        // the runs have no statuses
)

// An Orphan is a part of an expectation file that no case checks.
type Orphan struct {
	Name   string       // of the case that it was for
	Err    error        // says so, at its place
	Remove *change.Edit // nil if it must not be removed
}
