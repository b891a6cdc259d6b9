package gatetest

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/runner"
)

// A session is what the cases of one Run share.
type session struct {
	ctx      context.Context
	test     string // its name
	dir      string // the working folder at the start, which t.Chdir may move
	settings settings
	cover    *runner.Coverage // nil unless LCOV is asked for
	record   bool             // tapes are to be recorded anew

	mu     sync.Mutex
	builds map[*build]*binary
}

func newSession(ctx context.Context, test string) (s *session, err error) {
	s = &session{ctx: ctx, test: test, builds: map[*build]*binary{}}
	if s.settings, err = readSettings(); err != nil {
		return nil, err
	}
	if set := s.settings; set.update || set.prune || set.record || set.coverDir != "" {
		gotest.ForbidCaching()
	}
	if s.settings.coverDir != "" {
		s.cover = runner.NewCoverage()
	}
	s.dir, err = os.Getwd()
	return s, err
}

// engine returns the engine's form of a suite's runtime.
func (s *session) engine(r Runtime) (runner.Runtime, error) {
	// By exact type: a user's struct that embeds Tri has a Run of its own.
	switch r := r.(type) {
	case nil:
		return Tri{}.engine(s)
	case Tri, *Tri, *command, *build:
		return r.(builtin).engine(s)
	}
	return runner.Func(func(ctx context.Context, call *runner.Call) (int, error) {
		return r.Run(ctx, s.invocation(call))
	}), nil
}

func (s *session) invocation(call *runner.Call) *Invocation {
	return &Invocation{
		Path: call.File.Path, Case: call.Case.Name, Source: call.File.Source,
		Args: call.Args, Env: call.Env, Arguments: call.Case.Arguments,
		Stdin: call.Stdin, Stdout: call.Stdout, Stderr: call.Stderr,
		call: call, session: s,
	}
}

func (s *session) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.builds {
		if b.err == nil {
			err = errors.Join(err, b.Close(s.ctx))
		}
	}
	return err
}
