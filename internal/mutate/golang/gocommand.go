package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/tool"
)

// A goCommand runs go in one directory, as the user has configured it there.
type goCommand struct {
	dir   string   // no link is on the way to it
	flags []string // GOFLAGS, but for coverage
	env   struct{ GOFLAGS, GOWORK, GOROOT, GOCACHE, GOMODCACHE, GOARCH, GOEXE string }

	testFlags  []string // those of GOFLAGS that go test would hand to a test binary
	hasLDFlags bool
}

// goFlag matches one flag of GOFLAGS, which may be quoted as a whole, and its name.
var goFlag = regexp.MustCompile(`'-*([\w.]*)[^']*'|"-*([\w.]*)[^"]*"|-+([\w.]*)\S*`)

// forwardedFlags choose tests or change how they run.
var forwardedFlags = []string{"short", "run", "skip", "parallel", "cpu", "shuffle", "fullpath", "timeout"}

// newGoCommand asks the go command for its settings, since go env -w makes them too.
func newGoCommand(ctx context.Context, dir string) (*goCommand, error) {
	g := &goCommand{dir: dir}
	out, err := tool.Go(ctx, dir, proc.Environ(),
		"env", "-json", "GOFLAGS", "GOWORK", "GOROOT", "GOCACHE", "GOMODCACHE", "GOARCH", "GOEXE")
	if err == nil {
		err = json.Unmarshal([]byte(out), &g.env)
	}
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	for _, match := range goFlag.FindAllStringSubmatch(g.env.GOFLAGS, -1) {
		name := strings.TrimPrefix(strings.Join(match[1:], ""), "test.")
		switch {
		case name == "overlay":
			return nil, errors.New("GOFLAGS has an -overlay, and a mutant needs that flag for itself")
		case strings.HasPrefix(name, "cover"): // the cover tool would read the original
			continue
		case name == "ldflags":
			g.hasLDFlags = true
		case slices.Contains(forwardedFlags, name):
			flag := "-test." + name
			if _, value, ok := strings.Cut(strings.Trim(match[0], `'"`), "="); ok {
				flag += "=" + value
			}
			g.testFlags = append(g.testFlags, flag)
		}
		g.flags = append(g.flags, match[0])
	}
	return g, nil
}

// flagsWith returns the variable GOFLAGS with one more flag. There it also reaches
// a go command that a test runs.
func (g *goCommand) flagsWith(flag string) string {
	if strings.ContainsAny(flag, " \t") {
		flag = `"` + flag + `"`
	}
	return "GOFLAGS=" + strings.Join(append(slices.Clone(g.flags), flag), " ")
}

// pathWith returns the variable PATH as go test sets it, after these directories.
func (g *goCommand) pathWith(dirs ...string) string {
	dirs = append(dirs, filepath.Join(g.env.GOROOT, "bin"), os.Getenv("PATH"))
	return "PATH=" + strings.Join(dirs, string(os.PathListSeparator))
}

// A goPackage is what go list says of one.
type goPackage struct {
	ImportPath, Dir, ForTest  string
	Standard, DepOnly         bool
	GoFiles, CgoFiles         []string
	TestGoFiles, XTestGoFiles []string
	Imports                   []string
	ImportMap                 map[string]string
	Export                    string
	Error                     *struct{ Err string }
	Module                    *struct {
		Main             bool
		GoMod, GoVersion string
	}
}

const listedFields = "ImportPath,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Imports,ImportMap,Export,Error,Module"

func (p *goPackage) files() []string { return slices.Concat(p.GoFiles, p.CgoFiles) }

// list runs go list on the user's own tree, which it only reads.
func (g *goCommand) list(ctx context.Context, args ...string) (packages []goPackage, err error) {
	out, err := g.output(ctx, append([]string{"list", "-e", "-buildvcs=false", "-json=" + listedFields}, args...)...)
	for stream := json.NewDecoder(strings.NewReader(out)); err == nil && stream.More(); {
		var p goPackage
		err = stream.Decode(&p)
		packages = append(packages, p)
	}
	return packages, err
}

func (g *goCommand) output(ctx context.Context, args ...string) (string, error) {
	return tool.Go(ctx, g.dir, append(proc.Environ(), g.flagsWith("-cover=false")), args...)
}
