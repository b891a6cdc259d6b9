// Package gotest contains all that rests on undocumented behaviour of go test:
// sharing the -update flag, steering the result cache, handing over the coverage
// of other processes, and learning how the test was built. Each trick has a test
// in internal/e2e that runs the real go command, so that a Go release which breaks
// one is noticed.
//
// Importing the package is what makes -update available to a test binary.
package gotest

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/sys/disk"
)

func init() {
	if !testing.Testing() {
		return
	}
	ShareFlag(settings.Update.GoFlag, settings.Update.HelpWithVariable())
	if slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile") }) {
		inputs.poll()
	}
	if os.Getenv(probeVariable) != "" {
		exitBeforeTests()
	}
}

// If the directory cannot be told, whatever uses it fails with its own error.
var packageDir, _ = os.Getwd()

// PackageDir returns the directory in which go test started this binary, before
// any t.Chdir.
func PackageDir() string { return packageDir }

// ModuleRoot returns the root of the test's module, else the package's directory.
var ModuleRoot = sync.OnceValue(func() string { return cmp.Or(disk.Above(packageDir, "go.mod"), packageDir) })

// InModule reports whether an absolute path lies in the test's module.
func InModule(abs string) bool { return disk.Within(abs, ModuleRoot()) }
