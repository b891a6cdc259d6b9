// Package settings is the one table of what a user can set for a run of cases. The flags, the variables
// and the help of go test and of tri test all come from it.
package settings

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/trigate/trigate/internal/keys/selection"
)

// Values are the settings of one run. The zero Values are the defaults.
type Values struct {
	Update, Prune, Record bool
	List, Keep            bool
	SkipHolds, Deep       bool
	Shard                 selection.Shard
	Timeout               time.Duration // outranks every other; 0 if it is not set, and negative for none
	PendingDir, CoverDir  string
	Parallel              int    // 0 for one case on each core
	Shuffle               *int64 // the seed; nil keeps the order
}

// A Setting is one row of the Table. A name is "" where that way of giving the setting does not exist.
type Setting struct {
	GoFlag, TriFlag, Variable string // the flags without their dashes

	Switch bool   // the flag takes no value
	Help   string // with the name of the value in backquotes, as package flag has it

	// Harmless says that the variable changes no verdict, selects nothing and records nothing. Only then
	// does tri test read it, and does a gate hand it on: one that was exported for a single go test and
	// then forgotten must not turn either of them green.
	Harmless bool

	parse func(v *Values, text string) error // text is never ""
}

// The rows that other packages name.
var (
	Update = &Setting{
		GoFlag: "update", TriFlag: "update", Variable: "GATE_UPDATE", Switch: true,
		Help:  "record the results that are missing or differ",
		parse: func(v *Values, text string) error { return parseSwitch(&v.Update, text) },
	}
	Pending = &Setting{
		GoFlag: "gate.pending", TriFlag: "pending", Variable: "GATE_PENDING", Harmless: true,
		Help:  "save changes for tri review in this `directory`, or with off none",
		parse: func(v *Values, text string) error { v.PendingDir = text; return nil },
	}
	Shard = &Setting{
		GoFlag: "gate.shard", TriFlag: "shard", Variable: "GATE_SHARD",
		Help:  "run slice `I/N` of the cases",
		parse: func(v *Values, text string) (err error) { v.Shard, err = selection.ParseShard(text); return err },
	}
)

// Table has every setting.
var Table = []*Setting{
	Update, Pending, Shard,
	{
		GoFlag: "gate.prune", TriFlag: "prune", Variable: "GATE_PRUNE", Switch: true,
		Help:  "remove orphaned transcripts and blocks",
		parse: func(v *Values, text string) error { return parseSwitch(&v.Prune, text) },
	},
	{
		GoFlag: "gate.record", TriFlag: "record", Variable: "GATE_RECORD", Switch: true,
		Help:  "record the cases' tapes anew, from the real world",
		parse: func(v *Values, text string) error { return parseSwitch(&v.Record, text) },
	},
	{
		GoFlag: "gate.list", TriFlag: "list", Variable: "GATE_LIST", Switch: true,
		Help:  "list the selected cases, and run none",
		parse: func(v *Values, text string) error { return parseSwitch(&v.List, text) },
	},
	{
		GoFlag: "gate.keep", TriFlag: "keep", Variable: "GATE_KEEP", Switch: true,
		Help:  "keep the work directory of each failed case, and print where",
		parse: func(v *Values, text string) error { return parseSwitch(&v.Keep, text) },
	},
	{
		GoFlag: "gate.profile", TriFlag: "profile", Variable: "GATE_PROFILE",
		Help:  "`deep` also runs the battery and provisioned cases",
		parse: func(v *Values, text string) (err error) { v.Deep, err = selection.ParseProfile(text); return err },
	},
	{
		GoFlag: "gate.timeout", TriFlag: "timeout", Variable: "GATE_TIMEOUT",
		Help:  "give every case this `duration`, or with 0 no time-out",
		parse: parseTimeout,
	},

	// tri test has an exit status for a hold, and writes coverage to one file.
	{
		GoFlag: "gate.hold", Variable: "GATE_HOLD",
		Help:  "report a hold as a `fail` or a skip",
		parse: parseHold,
	},
	{
		GoFlag: "gate.coverdir", Variable: "GATE_COVERDIR",
		Help:  "write LCOV for .tri modules into this `directory`",
		parse: func(v *Values, text string) error { v.CoverDir = text; return nil },
	},

	// go test has -parallel and -shuffle of its own.
	{TriFlag: "jobs", Help: "run at most `N` cases at once (default: one for each core)", parse: parseJobs},
	{TriFlag: "shuffle", Help: "start the cases in the order of this `seed`, or with on of a new one", parse: parseShuffle},
}

// Flags returns the value of a flag, and whether it is on the command line.
type Flags func(name string) (value string, given bool)

// ForGoTest reads the settings of go test. A flag wins over its variable.
func ForGoTest(flags Flags) (Values, error) {
	return read(func(s *Setting) (text, source string) {
		if value, given := flags(s.GoFlag); given {
			return value, "-" + s.GoFlag
		}
		return os.Getenv(s.Variable), s.Variable
	})
}

// ForTriTest reads the settings of tri test. Of the variables, only the harmless ones count.
func ForTriTest(flags Flags) (Values, error) {
	return read(func(s *Setting) (text, source string) {
		if value, given := flags(s.TriFlag); given {
			return value, "--" + s.TriFlag
		}
		if s.Harmless {
			return os.Getenv(s.Variable), s.Variable
		}
		return "", ""
	})
}

// read returns every error, each under the flag or the variable that it came from.
func read(find func(*Setting) (text, source string)) (v Values, err error) {
	for _, s := range Table {
		text, source := find(s)
		if text == "" {
			continue
		}
		if parseErr := s.parse(&v, text); parseErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", source, parseErr))
		}
	}
	return v, err
}

// HelpWithVariable returns the help of a flag whose variable is read too.
func (s *Setting) HelpWithVariable() string {
	if s.Switch {
		return s.Help + " (" + s.Variable + "=1)"
	}
	return s.Help + " (" + s.Variable + ")"
}

// HarmlessEnv returns the harmless variables that are set, as NAME=value.
func HarmlessEnv() (env []string) {
	for _, s := range Table {
		if value, ok := os.LookupEnv(s.Variable); ok && s.Harmless {
			env = append(env, s.Variable+"="+value)
		}
	}
	return env
}

func parseSwitch(on *bool, text string) (err error) {
	*on, err = strconv.ParseBool(text)
	if err != nil {
		return fmt.Errorf("found %q, want 1 or 0", text)
	}
	return nil
}

func parseTimeout(v *Values, text string) (err error) {
	v.Timeout, err = time.ParseDuration(text)
	if err != nil || v.Timeout < 0 {
		return fmt.Errorf("found %q, want a duration such as 90s, or 0 for none", text)
	}
	if v.Timeout == 0 {
		v.Timeout = -1
	}
	return nil
}

func parseHold(v *Values, text string) error {
	if text != "skip" && text != "fail" {
		return fmt.Errorf("found %q, want skip or fail", text)
	}
	v.SkipHolds = text == "skip"
	return nil
}

// maxJobs catches a slip of the hand, since each job costs a worker even if there is no case for it.
const maxJobs = 10_000

func parseJobs(v *Values, text string) (err error) {
	v.Parallel, err = strconv.Atoi(text)
	if err != nil || v.Parallel < 1 || v.Parallel > maxJobs {
		return fmt.Errorf("found %q, want a number from 1 to %d", text, maxJobs)
	}
	return nil
}

func parseShuffle(v *Values, text string) error {
	switch text {
	case "off":
		return nil
	case "on":
		text = fmt.Sprint(time.Now().UnixNano())
	}
	seed, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return fmt.Errorf("found %q, want on, off or a number", text)
	}
	v.Shuffle = &seed
	return nil
}
