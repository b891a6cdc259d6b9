package gotest

import (
	"flag"
	"os"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/keys/settings"
)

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
		if update := settings.Update; flag.Lookup(update.GoFlag) == nil {
			flag.Bool(update.GoFlag, false, update.HelpWithVariable())
		}
		return nil
	})
	os.Args = slices.Concat(args[:1], []string{"-" + hook}, args[1:])
}

// Flag returns the value of one of the flags that go test hands to the test
// binary, such as "shuffle", or "" if there is no such flag.
func Flag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}
