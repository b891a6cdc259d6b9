package tri

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/tape/reads"
)

// playTaped is play for a call whose outside reads go to a tape, or come from one. A case
// with no code runs its project's program.
func (t *Runtime) playTaped(ctx context.Context, call runner.Call, bind Bind) (runner.Result, error) {
	played := call
	var argumentsFrom *diag.Source
	own := parse(call.File.Abs, "", call.File.Source)
	if hasCode := len(own.Stmts)+len(own.Refusals) > 0; !hasCode && call.Case.Tape != "" {
		main, err := t.projectMain(call.File)
		if err != nil {
			const format = "the case has no code, so it runs its project's a/main.tri: %v"
			return runner.Result{}, call.Case.Errorf("tape", format, err)
		}
		played.File = main
		if len(call.Case.Arguments.Keys()) == 0 {
			played.Case = main.Header.Case(0)
		} else {
			argumentsFrom = own.Source // a refusal of them is at their place in the case's own file
		}
	}
	execute := func(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error) {
		in.ArgumentsFrom = argumentsFrom
		return reads.Run(ctx, call, played.File, program, in)
	}
	return t.play(ctx, played, bind, execute)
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
