package console_test

import (
	"testing"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/gatetest/console"
)

// This test checks the commands in a project's README against its own program.
func ExampleShell() {
	_ = func(t *testing.T) { //nolint:thelper // it stands for a test
		gatetest.Run(t, gatetest.Suite{
			Dir:   ".",
			Match: []string{"README.md"},
			Runtime: console.Shell{
				Programs: map[string]gatetest.Runtime{"count": gatetest.Build("./cmd/count")},
			},
		})
	}
}
