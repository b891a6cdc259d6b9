package gobuild

import (
	"os"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A build is a Spec as the go command gets it.
type build struct {
	Spec // without -C, which is in Dir
	*goTool
	defaults []string // the flags that the Spec's own override
}

func newBuild(spec Spec, temp string) *build {
	// go build takes -C only as its first flag, where ours stand.
	if len(spec.Flags) > 0 {
		if name, _, joined := strings.Cut(spec.Flags[0], "="); name == "-C" && (joined || len(spec.Flags) > 1) {
			spec.Dir = disk.From(spec.Dir, gotest.FlagValues(spec.Flags, "-C")[0])
			spec.Flags = spec.Flags[1:]
			if !joined {
				spec.Flags = spec.Flags[1:]
			}
		}
	}
	// A test binary has no version from git either. It would change with each commit,
	// and git refuses to give it in a checkout that another user owns.
	b := &build{spec, &goTool{spec.Dir, temp}, append([]string{"-buildvcs=false"}, gotest.BuildFlags()...)}
	// Like go test, leave out what only a debugger reads: it takes a fifth of a link. Under -trimpath
	// the test cannot see an -ldflags of go env -w, which ours would replace.
	mayBeDebugged := spec.Debug || b.has("-gcflags")
	if !mayBeDebugged && !b.has("-ldflags") && !slices.Contains(b.defaults, "-trimpath") {
		b.defaults = append(b.defaults, "-ldflags=-w")
	}
	return b
}

func (b *build) flags() []string { return slices.Concat(b.defaults, b.Flags) }

// has reports whether a flag is given a value, also in the variable GOFLAGS.
func (b *build) has(flag string) bool {
	return len(gotest.FlagValues(append(words(os.Getenv("GOFLAGS")), b.flags()...), flag)) > 0
}

// readsOnlyListed reports whether go list shows all that a build with these flags reads. It does not
// place files which are named one by one in a module.
func (b *build) readsOnlyListed(flags []string) bool {
	return goFlags.covers(flags) && !strings.HasSuffix(b.Package, ".go")
}
