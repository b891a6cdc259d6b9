package runner

import (
	"context"
	"iter"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A File is a case file, read once and shared by its cases.
type File struct {
	workspace.File
	Path   string // as the user would open it
	Header *casefile.File
	Role   Role
	// LateHeader is the error for a header that follows code, or nil.
	LateHeader error

	// Place is as much of its slash path as may decide what it is: a directory above
	// the suite is in it only if the user named that directory.
	Place          string
	Named          bool // the user named this file itself
	HasExpectation bool // a result is recorded for it
	Verbatim       bool // what is recorded has the program's own bytes, so a $HOME that it prints gets no mark
	// Suite reads each case of the suite, selected or not.
	Suite iter.Seq2[outcome.ID, *casefile.Case]

	// Runtime is the file itself, ready to run, if its format has read it as a program.
	// The suite's runtime then embeds ByFile.
	Runtime Runtime
	// Narrow, if its format sets it, takes from the suite's offers what this file has no use for.
	Narrow func(keys.Offers, *casefile.Case) keys.Offers

	memoMu      sync.Mutex
	owner, memo any // any: a runtime keeps values of its own types here, and nobody else reads them
}

// Memo returns what compute gave for f, and calls it only for the first of f's cases.
// An owner other than the last one starts afresh.
func Memo[T any, Owner comparable](f *File, owner Owner, compute func() T) T {
	f.memoMu.Lock()
	defer f.memoMu.Unlock()
	if f.owner != any(owner) {
		f.owner, f.memo = owner, compute()
	}
	return f.memo.(T)
}

// A Role is what a file in a suite is.
type Role uint8

// The roles.
const (
	Compared   Role = iota // its cases must match their expectations
	SelfJudged             // its cases pass by their own verdict
	Module                 // it is not run by itself
)

// Defaults has what most runtimes answer.
type Defaults struct{}

// Role agrees with the format.
func (Defaults) Role(f *File, _ *Options) (Role, error) { return f.Role, nil }

// HasBlocks implements Rules.
func (Defaults) HasBlocks(*File) bool { return false }

// Check implements Rules.
func (Defaults) Check(*File, *casefile.Case) error { return nil }

// ByFile is the runtime of a suite in which each File has its own.
type ByFile struct{ Defaults }

// Role implements Rules.
func (ByFile) Role(f *File, opts *Options) (Role, error) { return f.Runtime.Role(f, opts) }

// Check implements Rules.
func (ByFile) Check(f *File, c *casefile.Case) error { return f.Runtime.Check(f, c) }

// Run implements Runtime.
func (ByFile) Run(ctx context.Context, call Call) (Result, error) {
	return call.File.Runtime.Run(ctx, call)
}
