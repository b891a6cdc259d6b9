package gatetest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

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
	shareUpdateFlag()
	if os.Getenv(probeVariable) != "" {
		exitBeforeTests()
	}
}

// shareUpdateFlag defines -update only if no one else does. That cannot be known
// here, as the user's package is initialised after this one, and a second
// definition panics. So a private flag goes first on the command line, and
// defines it from inside flag.Parse.
func shareUpdateFlag() {
	has := func(prefix string) bool {
		return slices.ContainsFunc(os.Args[1:], func(arg string) bool {
			return strings.HasPrefix(arg, prefix) || strings.HasPrefix(arg, "-"+prefix)
		})
	}
	// Without a -test. flag this is a command that testscript.Main runs, whose arguments are its own.
	if !has("-update") || !has("-test.") {
		return
	}
	const hook = "gate.share-update"
	args := os.Args
	flag.BoolFunc(hook, "for gatetest's own use", func(string) error {
		os.Args = args
		if flag.Lookup("update") == nil {
			flag.Bool("update", false, "record transcripts (GATE_UPDATE=1)")
		}
		return nil
	})
	os.Args = slices.Concat(args[:1], []string{"-" + hook}, args[1:])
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
	s.run, s.skip = flagValue("test.run"), flagValue("test.skip")
	s.parallel, err = strconv.Atoi(flagValue("test.parallel"))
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

func flagValue(name string) string {
	if f := flag.Lookup(name); f != nil {
		return f.Value.String()
	}
	return ""
}
