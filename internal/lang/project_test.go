package lang_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/format/sourcetest"
	"github.com/trigate/trigate/internal/runtime/tri"
)

// An outcome is all that one call of the embedded runtime left.
type outcome struct {
	exit           int
	err            error
	stdout, stderr string
	runner.Result
}

// writeFiles writes files, given as names and contents in turn, to a new directory.
func writeFiles(tb testing.TB, files ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// caseFile returns a call of the first case of a file, which need not be on disk.
func caseFile(tb testing.TB, path, source string) *runner.Call {
	tb.Helper()
	header, err := casefile.Parse(path, []byte(source))
	if err != nil {
		tb.Fatal(err)
	}
	file := &runner.File{File: workspace.File{Abs: path, Source: []byte(source)}, Header: header, Role: sourcetest.RoleOf(filepath.Base(path))}
	return &runner.Call{File: file, Case: header.Case(0)}
}

func program(tb testing.TB, source string) *runner.Call {
	tb.Helper()
	return caseFile(tb, filepath.Join(os.TempDir(), "x.tri"), source)
}

func sourceTest(tb testing.TB, source string) *runner.Call {
	tb.Helper()
	return caseFile(tb, filepath.Join(os.TempDir(), "x_test.tri"), source)
}

func runIn(ctx context.Context, runtime *tri.Runtime, call *runner.Call) outcome {
	var stdout, stderr strings.Builder
	own := *call
	own.Stdout, own.Stderr = &stdout, &stderr
	result, err := runtime.Run(ctx, own)
	return outcome{result.Exit, err, stdout.String(), stderr.String(), result}
}

func run(t *testing.T, call *runner.Call) outcome {
	t.Helper()
	return runIn(t.Context(), new(tri.Runtime), call)
}

// want checks the status, and that a part is in the output on either stream.
func (o outcome) want(t *testing.T, exit int, part string) {
	t.Helper()
	if o.err != nil || o.exit != exit || !strings.Contains(o.stdout+o.stderr, part) {
		t.Errorf("got exit %d, error %v and\n%.2000s\nwant exit %d and %q", o.exit, o.err, o.stdout+o.stderr, exit, part)
	}
}

func (o outcome) wantError(t *testing.T, part string) {
	t.Helper()
	if o.err == nil || !strings.Contains(o.err.Error(), part) {
		t.Errorf("got error %v, exit %d and\n%.2000s\nwant an error with %q", o.err, o.exit, o.stderr, part)
	}
}
