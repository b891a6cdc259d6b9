package gatetest

import (
	"context"
	"errors"
	"sync"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/runtime/function"
)

// A builtin is a runtime that the engine can run without an Invocation.
type builtin interface {
	engine(*session) (runner.Runtime, error)
}

// asBuiltin goes by exact type: a user's struct that embeds Tri has a Run of its own.
func asBuiltin(r Runtime) (builtin, bool) {
	switch r := r.(type) {
	case Tri, *Tri, *program, *build:
		return r.(builtin), true
	}
	return nil, false
}

// maxWrappers is more than anyone stacks, and so ends a loop of Unwrap methods.
const maxWrappers = 100

// unwrap returns the runtime inside all of r's wrappers, and whether it has any.
func unwrap(r Runtime) (inner Runtime, wrapped bool, err error) {
	for range maxWrappers {
		wrapper, ok := r.(interface{ Unwrap() Runtime })
		if !ok {
			return r, wrapped, nil
		}
		next := wrapper.Unwrap()
		if next == nil {
			return r, wrapped, nil
		}
		r, wrapped = next, true
	}
	return nil, false, errors.New("the Unwrap methods of the suite's Runtime form a loop")
}

// adapt returns the engine's form of r, and that of the runtime inside its wrappers if
// that is one of ours.
func (s *session) adapt(r, inner Runtime, wrapped bool) (outer, innerEngine runner.Runtime, err error) {
	ours, isBuiltin := asBuiltin(inner)
	if !isBuiltin {
		return function.New(s.body(r)), nil, nil
	}
	innerEngine, err = ours.engine(s)
	if err != nil || !wrapped {
		return innerEngine, innerEngine, err
	}
	return function.Wrap(innerEngine, s.body(r)), innerEngine, nil
}

// body returns the function that runs a runtime of the user's.
func (s *session) body(r Runtime) function.Body {
	return func(ctx context.Context, call runner.Call) (runner.Result, error) {
		inv := s.invocation(call)
		exit, err := r.Run(ctx, inv)
		return inv.state.resultWith(exit), err
	}
}

// invocationState is the part of an Invocation that its copies share.
type invocationState struct {
	call    runner.Call
	session *session

	mu    sync.Mutex
	inner runner.Result // of the runtimes of ours that the user's code has called
}

func (s *session) invocation(call runner.Call) *Invocation {
	return &Invocation{
		Path: call.File.Path, Case: call.Case.Name, Source: call.File.Source,
		Args: call.Args, Env: call.Env, Arguments: call.Case.Arguments,
		Stdin: call.Stdin, Stdout: call.Stdout, Stderr: call.Stderr,
		state: &invocationState{call: call, session: s},
	}
}

// call returns the engine's call with what the user's code has changed in inv.
func (inv *Invocation) call() runner.Call {
	call := inv.state.call
	call.Args, call.Env, call.Stdin, call.Stdout, call.Stderr = inv.Args, inv.Env, inv.Stdin, inv.Stdout, inv.Stderr
	return call
}

// resultWith returns what the wrapped runtimes found, with the wrapper's own status.
func (st *invocationState) resultWith(exit int) runner.Result {
	st.mu.Lock()
	defer st.mu.Unlock()
	result := st.inner
	result.Exit = exit
	return result
}

// delegate runs a builtin for a runtime of the user's that wraps it.
func delegate(ctx context.Context, r builtin, inv *Invocation) (int, error) {
	st := inv.state
	if st == nil {
		return 0, errNoCase
	}
	result, err := st.session.runBuiltin(ctx, r, inv.call())
	st.mu.Lock()
	defer st.mu.Unlock()
	st.inner = st.inner.Then(result)
	return result.Exit, err
}

func (s *session) runBuiltin(ctx context.Context, r builtin, call runner.Call) (runner.Result, error) {
	// The suite's own embedded runtime has its files compiled, and their modules read.
	if own, ok := r.(Tri); ok && own.compilesLike(s.inner) {
		embedded, _ := s.embedded()
		return embedded.RunBound(ctx, call, bind(own.Bind))
	}
	if b, ok := r.(*build); ok {
		if err := b.start(s).await(); err != nil {
			return runner.Result{}, err
		}
	}
	engine, err := r.engine(s)
	if err != nil {
		return runner.Result{}, err
	}
	return engine.Run(ctx, call)
}
