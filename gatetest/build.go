package gatetest

import (
	"context"
	"fmt"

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

func (b *build) engine(s *session) (runner.Runtime, error) {
	if s.settings.List { // nothing is going to run
		return &command.Runtime{Args: b.args}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	bin := s.builds[b]
	if bin == nil {
		bin = new(binary)
		bin.Program, bin.err = gobuild.Build(s.ctx, gobuild.Spec{Dir: s.dir, Package: b.pkg, Flags: b.flags})
		s.builds[b] = bin
	}
	if bin.err != nil {
		return nil, fmt.Errorf("no case ran: building %s: %w", b.pkg, bin.err)
	}
	return &command.Runtime{Name: bin.Path, Args: b.args, Env: bin.Env, Built: true}, nil
}

// A binary is the result of one build.
type binary struct {
	*gobuild.Program
	err error
}
