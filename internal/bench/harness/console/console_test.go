package console

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/gatetest/console"
	"github.com/trigate/trigate/internal/bench/work"
)

func run(t *testing.T, upper gatetest.Runtime) {
	t.Helper()
	gatetest.Run(t, gatetest.Suite{Runtime: console.Shell{Programs: map[string]gatetest.Runtime{"upper": upper}}})
}

func TestCommand(t *testing.T) { run(t, gatetest.Command("upper")) }

func TestFunc(t *testing.T) {
	run(t, gatetest.Func(func(_ context.Context, inv *gatetest.Invocation) (int, error) {
		dir, err := inv.Dir()
		if err != nil {
			return 0, err
		}
		input, err := os.ReadFile(filepath.Join(dir, inv.Args[0]))
		return work.Upper(input, inv.Stdout, inv.Stderr), err
	}))
}
