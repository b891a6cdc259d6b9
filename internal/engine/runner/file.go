package runner

import (
	"iter"
	"path/filepath"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A File is a case file, read once and shared by its cases.
type File struct {
	workspace.File
	Path       string // as the user would open it
	Header     *casefile.File
	SourceTest bool
	// LateHeader is the error for a header that follows code in a .tri file, or nil.
	LateHeader error

	// Place is as much of its slash path as may decide what it is: a directory above
	// the suite is in it only if the user named that directory.
	Place          string
	Named          bool // the user named this file itself
	HasExpectation bool // a result is recorded for it
	// Suite reads each case of the suite, selected or not.
	Suite iter.Seq2[outcome.ID, *casefile.Case]

	// Parsed is what a format has read from the file for its own runtime. It is
	// any, because the engine between them knows neither.
	Parsed any

	memoMu      sync.Mutex
	owner, memo any // any: both are of the runtime's own types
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
	SourceTest             // its cases pass by their own verdict
	Module                 // it is not run by itself
)

// NamesTest reports whether a path makes its file a source test. Give it no more
// of the path than the user named: any directory above a project could be called _test.
func NamesTest(path string) bool {
	return strings.HasSuffix(path, "_test.tri") || strings.Contains("/"+filepath.ToSlash(path), "/_test/")
}

// MayBeModule reports whether nothing about f itself makes it a case.
func (f *File) MayBeModule() bool {
	return strings.HasSuffix(f.ID, ".tri") && !f.HasExpectation && !f.Header.HasHeader
}

// Defaults has what most runtimes answer.
type Defaults struct{}

// Role goes by the file's place, so that a tree means the same under every runtime.
func (Defaults) Role(f *File, _ *Options) (Role, error) {
	switch {
	case NamesTest(f.Place):
		return SourceTest, nil
	case f.MayBeModule() && strings.Contains(f.Place, "/a/"):
		return Module, nil
	}
	return Compared, nil
}

// HasBlocks implements Rules.
func (Defaults) HasBlocks(*File) bool { return false }

// Check implements Rules.
func (Defaults) Check(*File, *casefile.Case) error { return nil }

// AfterHeader returns the first token of a .tri file that follows its header.
func (f *File) AfterHeader() literal.Token {
	s := literal.NewScanner(string(f.Source))
	s.SkipHeader()
	for {
		if next := s.Next(); next.Kind != literal.Newline {
			return next
		}
	}
}
