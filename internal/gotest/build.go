package gotest

import (
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Package returns a name for the package under test that go test accepts in any
// directory of its module.
func Package() string {
	info, ok := debug.ReadBuildInfo()
	if ok && info.Path != "" && !strings.HasPrefix(info.Path, "command-line-arguments") {
		return strings.TrimSuffix(info.Path, ".test")
	}
	return packageDir
}

// BuildFlags returns the flags of the test's own build that change what is
// compiled, other than those for coverage.
var BuildFlags = sync.OnceValue(func() (flags []string) {
	recorded := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	if Race {
		flags = append(flags, "-race")
	}
	for _, name := range []string{"-asan", "-msan", "-trimpath"} {
		if recorded[name] == "true" {
			flags = append(flags, name)
		}
	}
	command := goCommand()
	for _, name := range []string{"-tags", "-asmflags", "-gcflags", "-ldflags", "-mod"} {
		// The command line knows more than the binary, which records only the last
		// of a repeated flag, and under -trimpath no -ldflags at all.
		values := FlagValues(command.args, name)
		if len(values) == 0 && recorded[name] != "" {
			values = []string{recorded[name]}
		}
		for _, value := range values {
			flags = append(flags, name+"="+value)
		}
	}
	for _, name := range []string{"-modfile", "-overlay"} {
		for _, file := range FlagValues(command.args, name) {
			if file != "" && !filepath.IsAbs(file) {
				file = filepath.Join(command.dir, file)
			}
			flags = append(flags, name+"="+file)
		}
	}
	return slices.Clip(flags) // so that callers may append
})

// ChildEnv returns what a Go program needs if it was built as the test was.
// It leaves its coverage counters in coverDir, unless that is "".
func ChildEnv(coverDir string) (env []string) {
	if coverDir != "" {
		env = append(env, "GOCOVERDIR="+coverDir)
	}
	if Race {
		env = append(env, QuickRaceExit)
	}
	return env
}

// QuickRaceExit is the variable that keeps a program built with -race from
// waiting a second when it exits.
const QuickRaceExit = "GORACE=atexit_sleep_ms=0"
