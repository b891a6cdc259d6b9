package gatetest

import (
	"errors"
	"fmt"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest/suitekind"
)

// useRuntime sets the suite's runtime, and its format if the runtime brings one.
func (s *Suite) useRuntime(session *session, cfg *engine.Config) (err error) {
	outer := s.Runtime
	if outer == nil {
		outer = Tri{}
	}
	inner, wrapped, err := unwrap(outer)
	if err != nil {
		return err
	}
	kind := suitekind.Of(inner)
	switch {
	case kind == nil:
		session.inner = inner
		cfg.Run.Runtime, session.innerEngine, err = session.adapt(outer, inner, wrapped)
		return err
	case wrapped:
		return fmt.Errorf("%s must be the suite's Runtime itself: wrap its Programs instead", kind.Name)
	case s.Variant != "":
		return fmt.Errorf("the suite's Variant cannot be honoured: under %s, a file has its own expected output",
			kind.Name)
	case s.Golden != Golden{}:
		return fmt.Errorf("the suite's Golden cannot be honoured: under %s, a file has its own expected output",
			kind.Name)
	case s.PipeFile:
		return fmt.Errorf("the suite's PipeFile cannot be honoured: under %s, each command has its own input",
			kind.Name)
	}
	runtime, err := kind.Start(func(program any) (runner.Runtime, error) {
		r, _ := program.(Runtime)
		return session.adaptProgram(r)
	})
	if err != nil {
		return err
	}
	session.started = runtime
	cfg.Run.Runtime, cfg.Format = runtime, runtime.Format()
	if len(cfg.Match) == 0 {
		cfg.Match = []string{cfg.Format.Glob()}
	}
	return nil
}

// adaptProgram returns the engine's form of a runtime that serves one command of a case.
func (s *session) adaptProgram(r Runtime) (runner.Runtime, error) {
	inner, wrapped, err := unwrap(r)
	if err != nil {
		return nil, err
	}
	switch inner.(type) {
	case nil:
		return nil, errors.New("it is nil: use Build, Command or Func")
	case Tri, *Tri:
		return nil, errors.New("the embedded runtime runs a case file, not a command: " +
			"use Build with the package of tri")
	}
	outer, _, err := s.adapt(r, inner, wrapped)
	return outer, err
}
