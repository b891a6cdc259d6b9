// Package golden has the names of gotest.tools/v3/golden, with the same order of arguments and
// the same files, so a suite moves by its import line:
//
//	import "github.com/trigate/trigate/gatetest/gotesttools/golden"
//
//	golden.Assert(t, got, "report.golden")
//
// It then has the updates, the reports and the review of gatetest/golden.
package golden

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/trigate/trigate/gatetest/golden"
	"github.com/trigate/trigate/internal/gotest"
)

// NormalizeCRLFToLF makes Assert and String turn each CRLF of a result into LF. It is on,
// unless the variable GOTESTTOOLS_GOLDEN_NormalizeCRLFToLF is "false".
var NormalizeCRLFToLF = os.Getenv("GOTESTTOOLS_GOLDEN_NormalizeCRLFToLF") != "false"

// FlagUpdate reports whether this run records results.
func FlagUpdate() bool { return golden.Updating() }

// Path returns the path of a golden file: under testdata, unless it is absolute.
func Path(filename string) string {
	if filepath.IsAbs(filename) {
		return filename
	}
	return filepath.Join("testdata", filename)
}

// Open opens a golden file. If it cannot, the test ends.
func Open(t assert.TestingT, filename string) *os.File {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	file, err := os.Open(Path(filename))
	assert.NilError(t, err)
	return file
}

// Get returns the content of a golden file. If it cannot be read, the test ends.
func Get(t assert.TestingT, filename string) []byte {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	if tb, ok := t.(testing.TB); ok { // which may be about to record the file
		g, name := filesAt(tb, filename)
		return g.GoldenFileData(tb, name)
	}
	data, err := os.ReadFile(Path(filename))
	assert.NilError(t, err)
	return data
}

type helper interface{ Helper() }

// Assert fails the test unless the golden file has the text. The test goes on, so that one
// run finds every change. msgAndArgs is a message for a failure, or a format and its arguments.
func Assert(t assert.TestingT, actual, filename string, msgAndArgs ...any) {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	AssertBytes(t, normalized(actual), filename, msgAndArgs...)
}

// AssertBytes is Assert for bytes, whose line ends stay as they are.
func AssertBytes(t assert.TestingT, actual []byte, filename string, msgAndArgs ...any) {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	tb, ok := t.(testing.TB)
	if !ok {
		assert.Assert(t, Bytes(actual, filename), msgAndArgs...)
		return
	}
	var options []golden.Option
	if len(msgAndArgs) > 0 {
		options = append(options, golden.WithDiffFn(func(_, _ string) string { return message(msgAndArgs) }))
	}
	g, name := filesAt(tb, filename, options...)
	g.Assert(tb, name, actual)
}

func message(msgAndArgs []any) string {
	if format, ok := msgAndArgs[0].(string); ok && len(msgAndArgs) > 1 {
		return fmt.Sprintf(format, msgAndArgs[1:]...)
	}
	return fmt.Sprint(msgAndArgs...)
}

// String is Assert as a comparison for package assert.
func String(actual, filename string) cmp.Comparison { return Bytes(normalized(actual), filename) }

// Bytes is AssertBytes as a comparison for package assert. A comparison is not told its test, so
// it cannot wait to see whether that passes, and records at once. It never empties a file.
func Bytes(actual []byte, filename string) cmp.Comparison {
	return func() cmp.Result {
		if info, err := os.Stat(Path(filename)); err == nil && info.Size() > 0 && len(actual) == 0 {
			return cmp.ResultFailure(Path(filename) + " is not empty, but the result is; " +
				"to record that, use golden.Assert, which can tell whether the test has failed")
		}
		t := &comparison{test: runningTest()}
		g, name := filesAt(t, filename)
		g.Assert(t, name, actual)
		return t.end()
	}
}

func normalized(text string) []byte {
	if NormalizeCRLFToLF {
		return bytes.ReplaceAll([]byte(text), []byte("\r\n"), []byte("\n"))
	}
	return []byte(text)
}

// filesAt returns what finds a file under the name that it returns. As in gotest.tools, a relative
// path starts at the working directory, wherever the test has moved that.
//
//nolint:thelper // it cannot fail
func filesAt(t testing.TB, filename string, options ...golden.Option) (g *golden.Goldie, name string) {
	dir, name := "testdata", filename
	if !filepath.IsLocal(filename) {
		dir, name = filepath.Split(Path(filename))
	}
	if current, err := os.Getwd(); err == nil && current != gotest.PackageDir() && !filepath.IsAbs(dir) {
		dir = filepath.Join(current, dir)
	}
	return golden.New(t, append(options, golden.WithFixtureDir(dir), golden.WithNameSuffix(""))...), name
}
