package ninja

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
)

// Ninja has no escape for |, but takes it from a variable, which every export defines.
var pathEscaper = strings.NewReplacer("$", "$$", " ", "$ ", ":", "$:", "|", "${pipe}")

func escapePath(path string) string { return pathEscaper.Replace(path) }

// pathList returns the paths as they stand in an edge, each after a space.
func pathList(paths ...string) string {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(" " + escapePath(path))
	}
	return list.String()
}

var (
	identifier    = regexp.MustCompile(`^[a-zA-Z0-9_.-]+$`)
	plainArgument = regexp.MustCompile(`^[a-zA-Z0-9_./-]+$`)
	beforeQuote   = regexp.MustCompile(`(\\*)("|$)`)
)

// poolName returns name if Ninja can have a pool of that name, and else a stand-in.
func poolName(name string) string {
	if identifier.MatchString(name) && name != "console" {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("pool-%x", sum[:6])
}

// commandLine returns the value of a variable that stands for exactly these arguments.
func commandLine(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(arg, runtime.GOOS)
	}
	return strings.ReplaceAll(strings.Join(quoted, " "), "$", "$$")
}

// quote protects arg from sh, or on Windows, where Ninja uses no shell, from the
// program's own splitting of its command line.
func quote(arg, goos string) string {
	switch {
	case goos != "windows":
		return testname.QuotePOSIX(arg)
	case plainArgument.MatchString(arg):
		return arg
	default:
		return `"` + beforeQuote.ReplaceAllStringFunc(arg, func(s string) string {
			backslashes, isQuote := strings.CutSuffix(s, `"`)
			if isQuote {
				return backslashes + backslashes + `\"`
			}
			return s + s
		}) + `"`
	}
}
