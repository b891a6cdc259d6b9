package gatetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/runner"
)

// Build returns a runtime that builds the Go main package pkg, once for each Run,
// and starts it for each case as Command does. It is built with -race, -cover and
// -tags as the test was, and go test -cover counts the lines that it runs.
func Build(pkg string, args ...string) Runtime { return &build{pkg, args} }

type build struct {
	pkg  string
	args []string
}

func (b *build) Run(ctx context.Context, inv *Invocation) (int, error) { return delegate(ctx, b, inv) }

func (b *build) engine(s *session) (runner.Runtime, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	bin := s.builds[b]
	if bin == nil {
		bin = new(binary)
		s.builds[b] = bin
		if err := bin.compile(s, b.pkg); err != nil {
			bin.err = fmt.Errorf("no case ran: building %s: %w", b.pkg, err)
		}
	}
	return &runner.Command{Name: bin.path, Args: b.args, Env: childEnv(bin.coverDir), Built: true}, bin.err
}

// A binary is a built program, in a temporary folder.
type binary struct {
	temp, path string
	coverDir   string // where its runs leave their counters; "" without -cover
	err        error
}

func (b *binary) compile(s *session, pkg string) (err error) {
	if b.temp, err = os.MkdirTemp("", "trigate-build-"); err != nil {
		return err
	}
	if b.temp, err = filepath.Abs(b.temp); err != nil {
		return err
	}
	flags := buildFlags()
	if err := trackSources(s, b, flags, pkg); err != nil {
		return err
	}
	if mode := testing.CoverMode(); mode != "" {
		flags = append(flags, "-cover", "-covermode="+mode)
		b.coverDir = filepath.Join(b.temp, "cover")
		if err := os.Mkdir(b.coverDir, 0o777); err != nil {
			return err
		}
	}
	bin := filepath.Join(b.temp, "bin") + string(filepath.Separator)
	if _, err := b.goCommand(s, slices.Concat([]string{"build", "-o", bin}, flags, []string{"--", pkg})); err != nil {
		return err
	}
	programs, err := os.ReadDir(bin)
	if len(programs) != 1 {
		return errors.Join(fmt.Errorf("it names %d main packages, want one", len(programs)), err)
	}
	b.path = bin + programs[0].Name()
	return nil
}

// goCommand runs go with the test's own environment, and returns its stdout.
func (b *binary) goCommand(s *session, args []string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	exit, err := proc.Run(s.ctx, proc.Spec{
		Path: "go", Args: args, Dir: s.dir, Stdout: &stdout, Stderr: &stderr,
		// Its scratch files go with ours, even if it is interrupted.
		Env: append(os.Environ(), "GOTMPDIR="+b.temp, "PWD="+s.dir),
	})
	if err == nil && exit != 0 {
		err = fmt.Errorf("go %s failed:\n%s", args[0], bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.Bytes(), err
}

func (b *binary) close(ctx context.Context) (err error) {
	if b.coverDir != "" && ctx.Err() == nil {
		err = adoptCoverage(ctx, b.coverDir)
	}
	return errors.Join(err, os.RemoveAll(b.temp))
}

// buildFlags returns the flags of the test's own build that change what is compiled.
func buildFlags() (flags []string) {
	if runner.Race {
		flags = append(flags, "-race")
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				flags = append(flags, "-tags="+setting.Value)
			}
		}
	}
	return flags
}

// childEnv returns what a Go program needs if it was built as the test was.
func childEnv(coverDir string) (env []string) {
	if coverDir != "" {
		env = append(env, "GOCOVERDIR="+coverDir)
	}
	if runner.Race {
		env = append(env, "GORACE=atexit_sleep_ms=0") // else each exit waits a second
	}
	return env
}
