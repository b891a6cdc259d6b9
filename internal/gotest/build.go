package gotest

import (
	"runtime/debug"
	"strings"
)

// Package returns a name for the package under test that go test accepts in any
// directory of its module.
func Package() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "" && !strings.HasPrefix(info.Path, "command-line-arguments") {
		return strings.TrimSuffix(info.Path, ".test")
	}
	return packageDir
}

// BuildFlags returns the flags of the test's own build that change what is compiled.
func BuildFlags() (flags []string) {
	if Race {
		flags = append(flags, "-race")
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				flags = append(flags, "-tags="+setting.Value)
			}
		}
	}
	return flags
}

// ChildEnv returns what a Go program needs if it was built as the test was.
// It leaves its coverage counters in coverDir, unless that is "".
func ChildEnv(coverDir string) (env []string) {
	if coverDir != "" {
		env = append(env, "GOCOVERDIR="+coverDir)
	}
	if Race {
		env = append(env, "GORACE=atexit_sleep_ms=0") // else each exit waits a second
	}
	return env
}
