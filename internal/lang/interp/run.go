package interp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/result/verdict"
)

// The exit statuses that the runtime itself gives.
const (
	exitFailed  = 1
	exitRefused = 65
	exitFault   = 70
)

// An Input is all that one run of a program is given.
type Input struct {
	Arguments      literal.Value // a chest, which fills main's parameters
	ArgumentsFrom  *diag.Source  // the file that spells them, if it is not the program's
	Args           []string
	Env            []string // NAME=value; the last of a name wins
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Open           func(path string) (io.ReadCloser, error) // for fs.read, which gives the error's text
	Host           Host                                     // needed if the program calls bindings
	Outside        Outside                                  // if nil, reads go straight to the world
	Mask           func(string) string                      // if set, applied to the output and the store before they enter a Digest
	MemoryCeiling  int64                                    // in bytes; 0 for none
	Worked         func(steps int)                          // if set, is told now and then of the work done

	// SourceTest makes the exit status a verdict, and keeps the failures of test
	// blocks in their results and off Stderr.
	SourceTest bool
	Select     func(block []string) bool // which blocks to run; nil for all
	Commented  bool                      // the file's comments check its output, so main needs no assertion
	Strict     bool                      // a test that runs no assertion fails, as does a dropped error
}

// A Result is how a run ended. Beside an error, its Exit means nothing.
type Result struct {
	Exit       int
	Blocks     []verdict.Block // of a source test
	Notes      []string        // for a report, and never for a transcript
	Refused    bool            // the arguments do not fit main
	Failed     bool            // an assertion or a test block failed, or a bool main gave false
	Deselected bool            // Select chose no block that has no others inside, and nothing else failed
	Vacuous    bool            // a source test passed with no assertion, by a main that always returns true
	Fault      string          // the one that ended the program, without its place
	State      Digest          // at the end, if there is an Outside
}

// Run runs the program with fresh state. An error is a hold, the end of ctx, a
// crossed ceiling, or comes from the Input's writers, Host or Outside.
func (p *Program) Run(ctx context.Context, in *Input) (Result, error) {
	m := &machine{Program: p, Input: *in, ctx: ctx, meter: meter{allowance: in.MemoryCeiling}}
	m.scope = &m.root
	// Only a tape needs the digest, so no other run hashes its output.
	if in.Outside != nil {
		m.output = &outputDigest{sha256.New(), sha256.New()}
	}
	var result Result
	var err error
	if refusals := m.refusals(); refusals != nil {
		result.Exit, result.Refused, err = exitRefused, true, write(m.Stderr, diag.Report(refusals))
	} else {
		result.Exit, err = m.start()
		if f := asFault(err); f != nil {
			result.Fault = f.Error()
		}
		if m.SourceTest && result.Exit == 0 && err == nil && !m.Commented && m.mainProvesNothing() {
			result.Vacuous = !m.Strict
			if m.Strict {
				err = m.strictFailure(m.sites[m.returned].place() + ": strict: main ran no assertion, and can only return true")
			}
		}
		result.Exit, err = m.conclude(result.Exit, err)
	}
	result.Notes, result.Failed = m.notes, m.mainFailed || m.root.failed()
	if m.SourceTest {
		result.Blocks = m.root.blocks
		onlyFailureIsNothingRan := p.main == nil && result.Exit == exitFailed
		nothingFailed := err == nil && !m.root.failed() && (result.Exit == 0 || onlyFailureIsNothingRan)
		result.Deselected = m.deselected() && nothingFailed
	}
	if m.output != nil {
		result.State = m.state()
	}
	return result, err
}

func (m *machine) deselected() bool { return m.root.declared != nil && !m.ranLeaf }

// start runs the top levels and then main, and returns the status that main asks for.
func (m *machine) start() (exit int, err error) {
	if err := m.poll(); err != nil {
		return 0, err
	}
	m.zeroGlobals()
	for i, top := range m.loads {
		m.loading = i < len(m.loads)-1
		if len(top.Body) > 0 {
			if err := m.call(top, nil); err != nil {
				return 0, err
			}
		}
	}
	if m.main == nil {
		return 0, nil
	}
	err = m.arguments()
	if err == nil {
		err = m.call(m.main, nil)
	}
	if err != nil || len(m.main.Results) == 0 {
		return 0, err
	}
	return m.status(m.stack[0])
}

// zeroGlobals gives each global the value that a function sees if it runs before
// the global's declaration does.
func (m *machine) zeroGlobals() {
	m.globals = make([]value, len(m.Program.globals))
	for i, v := range m.Program.globals {
		switch t := v.Type; {
		case t.Rank > 0:
			m.globals[i].ref = &array{elem: t.Elem()}
		case t.Kind == check.Chest:
			m.globals[i].ref = new(chest)
		case t.Kind == check.Text:
			m.globals[i].ref = new(text)
		case t.Kind == check.Handle:
			m.globals[i] = none()
		default:
			m.globals[i] = scalar(t.Kind, 0)
		}
	}
}

// status acts on the result of main.
func (m *machine) status(result value) (int, error) {
	returned := &m.sites[m.returned]
	switch kind := m.main.Results[0].Kind; {
	case kind == check.Text:
		return 0, m.print(check.Print, result)
	case kind == check.I64 && result.bits > 255: // which the OS would cut down, perhaps to 0
		return 0, &faultError{
			code: diag.Overflow, msg: fmt.Sprintf("the exit status %d is outside 0 to 255", int64(result.bits)),
			place: returned.place(), trace: "  at main (" + returned.place() + ")\n",
		}
	case kind == check.I64:
		return int(result.bits), nil
	case result.bits == 1:
		return 0, nil
	}
	m.mainFailed = true
	if m.SourceTest {
		return exitFailed, write(m.Stderr, returned.place()+": main returned false\n")
	}
	return exitFailed, nil
}

// conclude turns the way in which the program ended into an exit status.
func (m *machine) conclude(exit int, err error) (int, error) {
	if f := asFault(err); f != nil {
		return exitFault, write(m.Stderr, f.report()+"\n")
	}
	failed := m.root.failed()
	if _, held := verdict.Held(err); err != nil && (!held || !failed) { // a fail outranks a hold
		return 0, err
	}
	switch {
	case failed:
		// A status that main chose stays, unless it is 0.
		return max(exit, exitFailed), nil
	// Nothing has failed, but nothing was tested either.
	case m.SourceTest && m.main == nil && !m.ranLeaf:
		return exitFailed, write(m.Stderr, m.entry().Source.Name+": nothing ran: "+m.whyNothingRan()+"\n")
	}
	return exit, nil
}

func (m *machine) whyNothingRan() string {
	isInvariant := func(s syntax.Stmt) bool {
		a, ok := s.(*syntax.Assert)
		return ok && a.Word == "invariant"
	}
	switch {
	case m.deselected():
		return "no test block was selected"
	case slices.ContainsFunc(m.entry().Stmts, isInvariant):
		return "an invariant is not a test; add a `bool main()` or a `test(...)` block"
	}
	return "a source test needs a `bool main()` or a `test(...)` block that runs"
}
