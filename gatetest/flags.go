package gatetest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/suite"
)

func init() {
	if !testing.Testing() {
		return
	}
	flag.Bool("gate.prune", false, "delete orphaned transcripts (GATE_PRUNE=1)")
	flag.String("gate.hold", "", "report a hold as a `fail` or a skip (GATE_HOLD)")
	flag.String("gate.profile", "", "`deep` also runs battery and provisioned cases (GATE_PROFILE)")
	flag.String("gate.shard", "", "run slice `I/N` of the cases (GATE_SHARD)")
	flag.Bool("gate.keep", false, "keep the work folders of failed cases (GATE_KEEP=1)")
	flag.String("gate.coverdir", "", "write LCOV for .tri modules into `dir` (GATE_COVERDIR)")
	flag.Bool("gate.record", false, "record the cases' tapes anew (GATE_RECORD=1)")
}

// settings are the flags and variables of one Run.
type settings struct {
	update, prune, keep, record bool
	skipHolds, deep             bool
	shard                       suite.Shard
	coverDir                    string

	run, skip string // go test's own
	parallel  int
}

func readSettings() (s settings, err error) {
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
	read("update", "GATE_UPDATE", switchOf(&s.update))
	read("gate.prune", "GATE_PRUNE", switchOf(&s.prune))
	read("gate.keep", "GATE_KEEP", switchOf(&s.keep))
	read("gate.record", "GATE_RECORD", switchOf(&s.record))
	read("gate.coverdir", "GATE_COVERDIR", func(text string) error { s.coverDir = text; return nil })
	read("gate.profile", "GATE_PROFILE", func(text string) (err error) { s.deep, err = suite.ParseProfile(text); return err })
	read("gate.shard", "GATE_SHARD", func(text string) (err error) { s.shard, err = suite.ParseShard(text); return err })
	read("gate.hold", "GATE_HOLD", func(text string) error {
		if s.skipHolds = text == "skip"; !s.skipHolds && text != "" && text != "fail" {
			return fmt.Errorf("found %q, want skip or fail", text)
		}
		return nil
	})
	s.run, s.skip = gotest.Patterns()
	s.parallel, err = gotest.Parallel()
	return s, errors.Join(append(errs, err)...)
}

func switchOf(on *bool) func(string) error {
	return func(text string) (err error) {
		if *on, err = strconv.ParseBool(text); err != nil && text != "" {
			return fmt.Errorf("found %q, want 1 or 0", text)
		}
		return nil
	}
}
