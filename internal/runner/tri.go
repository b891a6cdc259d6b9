package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Tri is the embedded .tri runtime. One value serves one run of a suite, and
// must not be copied once it has run a case.
type Tri struct {
	ModulePath []string          // absolute folders whose files are modules
	Overlay    map[string][]byte // source to use in place of the file at an absolute path
	Bind       func(*Bindings)   // declares the Go functions, afresh for each run of a case
	Cover      *Coverage         // collects the lines of modules that ran; nil is off
}

// Bindings are the Go functions of one case.
type Bindings struct{}

// compiled is a file's program, built by the first of its cases to run.
type compiled struct{}

// Run implements Runtime.
func (*Tri) Run(context.Context, *Call) (int, error) {
	return 0, errors.New("the embedded runtime is not built yet")
}

// HasBlocks reports whether a .tri source calls test(...).
func HasBlocks([]byte) bool { return false }

// Project returns the nearest folder at or above the absolute path that holds
// a folder a, or "" if there is none.
func Project(path string) string {
	for dir := path; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, "a")); err == nil && info.IsDir() {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
