package gobuild

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gotest"
)

// A listedPackage is the part of go list's answer that says what a build reads.
type listedPackage struct {
	Dir           string
	EmbedPatterns []string
	Module        *listedModule
	Standard      bool

	CgoFiles, SwigFiles, SwigCXXFiles []string
}

type listedModule struct {
	Version, Dir, GoMod string
	Replace             *listedModule
}

// editable reports whether the package lies outside GOROOT and the module cache.
func (p *listedPackage) editable() bool {
	m := p.Module
	if m == nil || p.Dir == "" {
		return false
	}
	isMain, isVendored := m.Version == "", m.Dir == ""
	return isMain || isVendored || m.Replace != nil && m.Replace.Version == ""
}

// sources are what a build reads.
type sources struct {
	packages []listedPackage
	whole    bool // its flags are known to add nothing
}

// allowReuse reports whether they show each change to the program, so that it may be kept and its
// pass cached. Neither go list nor a build id shows a C library.
func (s sources) allowReuse() bool {
	return s.whole && !slices.ContainsFunc(s.packages, func(p listedPackage) bool {
		return !p.Standard && len(p.CgoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
	})
}

// list returns the sources of the program.
func (b *build) list(ctx context.Context) (s sources, err error) {
	standing, err := b.run(ctx, "env", "GOFLAGS") // which go env -w may have set
	if err != nil {
		return s, err
	}
	s.whole = b.readsOnlyListed(append(words(standing), b.flags()...))
	args := []string{"list", "-e", "-deps", "-json=Dir,EmbedPatterns,Module,Standard,CgoFiles,SwigFiles,SwigCXXFiles"}
	out, err := b.run(ctx, slices.Concat(args, b.flags(), []string{"--", b.Package})...)
	for stream := json.NewDecoder(strings.NewReader(out)); err == nil && stream.More(); {
		var p listedPackage
		err = stream.Decode(&p)
		s.packages = append(s.packages, p)
	}
	return s, err
}

// trackSources makes a cached pass depend on all that the build reads.
func (b *build) trackSources(s sources) {
	if !gotest.Caching() {
		return
	}
	for _, name := range []string{"PATH", "GOWORK", "GOEXPERIMENT", "CGO_ENABLED", "CGO_CFLAGS", "CGO_LDFLAGS", "CC"} {
		os.Getenv(name)
	}
	// Under -trimpath the test binary does not record -ldflags, so go test would not see them change.
	if !s.allowReuse() || slices.Contains(gotest.BuildFlags(), "-trimpath") {
		gotest.ForbidCaching()
		return
	}
	var times fileTimes
	for _, p := range s.packages {
		if p.editable() {
			p.track(&times)
		}
	}
	if times.pinned() {
		gotest.ForbidCaching()
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		gotest.Track(work)
	}
	for dir := b.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gotest.Track(filepath.Join(dir, "go.work"))
		gotest.Track(filepath.Join(dir, "go.mod"))
	}
}

func (p *listedPackage) track(times *fileTimes) {
	gotest.Track(p.Dir) // its time moves when a file is added
	if goMod := p.Module.GoMod; filepath.IsAbs(goMod) {
		gotest.Track(goMod)
		times.add(goMod)
	}
	entries, _ := os.ReadDir(p.Dir) // if it cannot be read, the build fails
	for _, entry := range entries {
		if name := filepath.Join(p.Dir, entry.Name()); !entry.IsDir() {
			gotest.Track(name)
			if strings.HasSuffix(name, ".go") {
				times.add(name)
			}
		}
	}
	for _, pattern := range p.EmbedPatterns {
		trackEmbedded(p.Dir, strings.TrimPrefix(pattern, "all:"))
	}
}

// trackEmbedded tracks what a //go:embed pattern matches, and each directory in
// which a new file could match, also one that contributes nothing yet.
func trackEmbedded(dir, pattern string) {
	files := os.DirFS(dir)
	matches, _ := fs.Glob(files, pattern) // a bad pattern fails the build
	for _, match := range matches {
		_ = fs.WalkDir(files, match, func(name string, _ fs.DirEntry, _ error) error {
			gotest.Track(filepath.Join(dir, name))
			return nil
		})
	}
	for parent := path.Dir(pattern); parent != path.Dir(parent); parent = path.Dir(parent) {
		matches, _ = fs.Glob(files, parent)
		for _, match := range matches {
			gotest.Track(filepath.Join(dir, match))
		}
	}
}

// fileTimes are the modification times of a program's sources.
type fileTimes []time.Time

func (t *fileTimes) add(name string) {
	if info, err := os.Stat(name); err == nil {
		*t = append(*t, info.ModTime())
	}
}

// pinned reports whether a tool has set all the times to one whole second, as some
// CI jobs and packagers do. go test knows a file by its size and time alone, so it
// would then overlook an edit that keeps the size.
func (t *fileTimes) pinned() bool {
	times := *t
	return len(times) > 1 && times[0].Nanosecond() == 0 &&
		!slices.ContainsFunc(times, func(other time.Time) bool { return !other.Equal(times[0]) })
}
