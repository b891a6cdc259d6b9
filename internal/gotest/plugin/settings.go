// Package plugin is what the public packages share under go test: their flags and
// variables, and how a verdict and its rerun lines reach a test.
package plugin

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/keys/selection"
)

func init() {
	if !testing.Testing() {
		return
	}
	flag.Bool("gate.prune", false, "remove orphaned transcripts and blocks (GATE_PRUNE=1)")
	flag.String("gate.hold", "", "report a hold as a `fail` or a skip (GATE_HOLD)")
	flag.String("gate.profile", "", "`deep` also runs battery and provisioned cases (GATE_PROFILE)")
	flag.String("gate.shard", "", "run slice `I/N` of the cases (GATE_SHARD)")
	flag.Bool("gate.keep", false, "keep the work directories of failed cases, with a script that reruns each (GATE_KEEP=1)")
	flag.String("gate.coverdir", "", "write LCOV for .tri modules into `dir` (GATE_COVERDIR)")
	flag.Bool("gate.record", false, "record the cases' tapes anew (GATE_RECORD=1)")
	flag.String("gate.pending", "", "save changes for tri review in `dir`, or with off none (GATE_PENDING)")
	flag.String("gate.timeout", "", "give every case this `duration`, or with 0 no time-out (GATE_TIMEOUT)")
	flag.Bool("gate.list", false, "list the selected cases, and run none (GATE_LIST=1)")
}

// Settings are the flags and variables of a test run.
type Settings struct {
	Update, Prune, Keep, Record bool
	List                        bool
	Timeout                     time.Duration // outranks every other; 0 if it is not set, and negative for none
	PendingDir                  string
	SkipHolds, Deep             bool
	Shard                       selection.Shard
	CoverDir                    string

	Run, Skip string // go test's own
	Parallel  int
	Shuffle   *int64
}

// ReadSettings reads the settings. A flag wins over its variable.
func ReadSettings() (s Settings, err error) {
	var errs []error
	read := func(name, variable string, parse func(string) error) {
		text, source := os.Getenv(variable), variable
		flag.Visit(func(f *flag.Flag) {
			if f.Name == name {
				text, source = f.Value.String(), "-"+name
			}
		})
		if err := parse(text); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", source, err))
		}
	}
	read("update", "GATE_UPDATE", switchOf(&s.Update))
	read("gate.prune", "GATE_PRUNE", switchOf(&s.Prune))
	read("gate.keep", "GATE_KEEP", switchOf(&s.Keep))
	read("gate.record", "GATE_RECORD", switchOf(&s.Record))
	read("gate.coverdir", "GATE_COVERDIR", func(text string) error { s.CoverDir = text; return nil })
	read("gate.list", "GATE_LIST", switchOf(&s.List))
	read("gate.pending", "GATE_PENDING", func(text string) error { s.PendingDir = text; return nil })
	read("gate.timeout", "GATE_TIMEOUT", func(text string) (err error) { s.Timeout, err = parseTimeout(text); return err })
	read("gate.profile", "GATE_PROFILE", func(text string) (err error) { s.Deep, err = selection.ParseProfile(text); return err })
	read("gate.shard", "GATE_SHARD", func(text string) (err error) { s.Shard, err = selection.ParseShard(text); return err })
	read("gate.hold", "GATE_HOLD", func(text string) error {
		s.SkipHolds = text == "skip"
		if !s.SkipHolds && text != "" && text != "fail" {
			return fmt.Errorf("found %q, want skip or fail", text)
		}
		return nil
	})
	s.Run, s.Skip = gotest.Patterns()
	s.Shuffle = gotest.ShuffleSeed()
	s.Parallel, err = gotest.Parallel()
	return s, errors.Join(append(errs, err)...)
}

func parseTimeout(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	timeout, err := time.ParseDuration(text)
	switch {
	case err != nil || timeout < 0:
		return 0, fmt.Errorf("found %q, want a duration such as 90s, or 0 for none", text)
	case timeout == 0:
		return -1, nil
	}
	return timeout, nil
}

func switchOf(on *bool) func(string) error {
	return func(text string) (err error) {
		*on, err = strconv.ParseBool(text)
		if err != nil && text != "" {
			return fmt.Errorf("found %q, want 1 or 0", text)
		}
		return nil
	}
}
