// Package plugin is what the public packages share under go test: their flags and
// variables, and how a verdict and its rerun lines reach a test.
package plugin

import (
	"errors"
	"flag"
	"strconv"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/keys/settings"
)

func init() {
	if !testing.Testing() {
		return
	}
	for _, s := range settings.Table {
		// Package gotest defines -update, which the user's package may define too.
		if s.GoFlag == "" || s == settings.Update {
			continue
		}
		if s.Switch {
			flag.Bool(s.GoFlag, false, s.HelpWithVariable())
		} else {
			flag.String(s.GoFlag, "", s.HelpWithVariable())
		}
	}
}

// Settings are the flags and variables of a test run.
type Settings struct {
	settings.Values
	Run, Skip string // go test's own patterns
}

// ReadSettings reads the settings: those of the table, and go test's own.
func ReadSettings() (s Settings, err error) {
	var parallelErr error
	s.Values, err = settings.ForGoTest(gotest.GivenFlag)
	s.Run, s.Skip = gotest.Flag("run"), gotest.Flag("skip")
	s.Shuffle = gotest.ShuffleSeed()
	s.Parallel, parallelErr = strconv.Atoi(gotest.Flag("parallel"))
	return s, errors.Join(err, parallelErr)
}
