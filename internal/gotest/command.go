package gotest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A commandLine is a run of go test. Some build flags leave no trace in the test
// binary, and can be learned only from here.
type commandLine struct {
	args []string // after "go", up to -args
	dir  string   // what its relative paths and patterns start from
}

// goCommand returns the go test that started this binary. It has no arguments if
// something else did, or if the system does not show them as Linux does.
var goCommand = sync.OnceValue(func() commandLine {
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	data, _ := os.ReadFile(parent + "cmdline") // without it there are no words
	words := strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
	dir, err := os.Readlink(parent + "cwd")
	if err != nil || filepath.Base(words[0]) != "go" || !slices.Contains(words, "test") {
		return commandLine{dir: packageDir}
	}
	endsFlags := func(w string) bool { return w == "-args" || w == "--args" || w == "--" }
	if end := slices.IndexFunc(words, endsFlags); end >= 0 {
		words = words[:end]
	}
	return commandLine{args: words[1:], dir: asGoSpells(dir)}
})

// asGoSpells returns the parent of the package's directory that is dir, else dir.
// The kernel has resolved the links in dir, and the go command compares paths as text.
func asGoSpells(dir string) string {
	if disk.Within(packageDir, dir) {
		return dir // looking further would make the parents inputs of the test
	}
	for parent := packageDir; parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if resolved, _ := filepath.EvalSymlinks(parent); resolved == dir {
			return parent
		}
	}
	return dir
}

// FlagValues returns each value that the go command's arguments give to a flag,
// such as "-tags", that takes one.
func FlagValues(args []string, name string) (values []string) {
	for i := 0; i < len(args); i++ {
		given, value, joined := strings.Cut(args[i], "=")
		if given != name && given != "-"+name {
			continue
		}
		if joined {
			values = append(values, value)
		} else if i+1 < len(args) {
			i++
			values = append(values, args[i])
		}
	}
	return values
}
