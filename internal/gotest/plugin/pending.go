package plugin

import (
	"fmt"
	"os"
	"testing"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/result/render"
)

// Store returns where this run's pending changes go, or nil if they are off.
func (s *Settings) Store() *change.Store {
	store := change.Open(s.PendingDir, gotest.PackageDir())
	if store != nil {
		// Otherwise a change that is taken back would bring a cached pass, which clears nothing.
		store.Watch = gotest.Track
	}
	return store
}

// Reporter returns what words the outcomes of one suite.
func (s *Settings) Reporter() *render.Reporter {
	return &render.Reporter{Verbose: gotest.Verbose(), Review: render.ReviewCommand(s.PendingDir, gotest.PackageDir())}
}

// Announce is Write for text that must be seen even if the test passes.
func Announce(t testing.TB, text string) { //nolint:thelper // it prints no position
	if gotest.Verbose() {
		Write(t, text)
	} else {
		fmt.Fprint(os.Stdout, text)
	}
}

// Ledger is that of all the suites and golden assertions of the test binary.
var Ledger change.Ledger
