package gatetest

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/gobuild"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A session is what the cases of one Run share.
type session struct {
	ctx      context.Context
	test     string // its name
	dir      string // the working directory at the start, which t.Chdir may move
	settings plugin.Settings
	cover    *tri.Coverage     // nil unless LCOV is asked for
	goCover  *gobuild.Coverage // of the Go programs that Command starts

	// The suite's runtime without its wrappers, as the user gave it and as the engine runs it.
	inner       Runtime
	innerEngine runner.Runtime
	started     io.Closer // set if the runtime has a format of its own

	mu     sync.Mutex
	builds []*binary
}

func newSession(ctx context.Context, test string, settings plugin.Settings) (s *session, err error) {
	s = &session{ctx: ctx, test: test, settings: settings}
	if s.settings.CoverDir != "" {
		s.cover = tri.NewCoverage()
	}
	s.dir, err = os.Getwd()
	return s, err
}

// programEnv returns what a program of Command needs if it is a Go program that was built as the test was.
func (s *session) programEnv() (env []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.goCover == nil { // not before, since other suites need no temporary directory
		s.goCover, err = gobuild.NewCoverage()
	}
	return s.goCover.Env(), err
}

// embedded returns the suite's runtime if that is the embedded one, wrapped or not.
func (s *session) embedded() (*tri.Runtime, bool) {
	runtime, ok := s.innerEngine.(*tri.Runtime)
	return runtime, ok
}

func (s *session) abs(path string) string { return filepath.Clean(disk.From(s.dir, path)) }

func (s *session) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.started != nil {
		err = s.started.Close()
	}
	defer gotest.CheckInputs()
	err = errors.Join(err, s.goCover.Close(s.ctx))
	for _, bin := range s.builds {
		err = errors.Join(err, bin.close(s.ctx))
	}
	return err
}
