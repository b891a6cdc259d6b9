//go:build unix && !linux && !darwin

package proc

import (
	"fmt"
	"iter"
	"runtime"
)

func canMeasure() error {
	return fmt.Errorf("the memory of a process cannot be read on %s; turn the ceiling off", runtime.GOOS)
}

func inspect(int) (process, bool) { return process{}, false }

// A census finds no process here, so a tree is a process group.
type census struct{ unmarked }

func newCensus(_, _ int, _ []int) census { return census{} }

func (census) all() iter.Seq[int]      { return func(func(int) bool) {} }
func (c census) recent() iter.Seq[int] { return c.all() }
