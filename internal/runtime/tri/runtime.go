// Package tri is the embedded runtime: it compiles and runs .tri programs in this
// process.
package tri

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// The statuses of a program that is refused, and of one that faults.
const (
	ExitRefused = 65
	ExitFault   = 70
)

var statuses = runner.Statuses{Refused: ExitRefused, Faulted: ExitFault}

// A Runtime serves one run of a suite, and must not be copied once it has run a case.
type Runtime struct {
	runner.Defaults
	ModulePath []string          // absolute directories whose files are modules
	Overlay    map[string][]byte // source to use in place of the file at an absolute path
	Bind       Bind              // declares the Go functions, afresh for each run of a case
	Cover      *Coverage         // collects the lines of modules that ran; nil is off
	Strict     bool              // as if every case had strict = true
	Worked     func(steps int)   // as in an interp.Input

	mu       sync.Mutex
	modules  map[string]module // by absolute path
	projects map[string]string // by directory
}

// Run implements runner.Runtime.
func (t *Runtime) Run(ctx context.Context, call runner.Call) (runner.Result, error) {
	return t.RunBound(ctx, call, t.Bind)
}

// RunBound is Run with another Bind, which must declare the same names and types.
func (t *Runtime) RunBound(ctx context.Context, call runner.Call, bind Bind) (runner.Result, error) {
	if call.Session != nil {
		return t.playTaped(ctx, call, bind)
	}
	result, err := t.play(ctx, call, bind, live)
	// Its refusal for having no main would pass for the one that the header declares.
	isCompared := call.Work != nil && call.File.Role == runner.Compared
	if err == nil && isCompared && result.Blocked && literal.AfterHeader(call.File.Source).Kind == literal.EOF {
		err = fmt.Errorf("%s has no code: if it is a case for a program, run it by go test, in a suite with that Runtime", call.File.Path)
	}
	return result, err
}

// An executor runs a compiled program: as it is, or with a tape.
type executor func(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error)

func live(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error) {
	return program.Run(ctx, in)
}

// play runs a call between the declaration of its bindings and their clean-up.
func (t *Runtime) play(ctx context.Context, call runner.Call, bind Bind, execute executor) (runner.Result, error) {
	if bind == nil {
		return t.compileAndRun(ctx, call, nil, execute)
	}
	bindings := new(Bindings)
	if err := bindings.declare(ctx, bind); err != nil {
		return runner.Result{}, bindings.cleanUp(ctx, err)
	}
	result, err := t.compileAndRun(ctx, call, bindings, execute)
	return result, bindings.cleanUp(ctx, err)
}

func (t *Runtime) compileAndRun(ctx context.Context, call runner.Call, bindings *Bindings, execute executor) (_ runner.Result, err error) {
	defer func() {
		if p := recover(); p != nil { // a bug of ours must not take the other cases with it
			err = fmt.Errorf("internal error in the embedded runtime: %v\n%s", p, debug.Stack())
		}
	}()
	// The owner is the runtime, since another may see other modules.
	b := runner.Memo(call.File, t, func() *build { return t.compile(call.File, bindings) })
	if err := bindings.match(b.signatures); err != nil {
		return runner.Result{}, err
	}
	if b.program == nil {
		_, err := io.WriteString(call.Stderr, b.refusals)
		return runner.Result{
			Exit: ExitRefused, Statuses: statuses, Blocked: true, CompileErrors: b.listed,
			Read: b.modules,
		}, err
	}
	read := slices.Clip(b.modules)
	open := func(name string) (io.ReadCloser, error) {
		read = append(read, b.folders.places(name)...)
		return b.folders.open(name)
	}
	in := interp.Input{
		Arguments: arguments(call, b.program), Args: call.Args, Env: call.Env,
		Stdin: interruptible(ctx, call.Stdin), Stdout: call.Stdout, Stderr: call.Stderr, Open: open,
		MemoryCeiling: call.MemoryCeiling, SourceTest: call.File.Role == runner.SelfJudged, Select: call.Select,
		Strict: t.Strict || isStrict(call), Commented: len(call.Case.Expect) > 0, Worked: t.Worked,
	}
	if bindings != nil {
		in.Host = guardedHost{&bindings.set}
	}
	ran, err := execute(ctx, b.program, &in)
	result := runner.Result{Exit: ran.Exit, Statuses: statuses, Blocks: ran.Blocks, Deselected: ran.Deselected}
	result.Notes, result.Read = append(result.Notes, ran.Notes...), read
	result.FailedTest, result.Vacuous = ran.Failed, ran.Vacuous
	if errors.Is(err, interp.ErrMemoryCeiling) {
		err = runner.Misbehaviour(err)
	}
	if ran.Refused {
		result.Blocked, result.CompileErrors = true, "the case's arguments do not fit main\n"
	}
	return result, err
}

// isStrict is true of a source test that does not say otherwise. In any other case the evidence is
// the transcript.
func isStrict(call runner.Call) bool {
	return call.Case.Strict || (call.File.Role == runner.SelfJudged && !slices.Contains(call.Case.Keys(), "strict"))
}

// arguments returns the case's named data. If it has none and main wants some,
// the empty chest has the case's place in the header, for the refusal.
func arguments(call runner.Call, program *interp.Program) (chest literal.Value) {
	_ = call.Case.Arguments.Decode(&chest) // which cannot fail for a literal
	if chest.Pos.Line == 0 && program.NeedsArguments() && call.File.Header.HasHeader {
		at := call.Case.Pos("arguments")
		chest.Pos = literal.Pos{Line: int32(at.Line), Col: int32(at.Col)}
	}
	return chest
}

// interruptible keeps a read of a pipe or a terminal from outlasting ctx.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	switch r.(type) {
	case nil:
		return strings.NewReader("")
	case *strings.Reader:
		return r
	}
	return guardedReader{ctx, r}
}

type guardedReader struct {
	ctx context.Context
	r   io.Reader
}

func (g guardedReader) Read(p []byte) (int, error) {
	own := make([]byte, len(p)) // a read that is abandoned must not write to p
	var n int
	err := usercode.Call(g.ctx, func() (err error) {
		n, err = g.r.Read(own)
		return err
	})
	if g.ctx.Err() != nil {
		return 0, context.Cause(g.ctx)
	}
	return copy(p, own[:n]), err
}
