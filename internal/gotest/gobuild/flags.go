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

// values returns each value that a flag is given, also in GOFLAGS.
func (b *build) values(flag string) []string {
	words := strings.Fields(os.Getenv("GOFLAGS"))
	for i := range words {
		words[i] = strings.Trim(words[i], `"'`) // as around a flag with spaces in it
	}
	return gotest.FlagValues(append(words, b.flags()...), flag)
}

func (b *build) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return len(b.values(flag)) > 0 })
}

// readsUnlisted reports whether the build reads what go list does not show. That does not
// place files which are named one by one in a module, either.
func (b *build) readsUnlisted() bool {
	return b.has("-overlay", "-toolexec", "-pgo") || strings.HasSuffix(b.Package, ".go")
}

// linksUnlisted reports whether the link may read a file that the build id does not cover, such as
// a C library. go build would then call a program up to date that a new link would change.
func (b *build) linksUnlisted(packages []listedPackage) bool {
	callsC := func(p listedPackage) bool {
		return !p.Standard && len(p.CgoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
	}
	ldflags := strings.Join(b.values("-ldflags"), " ") + " " + os.Getenv("GOFLAGS")
	namesALinker := strings.Contains(ldflags, "-extld") || strings.Contains(ldflags, "-linkmode")
	return slices.ContainsFunc(packages, callsC) || namesALinker || b.has("-toolexec", "-compiler")
}
