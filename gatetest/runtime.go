package gatetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/internal/runtime/tri"
)

// A Runtime runs cases, many at once.
//
// A runtime of your own may wrap another, to normalise or check its output in Go.
// If it has a method Unwrap() Runtime, it takes the header keys and the file roles
// of the runtime that this returns. Without one it is treated as a [Func]. Either way,
// a panic or a race report of the program is seen before the wrapper gets its output.
// What the wrapper changes in the Invocation lasts for that step alone.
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

	state *invocationState // nil in one that the user has made
}

var errNoCase = errors.New("gatetest: this Invocation was not made by Run")

// Dir returns the case's work directory, which contains the case file and its inputs.
// It is made on first use, and removed when the case ends. If the header has the
// key dir, Run gets that directory instead.
func (inv *Invocation) Dir() (string, error) {
	if inv.state == nil {
		return "", errNoCase
	}
	return inv.state.call.WorkingDir()
}

// Cleanup registers f to run when the case ends, before those registered earlier.
func (inv *Invocation) Cleanup(f func()) {
	if inv.state != nil {
		inv.state.call.Work.Cleanup(f)
	}
}

// Scrub replaces text by with in the case's output. It is for a literal that is
// known only now, such as a server's URL.
func (inv *Invocation) Scrub(text, with string) {
	if inv.state != nil {
		inv.state.call.Work.Scrub(text, with)
	}
}

// Func is a Go function as a runtime. It is the fastest, but it shares the
// process's globals, directory and environment, has no memory ceiling, and is
// abandoned at a time-out. A panic fails its case alone; os.Exit or a stack
// overflow ends the whole test binary.
type Func func(ctx context.Context, inv *Invocation) (exit int, err error)

// Run calls f.
func (f Func) Run(ctx context.Context, inv *Invocation) (int, error) { return f(ctx, inv) }

// Tri is the embedded .tri runtime. It runs in process, and meters its own memory.
type Tri struct {
	// ModulePath lists directories whose files are modules, beside the project's own.
	ModulePath []string
	// Bind declares the Go functions that .tri code may call. It is called afresh
	// for each case, so the Go state that it makes is fresh too.
	Bind func(*Bindings)
}

// Run implements Runtime.
func (r Tri) Run(ctx context.Context, inv *Invocation) (int, error) { return delegate(ctx, r, inv) }

func (r Tri) engine(s *session) (runner.Runtime, error) {
	embedded := &tri.Runtime{Bind: bind(r.Bind), Cover: s.cover}
	for _, dir := range r.ModulePath {
		abs := s.abs(dir)
		if _, err := os.ReadDir(abs); err != nil {
			return nil, fmt.Errorf("in Tri.ModulePath: %w", err)
		}
		gotest.TrackOutside(abs)
		embedded.ModulePath = append(embedded.ModulePath, abs)
	}
	return embedded, nil
}

// compilesLike reports whether other is a Tri under which a file compiles to the
// same program. Closures of one function are taken to declare the same bindings,
// which is checked for every case.
func (r Tri) compilesLike(other Runtime) bool {
	if pointer, ok := other.(*Tri); ok {
		other = *pointer
	}
	same, ok := other.(Tri)
	bindsAlike := reflect.ValueOf(r.Bind).Pointer() == reflect.ValueOf(same.Bind).Pointer()
	return ok && bindsAlike && slices.Equal(r.ModulePath, same.ModulePath)
}

// Command returns a runtime that starts a program for each case, in a fresh work
// directory with a clean environment. No shell is involved.
//
// A bare name is found on PATH, as are the commands of testscript.Main. A relative
// path starts at the work directory, or if nothing is there, at the test's directory.
//
// In name and args, {file} is replaced by the case file's base name, {case} by the
// case's name, {arguments.NAME} by its named data and {env.NAME} by a variable. The
// header's args go where the argument {args} stands, else last.
//
// go test cannot know when the program changes, so it never caches the result.
func Command(name string, args ...string) Runtime { return &program{name, args} }

type program struct {
	name string
	args []string
}

func (c *program) Run(ctx context.Context, inv *Invocation) (int, error) {
	return delegate(ctx, c, inv)
}

func (c *program) engine(s *session) (runner.Runtime, error) {
	gotest.ForbidCaching()
	env, err := s.programEnv()
	return &command.Runtime{Name: c.name, Args: c.args, Base: s.dir, Env: env}, err
}
