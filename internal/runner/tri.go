package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/verdict"
)

// Tri is the embedded .tri runtime. One value serves one run of a suite, and
// must not be copied once it has run a case.
type Tri struct {
	ModulePath []string          // absolute folders whose files are modules
	Overlay    map[string][]byte // source to use in place of the file at an absolute path
	Bind       func(*Bindings)   // declares the Go functions, afresh for each run of a case
	Cover      *Coverage         // collects the lines of modules that ran; nil is off
	Tapes      Tapes

	mu       sync.Mutex
	modules  map[string]module // by absolute path
	projects map[string]string // by folder
}

// Run implements Runtime. A case that names a tape is replayed from it.
func (t *Tri) Run(ctx context.Context, call *Call) (int, error) {
	if call.Case.Tape != "" {
		return t.replayCase(ctx, call)
	}
	return t.play(ctx, call, live)
}

func (t *Tri) play(ctx context.Context, call *Call, d deck) (int, error) {
	call.Embedded = true
	if t.Bind == nil {
		return t.run(ctx, call, nil, d)
	}
	bindings := new(Bindings)
	exit, err := 0, bindings.declare(ctx, t.Bind)
	if err == nil {
		exit, err = t.run(ctx, call, bindings, d)
	}
	return exit, bindings.cleanUp(ctx, err)
}

func (t *Tri) run(ctx context.Context, call *Call, bindings *Bindings, d deck) (exit int, err error) {
	defer func() {
		if p := recover(); p != nil { // a bug of ours must not take the other cases with it
			err = fmt.Errorf("internal error in the embedded runtime: %v\n%s", p, debug.Stack())
		}
	}()
	b := call.File.compiled.by(t, call.File, bindings)
	if err := bindings.match(b.signatures); err != nil {
		return 0, err
	}
	if b.program == nil {
		call.Blocked = true
		_, err := io.WriteString(call.Stderr, b.refusals)
		return ExitRefused, err
	}
	in := interp.Input{
		Arguments: arguments(call, b.program), Args: call.Args, Env: call.Env,
		Stdin: interruptible(ctx, call.Stdin), Stdout: call.Stdout, Stderr: call.Stderr, Open: b.open,
		MemoryCeiling: call.MemoryCeiling, SourceTest: call.File.SourceTest, Select: call.Select,
	}
	if bindings != nil {
		in.Host = guardedHost{&bindings.set}
	}
	result, err := d(ctx, b.program, &in)
	call.addBlocks(blocksOf(result.Blocks))
	call.Notes = append(call.Notes, result.Notes...)
	call.Blocked, call.Deselected = call.Blocked || result.Refused, result.Deselected
	return result.Exit, err
}

// arguments returns the case's named data. If it has none and main wants some,
// the empty chest has the case's place in the header, for the refusal.
func arguments(call *Call, program *interp.Program) (chest literal.Value) {
	_ = call.Case.Arguments.Decode(&chest) // which cannot fail for a literal
	if chest.Pos.Line == 0 && program.NeedsArguments() && call.File.Header.HasHeader {
		var at *casefile.Error
		errors.As(call.Case.Errorf("arguments", ""), &at)
		chest.Pos = literal.Pos{Line: int32(at.Line), Col: int32(at.Col)}
	}
	return chest
}

func blocksOf(ran []interp.Block) (blocks []Block) {
	for _, b := range ran {
		blocks = append(blocks, Block{b.Name, b.Verdict, b.Messages, b.Elapsed, blocksOf(b.Blocks)})
	}
	return blocks
}

// addBlocks takes in the blocks of one step. Every step runs the same ones, so
// those of a later step are kept only while all before them have passed.
func (f *Findings) addBlocks(blocks []Block) {
	for _, b := range f.Blocks {
		if b.Verdict != verdict.Pass {
			return
		}
	}
	f.Blocks = blocks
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
	err := guard(g.ctx, func() (err error) {
		n, err = g.r.Read(own)
		return err
	})
	if g.ctx.Err() != nil {
		return 0, context.Cause(g.ctx)
	}
	return copy(p, own[:n]), err
}

// HasBlocks reports whether a .tri source calls test(...).
func HasBlocks(source []byte) bool { return syntax.HasBlocks(string(source)) }
