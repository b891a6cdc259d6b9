// Package golden compares bytes with a golden file, at any point of any test. It has
// the names of github.com/sebdah/goldie/v2 and writes the same files, so a suite
// moves by its import line:
//
//	import goldie "github.com/trigate/trigate/gatetest/golden"
//
//	g := goldie.New(t, goldie.WithTestNameForDir(true))
//	g.Assert(t, "report", got) // testdata/TestName/report.golden
//
// go test -update, or GATE_UPDATE=1, records the files that differ. Otherwise a
// failing assertion leaves its change for tri review.
//
// To read the files of gotest.tools, use WithNameSuffix(""). There is no
// package-level Assert, since theirs takes its two strings in the other order.
package golden

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A Goldie says where golden files are, and what is replaced before they are
// compared. It may be used from many goroutines.
type Goldie struct {
	dir, suffix         string
	testDir, subtestDir bool
	scrubs              normalize.Rules
	redactions          []redaction
}

// An Option is a setting for New.
type Option func(*Goldie) error

// New returns a Goldie for the files testdata/NAME.golden, unless the options say otherwise.
//
//nolint:thelper // goldie's name for it, and only a failure needs the position
func New(t testing.TB, options ...Option) *Goldie {
	g := &Goldie{dir: "testdata", suffix: ".golden"}
	for _, option := range options {
		if err := option(g); err != nil {
			t.Helper()
			t.Fatal(err)
		}
	}
	return g
}

// WithFixtureDir sets the directory of the files. A relative one starts at the
// package's directory, also after t.Chdir.
func WithFixtureDir(dir string) Option {
	return func(g *Goldie) error { g.dir = dir; return nil }
}

// WithNameSuffix sets what follows the name in a file's name.
func WithNameSuffix(suffix string) Option {
	return func(g *Goldie) error { g.suffix = suffix; return nil }
}

// WithTestNameForDir puts the files in a directory that is named after the top-level test.
func WithTestNameForDir(use bool) Option {
	return func(g *Goldie) error { g.testDir = use; return nil }
}

// WithSubTestNameForDir puts the files in directories that are named after the subtests.
func WithSubTestNameForDir(use bool) Option {
	return func(g *Goldie) error { g.subtestDir = use; return nil }
}

// WithScrub replaces each match of a regular expression by the literal with, before
// content is compared or recorded. Several apply in their order.
func WithScrub(pattern, with string) Option {
	compiled, err := regexp.Compile(pattern)
	return func(g *Goldie) error {
		if err != nil {
			return fmt.Errorf("in WithScrub: %w", err)
		}
		g.scrubs = append(g.scrubs, normalize.Literal(compiled, with))
		return nil
	}
}

// WithRedact makes AssertJson write "[redacted]" for the values at a path, such as
// "items.*.id". For what is no string it adds the type, as in "[redacted number]", so that
// a change of type fails. A path is keys and indexes separated by dots, and * is any one;
// a backslash makes the next character part of a key. If the path matches nothing, the
// assertion fails.
func WithRedact(path string) Option {
	return func(g *Goldie) error { g.redactions = append(g.redactions, parseRedaction(path)); return nil }
}

// Assert fails the test unless the golden file of that name has exactly the content.
// The name may contain slashes, but cannot leave the directory.
func (g *Goldie) Assert(t testing.TB, name string, actualData []byte) { //nolint:thelper // as for New
	t.Helper()
	if failure := g.check(t, name, actualData, false); failure != "" {
		t.Error(failure)
	}
}

// AssertJson is Assert for a value, as JSON that is indented by two spaces.
// Differences are also reported by their paths.
func (g *Goldie) AssertJson(t testing.TB, name string, actualJsonData any) { //nolint:thelper,revive // goldie's names
	text, err := json.Marshal(actualJsonData)
	if err == nil {
		text, err = redact(text, g.redactions)
	}
	var indented bytes.Buffer
	if err == nil {
		err = json.Indent(&indented, text, "", "  ")
	}
	t.Helper()
	if err != nil {
		t.Fatal(g.GoldenFileName(t, name) + ": " + err.Error())
	}
	if failure := g.check(t, name, indented.Bytes(), true); failure != "" {
		t.Error(failure)
	}
}

// AssertXml is Assert for a value, as XML that is indented by two spaces and has LF line ends.
func (g *Goldie) AssertXml(t testing.TB, name string, actualXmlData any) { //nolint:thelper,revive // goldie's names
	t.Helper()
	text, err := xml.MarshalIndent(actualXmlData, "", "  ")
	if err != nil {
		t.Fatal(g.GoldenFileName(t, name) + ": " + err.Error())
	}
	// Comments and inner XML are written as they are, so they may contain CR.
	g.Assert(t, name, []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))))
}

// GoldenFileName returns the path of the golden file of that name, from the package's directory.
func (g *Goldie) GoldenFileName(t testing.TB, name string) string { //nolint:thelper // it cannot fail
	return filepath.Join(g.dir, g.testDirs(t), name+g.suffix)
}

// GoldenFileData returns the content of the golden file of that name. If it cannot be read, the test ends.
func (g *Goldie) GoldenFileData(t testing.TB, name string) []byte { //nolint:thelper // as for New
	t.Helper()
	abs := disk.From(gotest.PackageDir(), g.GoldenFileName(t, name))
	r, _ := thisRun() // an assertion reports that error
	if data, ok := r.staged(t.Name(), abs); ok {
		return data
	}
	data, err := os.ReadFile(abs)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// testDirs returns the directories that are named after the test.
func (g *Goldie) testDirs(t testing.TB) string { //nolint:thelper // it cannot fail
	if !g.testDir && !g.subtestDir {
		return ""
	}
	test, subtests, _ := strings.Cut(t.Name(), "/")
	switch {
	case !g.subtestDir:
		return test
	case !g.testDir:
		return subtests
	}
	return t.Name()
}
