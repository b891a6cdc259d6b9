// Package gobuild builds a Go main package for a test, as the test itself was
// built. It makes go test's cache depend on the program's sources, and makes
// go test -cover count the lines that the program runs.
package gobuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/proc"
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

	spec     Spec
	temp     string
	coverDir string // where its runs leave their counters; "" without -cover
}

// Build builds a program. The caller must Close it.
func Build(ctx context.Context, spec Spec) (*Program, error) {
	temp, err := os.MkdirTemp("", "trigate-build-")
	if err != nil {
		return nil, err
	}
	p := &Program{spec: spec, temp: temp}
	if err := p.compile(ctx); err != nil {
		return nil, errors.Join(err, os.RemoveAll(temp))
	}
	return p, nil
}

func (p *Program) compile(ctx context.Context) (err error) {
	if p.temp, err = filepath.Abs(p.temp); err != nil {
		return err
	}
	flags := slices.Concat(gotest.BuildFlags(), p.spec.Flags)
	if err := p.trackSources(ctx, flags); err != nil {
		return err
	}
	if mode := testing.CoverMode(); mode != "" {
		flags = append(flags, "-cover", "-covermode="+mode)
		p.coverDir = filepath.Join(p.temp, "cover")
		if err := os.Mkdir(p.coverDir, 0o777); err != nil {
			return err
		}
	}
	bin := filepath.Join(p.temp, "bin") + string(filepath.Separator)
	if _, err := p.goCommand(ctx, slices.Concat([]string{"build", "-o", bin}, flags, []string{"--", p.spec.Package})); err != nil {
		return err
	}
	programs, err := os.ReadDir(bin)
	if len(programs) != 1 {
		return errors.Join(fmt.Errorf("it names %d main packages, want one", len(programs)), err)
	}
	p.Path, p.Env = bin+programs[0].Name(), gotest.ChildEnv(p.coverDir)
	return nil
}

// goCommand runs go with the test's own environment, and returns its stdout.
func (p *Program) goCommand(ctx context.Context, args []string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	exit, err := proc.Run(ctx, proc.Spec{
		Path: "go", Args: args, Dir: p.spec.Dir, Stdout: &stdout, Stderr: &stderr,
		// Its scratch files go with ours, even if it is interrupted.
		Env: append(os.Environ(), "GOTMPDIR="+p.temp, "PWD="+p.spec.Dir),
	})
	if err == nil && exit != 0 {
		err = fmt.Errorf("go %s failed:\n%s", args[0], bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.Bytes(), err
}

// Close hands the program's coverage to go test, and removes the program.
func (p *Program) Close(ctx context.Context) (err error) {
	if p.coverDir != "" && ctx.Err() == nil {
		err = gotest.AdoptCoverage(ctx, p.coverDir)
	}
	return errors.Join(err, os.RemoveAll(p.temp))
}
