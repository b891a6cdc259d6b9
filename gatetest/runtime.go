package gatetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/verdict"
)

// A Runtime runs cases, many at once.
type Runtime interface {
	// Run runs one case, or one step of it. An error means that there is no
	// result: the case fails, or holds if the error came from Hold.
	Run(ctx context.Context, inv *Invocation) (exit int, err error)
}

// Hold returns the error that ends a case as a hold: this host cannot run it,
// for the given cause. A hold is never a pass.
func Hold(cause string) error { return &verdict.HoldError{Cause: cause} }

// An Invocation is one run of a case.
type Invocation struct {
	Path, Case     string // the case file as the test would open it; the case's name, or "default"
	Source         []byte // the case file, shared by its cases: do not change it
	Args, Env      []string
	Arguments      casefile.Chest
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	call    *runner.Call
	session *session
}

var errNoCase = errors.New("gatetest: this Invocation was not made by Run")

// Dir returns the case's work folder, which holds the case file and its inputs.
// It is made on first use, and removed when the case ends.
func (inv *Invocation) Dir() (string, error) {
	if inv.call == nil {
		return "", errNoCase
	}
	return inv.call.Dir()
}

// Cleanup registers f to run when the case ends, before those registered earlier.
func (inv *Invocation) Cleanup(f func()) {
	if inv.call != nil {
		inv.call.Cleanup(f)
	}
}

// Scrub replaces text by with in the case's output. It is for a literal that is
// known only now, such as a server's URL.
func (inv *Invocation) Scrub(text, with string) {
	if inv.call != nil {
		inv.call.Scrub(text, with)
	}
}

// apply hands on what the user's code changed.
func (inv *Invocation) apply() {
	call := inv.call
	call.Args, call.Env, call.Stdin, call.Stdout, call.Stderr = inv.Args, inv.Env, inv.Stdin, inv.Stdout, inv.Stderr
}

// Func is a Go function as a runtime. It is the fastest, but it shares the
// process's globals, folder and environment, has no memory ceiling, and is
// abandoned at a time-out. A panic fails its case alone; os.Exit or a stack
// overflow ends the whole test binary.
type Func func(ctx context.Context, inv *Invocation) (exit int, err error)

// Run calls f.
func (f Func) Run(ctx context.Context, inv *Invocation) (int, error) { return f(ctx, inv) }

// Tri is the embedded .tri runtime. It runs in process, and meters its own memory.
type Tri struct {
	// ModulePath lists folders whose files are modules, beside the project's own.
	ModulePath []string
	// Bind declares the Go functions that .tri code may call. It is called afresh
	// for each case, so the Go state that it makes is fresh too.
	Bind func(*Bindings)
}

// Run implements Runtime.
func (r Tri) Run(ctx context.Context, inv *Invocation) (int, error) { return delegate(ctx, r, inv) }

func (r Tri) engine(s *session) (runner.Runtime, error) {
	tri := &runner.Tri{Bind: bind(r.Bind), Cover: s.cover, Tapes: runner.Tapes{Record: s.record}}
	for _, dir := range r.ModulePath {
		abs := s.abs(dir)
		if _, err := os.ReadDir(abs); err != nil {
			return nil, fmt.Errorf("in Tri.ModulePath: %w", err)
		}
		gotest.TrackOutside(abs)
		tri.ModulePath = append(tri.ModulePath, abs)
	}
	return tri, nil
}

// Command returns a runtime that starts a program for each case, in a fresh work
// folder with a clean environment. No shell is involved.
//
// A bare name is found on PATH, as are the commands of testscript.Main. A relative
// path starts at the work folder, or if nothing is there, at the test's folder.
//
// In name and args, {file} is replaced by the case file's base name, {case} by the
// case's name, {arguments.NAME} by its named data and {env.NAME} by a variable. The
// header's args go where the argument {args} stands, else last.
//
// go test cannot know when the program changes, so it never caches the result.
func Command(name string, args ...string) Runtime { return &command{name, args} }

type command struct {
	name string
	args []string
}

func (c *command) Run(ctx context.Context, inv *Invocation) (int, error) {
	return delegate(ctx, c, inv)
}

func (c *command) engine(s *session) (runner.Runtime, error) {
	gotest.ForbidCaching()
	return &runner.Command{Name: c.name, Args: c.args, Base: s.dir, Env: gotest.ChildEnv(gotest.CoverDir())}, nil
}

// A builtin is a runtime that the engine can run without an Invocation.
type builtin interface {
	engine(*session) (runner.Runtime, error)
}

// delegate runs a builtin for a runtime of the user's that wraps it.
func delegate(ctx context.Context, r builtin, inv *Invocation) (int, error) {
	if inv.call == nil {
		return 0, errNoCase
	}
	engine, err := r.engine(inv.session)
	if err != nil {
		return 0, err
	}
	inv.apply()
	return engine.Run(ctx, inv.call)
}

func (s *session) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.dir, path)
}
