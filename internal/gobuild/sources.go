package gobuild

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest"
)

// sourceList has go list print, for each package that is not in GOROOT or the
// module cache, its directory, its module's go.mod, and its embedded files.
const sourceList = `{{with .Module}}{{if or (not .Version) (and .Replace (not .Replace.Version)) (not .Dir)}}` +
	`{{$.Dir}}{{"\x00"}}{{.GoMod}}{{range $.EmbedFiles}}{{"\x00"}}{{.}}{{end}}{{end}}{{end}}`

// trackSources tracks all that building pkg reads.
func (p *Program) trackSources(ctx context.Context, flags []string) error {
	pkg := p.spec.Package
	if !gotest.Caching() {
		return nil
	}
	for _, name := range []string{"PATH", "GOWORK", "GOEXPERIMENT", "CGO_ENABLED", "CGO_CFLAGS", "CGO_LDFLAGS", "CC"} {
		os.Getenv(name)
	}
	if strings.Contains(os.Getenv("GOFLAGS"), "overlay") || strings.HasSuffix(pkg, ".go") {
		gotest.ForbidCaching() // go list does not place these files in a module
	}
	out, err := p.goCommand(ctx, slices.Concat([]string{"list", "-e", "-deps", "-f", sourceList}, flags, []string{"--", pkg}))
	for line := range strings.Lines(string(out)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) >= 2 {
			trackPackage(fields[0], fields[1], fields[2:])
		}
	}
	for dir := p.spec.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gotest.Track(filepath.Join(dir, "go.work"))
		gotest.Track(filepath.Join(dir, "go.mod"))
	}
	return err
}

func trackPackage(dir, goMod string, embedded []string) {
	gotest.Track(dir) // its time moves when a file is added
	gotest.Track(goMod)
	entries, _ := os.ReadDir(dir) // if it cannot be read, the build fails
	for _, entry := range entries {
		if !entry.IsDir() {
			gotest.Track(filepath.Join(dir, entry.Name()))
		}
	}
	for _, name := range embedded {
		for ; name != "."; name = filepath.Dir(name) {
			gotest.Track(filepath.Join(dir, name))
		}
	}
}
