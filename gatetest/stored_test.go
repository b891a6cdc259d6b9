package gatetest_test

import (
	"runtime"
	"testing"

	"github.com/trigate/trigate/gatetest"
)

// The samples never change. One has the plain spellings of the first releases, and one the exact ones.
func TestStoredSpellingsStillPass(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh and modes")
	}
	gatetest.Run(t, gatetest.Suite{Dir: "testdata/stored", Runtime: gatetest.Command("sh", "-c"), NoUpdate: true})
}
