package gotest

import (
	"flag"
	"os"
	"slices"
	"strings"
)

// firstFlags stays what go test has parsed, even after a test of a command has given
// flag.CommandLine a fresh set.
var firstFlags = flag.CommandLine

// Flags returns the set that has the test binary's flags.
func Flags() *flag.FlagSet {
	if firstFlags.Lookup("test.run") == nil { // it was replaced before package testing defined its own
		return flag.CommandLine
	}
	return firstFlags
}

// ShareFlag defines a switch such as -update, but only if no one else does. That cannot
// be known in an init function, from which it is to be called: the user's package is
// initialised later, and a second definition panics. So a private flag goes first on the
// command line, and defines it from inside flag.Parse.
func ShareFlag(name, help string) {
	has := func(prefix string) bool {
		return slices.ContainsFunc(os.Args[1:], func(arg string) bool {
			return strings.HasPrefix(arg, prefix) || strings.HasPrefix(arg, "-"+prefix)
		})
	}
	// Without a -test. flag this is a command that testscript.Main runs, whose arguments are its own.
	if !has("-"+name) || !has("-test.") {
		return
	}
	hook := "gate.share-" + name
	flag.BoolFunc(hook, "for gatetest's own use", func(string) error {
		os.Args = slices.DeleteFunc(slices.Clone(os.Args), func(arg string) bool { return arg == "-"+hook })
		if flag.Lookup(name) == nil {
			flag.Bool(name, false, help)
		}
		return nil
	})
	os.Args = slices.Concat(os.Args[:1], []string{"-" + hook}, os.Args[1:])
}

// GivenFlag returns the value of a flag, and whether it is on the command line.
func GivenFlag(name string) (value string, given bool) {
	Flags().Visit(func(f *flag.Flag) {
		if f.Name == name {
			value, given = f.Value.String(), true
		}
	})
	return value, given
}

// Flag returns the value of one of the flags that go test hands to the test
// binary, such as "shuffle", or "" if there is no such flag.
func Flag(name string) string {
	if f := Flags().Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

// Verbose is testing.Verbose, which panics once flag.CommandLine is a set that was never parsed.
func Verbose() bool { return Flag("v") != "" && Flag("v") != "false" }
