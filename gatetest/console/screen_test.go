package console_test

import (
	"os/exec"
	"testing"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/gatetest/console"
)

func TestStoredScreens(t *testing.T) {
	if _, err := exec.LookPath("tri-screen"); err != nil {
		t.Skip("needs tri-screen")
	}
	t.Parallel()
	gatetest.Run(t, gatetest.Suite{Dir: "testdata/screens", Runtime: console.Shell{}, NoUpdate: true})
}
