// Package golden compares a result with a golden file, or with a string in the test's own
// source, at any point of any test. It has the names of
// github.com/sebdah/goldie/v2 and writes the same files, so a suite
// moves by its import line:
//
//	import goldie "github.com/trigate/trigate/gatetest/golden"
//
//	g := goldie.New(t, goldie.WithTestNameForDir(true))
//	g.Assert(t, "report", got) // testdata/TestName/report.golden
//	golden.Inline(t, got, tc.want)
//
// go test -update, or GATE_UPDATE=1, records what differs. Otherwise a failing
// assertion leaves its change for tri review.
//
// The names of gotest.tools are in gatetest/gotesttools/golden.
package golden

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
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

	equal               EqualFn
	diff                DiffFn
	filePerms, dirPerms os.FileMode // 0 leaves them to the umask
	ignoreMissingKeys   bool
}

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

// Assert fails the test unless the golden file of that name has exactly the content.
// The name may contain slashes, but cannot leave the directory.
func (g *Goldie) Assert(t testing.TB, name string, actualData []byte) { //nolint:thelper // as for New
	t.Helper()
	if failure := g.check(&assertion{t: t, got: actualData}, name); failure != "" {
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
	if failure := g.check(&assertion{t: t, got: indented.Bytes(), isJSON: true}, name); failure != "" {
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

// Update writes a golden file at once, whether or not an update is running. In a test that has
// failed it writes nothing.
func (g *Goldie) Update(t testing.TB, name string, actualData []byte) error { //nolint:thelper // it returns its error
	return g.write(&assertion{t: t, got: actualData}, name)
}

// Updating reports whether this run records results: under -update, GATE_UPDATE=1 or GOLDIE_UPDATE=1.
// It is for tests, and for a TestMain that has called flag.Parse.
func Updating() bool {
	settings, _ := readSettings() // an assertion reports that error
	return settings.Update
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
	if data, ok := r.staged(t, abs); ok {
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
