package gatetest

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest/gobuild"
	"github.com/trigate/trigate/internal/runtime/command"
)

// Build returns a runtime that builds the Go main package pkg, once for each Run,
// and starts it for each case as Command does. It is built as the test was, with
// flags such as -race, -tags and -ldflags, and without a version from git.
// go test -cover counts the lines that it runs.
func Build(pkg string, args ...string) Runtime { return BuildWith(nil, pkg, args...) }

// BuildWith is Build with more flags for go build, which override the test's own.
func BuildWith(flags []string, pkg string, args ...string) Runtime { return &build{flags, pkg, args} }

type build struct {
	flags []string
	pkg   string
	args  []string
}

func (b *build) Run(ctx context.Context, inv *Invocation) (int, error) { return delegate(ctx, b, inv) }

// engine starts the build. What it returns can run a case once await has returned.
func (b *build) engine(s *session) (runner.Runtime, error) {
	if s.settings.List { // nothing is going to run
		return &command.Runtime{Args: b.args}, nil
	}
	return b.start(s).runtime, nil
}

// A binary is one build, which goes on while the cases are discovered.
type binary struct {
	of      *build
	runtime *command.Runtime
	await   func() error // completes runtime

	cancel  context.CancelFunc
	program *gobuild.Program // once await has returned nil
}

func (b *build) start(s *session) *binary {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.builds, func(bin *binary) bool { return bin.of == b }); i >= 0 {
		return s.builds[i]
	}
	ctx, cancel := context.WithCancel(s.ctx)
	bin := &binary{of: b, runtime: &command.Runtime{Args: b.args, Built: true}, cancel: cancel}
	spec := gobuild.Spec{Dir: s.dir, Package: b.pkg, Flags: b.flags, Debug: s.settings.Keep}
	var building sync.WaitGroup
	var err error
	building.Go(func() { bin.program, err = gobuild.Build(ctx, spec) })
	bin.await = sync.OnceValue(func() error {
		building.Wait()
		if err != nil {
			return fmt.Errorf("no case ran: building %s: %w", b.pkg, err)
		}
		bin.runtime.Name, bin.runtime.Env = bin.program.Path, bin.program.Env
		return nil
	})
	s.builds = append(s.builds, bin)
	return bin
}

// close ends a build that is still going on, and removes the program.
func (bin *binary) close(ctx context.Context) error {
	bin.cancel()
	if built := bin.await() == nil; !built { // whoever needed it has reported that
		return nil
	}
	return bin.program.Close(ctx)
}

// awaitBuilds returns the first error of the builds that the suite's runtime has started.
func (s *session) awaitBuilds() error {
	for _, bin := range s.builds { // no case runs yet, so none is added
		if err := bin.await(); err != nil {
			return err
		}
	}
	return nil
}
