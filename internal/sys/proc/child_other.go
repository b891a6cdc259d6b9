//go:build !unix && !windows

package proc

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"
)

// Here no child is ever started, so neither type has anything to do.
type (
	child struct {
		pid   int
		tree  *tree
		guard *guard
		input input
	}
	tree struct{}
)

func start(context.Context, *Spec) (*child, error) {
	return nil, fmt.Errorf("a process cannot be bounded or ended on %s", runtime.GOOS)
}

func (*child) wait(*output) ending                    { return ending{} }
func (*child) drain(*output)                          {}
func (*child) outputOpen() bool                       { return false }
func (*child) linger(end func()) func()               { return end }
func (*child) close()                                 {}
func (*tree) largest() process                        { return process{} }
func (*tree) outlivesProgram(bool) bool               { return false }
func (*child) pipesOpen() bool                        { return false }
func (*child) passOutput(time.Duration, *output) bool { return false }
func (*tree) busy() bool                              { return false }
func (*tree) signal(os.Signal) error                  { return nil }
func (*tree) usedCPU() time.Duration                  { return 0 }
func (*tree) hasFilter() bool                         { return false }
func (*tree) kill()                                   {}

func blockingPipe() (r, w *os.File, err error) { return os.Pipe() }
