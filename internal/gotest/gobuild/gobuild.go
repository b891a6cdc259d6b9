// Package gobuild builds a Go main package for a test, as the test itself was
// built. It makes go test's cache depend on the program's sources, and makes
// go test -cover count the lines that a program runs.
package gobuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/tool"
)

// A Spec says what to build.
type Spec struct {
	Dir     string   // where the go command runs
	Package string   // as go build takes it
	Flags   []string // for go build; they override those of the test's own build
}

// A Program is a built program, in a temporary directory.
type Program struct {
	Path string   // the executable
	Env  []string // what each run of it needs

	temp     string
	coverage *Coverage
}

// Build builds a program. The caller must Close it.
func Build(ctx context.Context, spec Spec) (_ *Program, err error) {
	if len(gotest.FlagValues(spec.Flags, "-o")) > 0 {
		return nil, errors.New("the flag -o cannot be used: the program is built in a temporary directory")
	}
	p := new(Program)
	defer func() {
		if err != nil {
			err = errors.Join(err, p.Close(ctx))
		}
	}()
	p.temp, err = tempDir("trigate-build-")
	if err != nil {
		return nil, err
	}
	p.coverage, err = NewCoverage()
	if err != nil {
		return nil, err
	}
	if err := p.compileOnce(ctx, spec); err != nil {
		return nil, err
	}
	p.Env = p.coverage.Env()
	if !gotest.Race && slices.Contains(spec.Flags, "-race") {
		p.Env = append(p.Env, gotest.QuickRaceExit)
	}
	return p, nil
}

func (p *Program) compile(ctx context.Context, spec Spec) error {
	g := &goTool{dir: spec.Dir, temp: p.temp}
	// go build takes -C only as its first flag, where ours stand.
	if len(spec.Flags) > 0 {
		if name, _, joined := strings.Cut(spec.Flags[0], "="); name == "-C" && (joined || len(spec.Flags) > 1) {
			g.dir = disk.From(g.dir, gotest.FlagValues(spec.Flags, "-C")[0])
			spec.Flags = spec.Flags[1:]
			if !joined {
				spec.Flags = spec.Flags[1:]
			}
		}
	}
	// A test binary has no version from git either. It would change with each commit,
	// and git refuses to give it in a checkout that another user owns.
	inherited := append([]string{"-buildvcs=false"}, gotest.BuildFlags()...)
	flags := slices.Concat(inherited, spec.Flags)
	if err := trackSources(ctx, g, flags, spec.Package); err != nil {
		return err
	}
	cover, err := p.coverage.buildFlags(ctx, g, flags, spec.Package)
	if err != nil {
		return err
	}
	bin := filepath.Join(p.temp, "bin") + string(filepath.Separator)
	args := slices.Concat([]string{"build", "-o", bin}, inherited, cover, spec.Flags, []string{"--", spec.Package})
	if _, err := g.run(ctx, args...); err != nil {
		return err
	}
	programs, err := os.ReadDir(bin)
	if len(programs) != 1 {
		return errors.Join(fmt.Errorf("it names %d main packages, want one", len(programs)), err)
	}
	p.Path = bin + programs[0].Name()
	return nil
}

// Close hands the program's coverage to go test, and removes the program.
func (p *Program) Close(ctx context.Context) error {
	return errors.Join(p.coverage.Close(ctx), os.RemoveAll(p.temp))
}

// tempDir makes a temporary directory whose name is good in any working directory.
func tempDir(prefix string) (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, prefix)
}

// A goTool runs the go command with the test's own environment.
type goTool struct{ dir, temp string }

// run returns the command's stdout.
func (g *goTool) run(ctx context.Context, args ...string) (string, error) {
	// Its scratch files go with ours, even if it is interrupted.
	out, err := tool.Go(ctx, g.dir, append(os.Environ(), "GOTMPDIR="+g.temp), args...)
	if tool.FailureOf(err) != nil {
		err = fmt.Errorf("go %s failed:\n%w", args[0], err)
	}
	return out, err
}

// importPaths returns the packages that the patterns match.
func (g *goTool) importPaths(ctx context.Context, flags []string, patterns ...string) ([]string, error) {
	out, err := g.run(ctx, slices.Concat([]string{"list", "-e", "-find"}, flags, []string{"--"}, patterns)...)
	return strings.Fields(out), err
}
