package golden

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/normalize"
)

// An Option is a setting for New.
type Option func(OptionProcessor) error

// An OptionProcessor is what an Option sets: a *Goldie, which has a method for each of goldie's options.
type OptionProcessor interface {
	WithFixtureDir(dir string) error
	WithNameSuffix(suffix string) error
	WithFilePerms(mode os.FileMode) error
	WithDirPerms(mode os.FileMode) error
	WithEqualFn(fn EqualFn) error
	WithDiffEngine(engine DiffEngine) error
	WithDiffFn(fn DiffFn) error
	WithIgnoreTemplateErrors(ignoreErrors bool) error
	WithTestNameForDir(use bool) error
	WithSubTestNameForDir(use bool) error
}

// A Tester is goldie's interface for the assertions of a *Goldie.
type Tester interface {
	Assert(t testing.TB, name string, actualData []byte)
	AssertJson(t testing.TB, name string, actualJsonData any) //nolint:revive // goldie's names
	AssertXml(t testing.TB, name string, actualXmlData any)   //nolint:revive // goldie's names
	AssertWithTemplate(t testing.TB, name string, data any, actualData []byte)
	Update(t testing.TB, name string, actualData []byte) error
	GoldenFileName(t testing.TB, name string) string
	GoldenFileData(t testing.TB, name string) []byte
}

var _ Tester = (*Goldie)(nil)

// An EqualFn reports whether a result is as good as what its golden file contains.
type EqualFn func(actual, expected []byte) bool

// A DiffFn describes how a result differs from its golden file.
type DiffFn func(actual, expected string) string

// A DiffEngine is one of goldie's forms of diff. Here they all give the same, unified one.
type DiffEngine int

// The engines.
const (
	UndefinedDiff DiffEngine = iota
	ClassicDiff
	ColoredDiff
	Simple
)

// Diff returns a unified diff from expected to actual, or "" if they are equal.
func Diff(_ DiffEngine, actual, expected string) string {
	if actual == expected {
		return ""
	}
	difference := diff.Compare(expected, actual)
	return diff.Sides + difference.Unified()
}

// ownOption returns an Option that goldie does not have.
func ownOption(set func(*Goldie) error) Option {
	return func(o OptionProcessor) error {
		g, ok := o.(*Goldie)
		if !ok {
			return errors.New("this option needs a *Goldie")
		}
		return set(g)
	}
}

// WithScrub replaces each match of a regular expression by the literal with, before
// content is compared or recorded. Several apply in their order.
func WithScrub(pattern, with string) Option {
	compiled, err := regexp.Compile(pattern)
	return ownOption(func(g *Goldie) error {
		if err != nil {
			return fmt.Errorf("in WithScrub: %w", err)
		}
		g.scrubs = append(g.scrubs, normalize.Literal(compiled, with))
		return nil
	})
}

// WithRedact makes AssertJson write "[redacted]" for the values at a path, such as
// "items.*.id". For what is no string it adds the type, as in "[redacted number]", so that
// a change of type fails. A path is keys and indexes separated by dots, and * is any one;
// a backslash makes the next character part of a key. If the path matches nothing, the
// assertion fails.
func WithRedact(path string) Option {
	return ownOption(func(g *Goldie) error { g.redactions = append(g.redactions, parseRedaction(path)); return nil })
}

// WithFixtureDir sets the directory of the files. A relative one starts at the
// package's directory, also after t.Chdir.
func WithFixtureDir(dir string) Option {
	return func(o OptionProcessor) error { return o.WithFixtureDir(dir) }
}

// WithNameSuffix sets what follows the name in a file's name.
func WithNameSuffix(suffix string) Option {
	return func(o OptionProcessor) error { return o.WithNameSuffix(suffix) }
}

// WithTestNameForDir puts the files in a directory that is named after the top-level test.
func WithTestNameForDir(use bool) Option {
	return func(o OptionProcessor) error { return o.WithTestNameForDir(use) }
}

// WithSubTestNameForDir puts the files in directories that are named after the subtests.
func WithSubTestNameForDir(use bool) Option {
	return func(o OptionProcessor) error { return o.WithSubTestNameForDir(use) }
}

// WithFilePerms sets the mode of a file that an update makes.
func WithFilePerms(mode os.FileMode) Option {
	return func(o OptionProcessor) error { return o.WithFilePerms(mode) }
}

// WithDirPerms sets the mode of a directory that an update makes, less the umask.
func WithDirPerms(mode os.FileMode) Option {
	return func(o OptionProcessor) error { return o.WithDirPerms(mode) }
}

// WithEqualFn has fn say whether a result fits its file. A file that fits is not updated.
func WithEqualFn(fn EqualFn) Option {
	return func(o OptionProcessor) error { return o.WithEqualFn(fn) }
}

// WithDiffFn adds what fn says to the report of a difference.
func WithDiffFn(fn DiffFn) Option {
	return func(o OptionProcessor) error { return o.WithDiffFn(fn) }
}

// WithDiffEngine changes nothing, since there is one form of diff.
func WithDiffEngine(engine DiffEngine) Option {
	return func(o OptionProcessor) error { return o.WithDiffEngine(engine) }
}

// WithIgnoreTemplateErrors makes a key that a template's data lacks give "<no value>".
func WithIgnoreTemplateErrors(ignoreErrors bool) Option {
	return func(o OptionProcessor) error { return o.WithIgnoreTemplateErrors(ignoreErrors) }
}

// The methods below set the options of the same names. They must not run beside an assertion.

// WithFixtureDir implements OptionProcessor.
func (g *Goldie) WithFixtureDir(dir string) error { g.dir = dir; return nil }

// WithNameSuffix implements OptionProcessor.
func (g *Goldie) WithNameSuffix(suffix string) error { g.suffix = suffix; return nil }

// WithTestNameForDir implements OptionProcessor.
func (g *Goldie) WithTestNameForDir(use bool) error { g.testDir = use; return nil }

// WithSubTestNameForDir implements OptionProcessor.
func (g *Goldie) WithSubTestNameForDir(use bool) error { g.subtestDir = use; return nil }

// WithFilePerms implements OptionProcessor.
func (g *Goldie) WithFilePerms(mode os.FileMode) error { g.filePerms = mode; return nil }

// WithDirPerms implements OptionProcessor.
func (g *Goldie) WithDirPerms(mode os.FileMode) error { g.dirPerms = mode; return nil }

// WithEqualFn implements OptionProcessor.
func (g *Goldie) WithEqualFn(fn EqualFn) error { g.equal = fn; return nil }

// WithDiffFn implements OptionProcessor.
func (g *Goldie) WithDiffFn(fn DiffFn) error { g.diff = fn; return nil }

// WithDiffEngine implements OptionProcessor.
func (*Goldie) WithDiffEngine(DiffEngine) error { return nil }

// WithIgnoreTemplateErrors implements OptionProcessor.
func (g *Goldie) WithIgnoreTemplateErrors(ignoreErrors bool) error {
	g.ignoreMissingKeys = ignoreErrors
	return nil
}
