package gatetest_test

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/trigate/trigate/gatetest"
)

// sorted is a runtime that sorts the lines which another writes to stdout.
type sorted struct{ gatetest.Runtime }

// Unwrap lets the suite use every header key that the inner runtime honours.
func (s sorted) Unwrap() gatetest.Runtime { return s.Runtime }

func (s sorted) Run(ctx context.Context, inv *gatetest.Invocation) (int, error) {
	var output strings.Builder
	stdout := inv.Stdout
	inv.Stdout = &output
	exit, err := s.Runtime.Run(ctx, inv)
	inv.Stdout = stdout
	if err != nil {
		return 0, err
	}
	_, err = io.WriteString(stdout, strings.Join(slices.Sorted(strings.Lines(output.String())), ""))
	return exit, err
}

// A runtime of your own can normalise or check the output of another. It is called
// once for each step of a case.
func ExampleRuntime() {
	gatetest.Run(t, gatetest.Suite{Runtime: sorted{gatetest.Command("find", ".")}})
}
