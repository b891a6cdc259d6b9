// Package gobuild builds a Go main package for a test, as the test itself was
// built. It makes go test's cache depend on the program's sources, and makes
// go test -cover count the lines that a program runs.
package gobuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/sys/tool"
)

// A Spec says what to build.
type Spec struct {
	Dir     string   // where the go command runs
	Package string   // as go build takes it
	Flags   []string // for go build; they override those of the test's own build
	Debug   bool     // someone may run it in a debugger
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
	if err := p.obtain(ctx, newBuild(spec, p.temp)); err != nil {
		return nil, err
	}
	p.Env = p.coverage.Env()
	if !gotest.Race && slices.Contains(spec.Flags, "-race") {
		p.Env = append(p.Env, gotest.QuickRaceExit)
	}
	return p, nil
}

func (p *Program) bin() string { return filepath.Join(p.temp, "bin") }

// obtain sets Path, and links the program only if no earlier run has kept the same one.
func (p *Program) obtain(ctx context.Context, b *build) error {
	if err := os.Mkdir(p.bin(), 0o777); err != nil {
		return err
	}
	if dir := reach.ProgramsDir(); dir != "" {
		return p.compileOnce(ctx, b, dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		_, err := p.compile(ctx, b)
		return err
	}
	kept := newShelf(filepath.Join(cache, "trigate", "programs"), b.Spec)
	earlier := kept.take(p.bin())
	read, err := p.compile(ctx, b)
	if earlier != "" && errors.Is(err, errNotOne) && os.Remove(earlier) == nil { // it may have a new name
		read, err = p.compile(ctx, b)
	}
	if err == nil && read.allowReuse() {
		_ = kept.put(p.Path) // the next run then links it again
	}
	return err
}

var errNotOne = errors.New("want one")

// compile runs go build, and returns what it has read.
func (p *Program) compile(ctx context.Context, b *build) (read sources, err error) {
	cover, err := p.coverage.buildFlags(ctx, b.goTool, b.flags(), b.Package)
	if err != nil {
		return read, err
	}
	var listing sync.WaitGroup
	var listErr error
	listing.Go(func() { read, listErr = b.list(ctx) })
	output := []string{"build", "-o", p.bin() + string(filepath.Separator)}
	_, err = b.run(ctx, slices.Concat(output, b.defaults, cover, b.Flags, []string{"--", b.Package})...)
	listing.Wait()
	b.trackSources(read)
	if err := cmp.Or(err, listErr); err != nil {
		return read, err
	}
	programs, err := os.ReadDir(p.bin())
	if len(programs) != 1 {
		return read, errors.Join(fmt.Errorf("it names %d main packages, %w", len(programs), errNotOne), err)
	}
	p.Path = filepath.Join(p.bin(), programs[0].Name())
	return read, nil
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
