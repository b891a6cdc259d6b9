package tri

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// replayCase has a result only if the replay of the case's tape completes.
func (r run) replayCase(ctx context.Context, call runner.Call) (runner.Result, error) {
	from, done, err := r.Tapes.Open(ctx, call.File, call.Case)
	if err != nil {
		return runner.Result{}, err
	}
	defer done()
	if from.Start.HTTP != nil {
		return runner.Result{}, call.Case.Errorf("tape", "%s was recorded with `http`: add that key, or record the tape anew", from.Name())
	}
	if err := sameArgs(call, &from.Start); err != nil {
		return runner.Result{}, r.Tapes.Explain(call.Case, err)
	}
	replay, err := r.replay(ctx, call, from)
	if err != nil {
		return replay.Result, r.Tapes.Explain(call.Case, err)
	}
	if replay.Outcome.Verdict == tape.Completed {
		return replay.Result, replay.Held
	}
	// A test that failed within what the tape has is a fail, which outranks a hold.
	if tapecase.Verdict(replay.Outcome.Verdict) == verdict.Hold && call.File.SourceTest && replay.Exit != 0 {
		replay.Notes = append(replay.Notes, replay.Outcome.Error())
		return replay.Result, nil
	}
	replay.Exit = 0
	return replay.Result, r.Tapes.Explain(call.Case, tapecase.CaseError(replay.Outcome))
}

// sameArgs compares the header's args with those that the tape was recorded with. A
// header need not repeat those of a run in the field.
func sameArgs(call runner.Call, start *tape.Start) error {
	c, kept := call.Case, start.Args
	if start.Case != nil {
		kept = start.Case.Args
	} else if len(c.Args) == 0 {
		return nil
	}
	if want := tape.Convert[string](kept); !slices.Equal(want, editAll(c.Args, tapecase.MasksOf(call).Hide)) {
		reason := c.Errorf("args", "the arguments differ\n  tape:   %q\n  replay: %q", want, c.Args)
		return &tape.Outcome{Verdict: tape.Diverged, Reason: reason.Error()}
	}
	return nil
}

// A tapedExecutor is an executor that is also told which file it runs.
type tapedExecutor func(ctx context.Context, file *runner.File, program *interp.Program, in *interp.Input) (interp.Result, error)

// runTaped is play for a run with a tape. All its test blocks run, since the tape
// has the reads of all, and a case with no code runs its project's program.
func (r run) runTaped(ctx context.Context, call runner.Call, execute tapedExecutor) (runner.Result, error) {
	call.Select = nil
	var argumentsFrom *diag.Source
	own := parse(call.File.Abs, "", call.File.Source)
	if hasCode := len(own.Stmts)+len(own.Refusals) > 0; !hasCode && call.Case.Tape != "" {
		main, err := r.projectMain(call.File)
		if err != nil {
			return runner.Result{}, call.Case.Errorf("tape", "the case has no code, so it runs its project's a/main.tri: %v", err)
		}
		call.File = main
		if len(call.Case.Arguments.Keys()) == 0 {
			call.Case = main.Header.Case(0)
		} else {
			argumentsFrom = own.Source // a refusal of them is at their place in the case's own file
		}
	}
	return r.play(ctx, call, func(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error) {
		in.ArgumentsFrom = argumentsFrom
		return execute(ctx, call.File, program, in)
	})
}

func (t *Runtime) projectMain(of *runner.File) (main *runner.File, err error) {
	project := t.project(filepath.Dir(of.Abs))
	if project == "" {
		return nil, errors.New("no project root found (a parent directory that contains `a/`)")
	}
	main = &runner.File{Path: "a/main.tri"}
	main.Abs = filepath.Join(project, "a", "main.tri")
	main.Source, err = readModule(main.Abs)
	if err != nil {
		return nil, err
	}
	main.Header, err = casefile.Parse(main.Path, main.Source)
	return main, err
}
