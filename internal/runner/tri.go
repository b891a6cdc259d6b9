package runner

import (
	"context"
	"errors"
)

// Tri is the embedded .tri runtime. One value serves one run of a suite.
type Tri struct {
	ModulePath []string          // absolute folders whose files are modules
	Overlay    map[string][]byte // source to use in place of the file at an absolute path
}

// compiled is a file's program, built by the first of its cases to run.
type compiled struct{}

// Run implements Runtime.
func (*Tri) Run(context.Context, *Call) (int, error) {
	return 0, errors.New("the embedded runtime is not built yet")
}
