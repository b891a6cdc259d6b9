package ours

import (
	"context"
	"io"
	"testing"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/internal/bench/work"
)

func TestFunc(t *testing.T) {
	upper := func(_ context.Context, inv *gatetest.Invocation) (int, error) {
		return work.Upper(inv.Source, inv.Stdout, inv.Stderr), nil
	}
	gatetest.Run(t, gatetest.Suite{Match: []string{"*.txt"}, Runtime: gatetest.Func(upper)})
}

func TestNamedFunc(t *testing.T) {
	upper := func(_ context.Context, inv *gatetest.Invocation) (int, error) {
		input, err := io.ReadAll(inv.Stdin)
		return work.Upper(input, inv.Stdout, inv.Stderr), err
	}
	gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Func(upper)})
}

func TestCommand(t *testing.T) {
	gatetest.Run(t, gatetest.Suite{Match: []string{"*.txt"}, Runtime: gatetest.Command("upper", "{file}")})
}

func TestTri(t *testing.T) { gatetest.Run(t, gatetest.Suite{}) }
