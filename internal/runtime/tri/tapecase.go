package tri

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/verdict"
)

// tapeName returns the slash path of c's tape from the suite's folder, which it
// must not leave. The tape need not exist.
func tapeName(f *runner.File, c *casefile.Case) (string, error) {
	name := path.Join(path.Dir(f.ID), c.Tape)
	switch {
	case path.IsAbs(c.Tape) || filepath.IsAbs(c.Tape) || !filepath.IsLocal(name):
		return "", c.Errorf("tape", "%q is outside the suite's folder", c.Tape)
	case strings.Contains(c.Tape, `\`):
		return "", c.Errorf("tape", "%q holds a backslash: part its folders with /", c.Tape)
	case path.Ext(name) != tape.Ext: // or a recording could replace any file of the suite
		return "", c.Errorf("tape", "%q is not named as a tape is: NAME%s", c.Tape, tape.Ext)
	}
	// Even a link that stays inside would give one tape two names.
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := os.Lstat(filepath.Join(f.Root, part)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", c.Errorf("tape", "%q is reached by the link %s: name the tape itself, inside the suite's folder", c.Tape, part)
		}
	}
	return name, nil
}

// shownTape returns c's tape as the user would open it.
func shownTape(f *runner.File, c *casefile.Case) string {
	return filepath.Join(filepath.Dir(f.Path), c.Tape)
}

// openTape opens the tape of c, which the caller must close by calling done.
func openTape(ctx context.Context, f *runner.File, c *casefile.Case) (_ *tape.Tape, done func(), err error) {
	name, err := tapeName(f, c)
	if err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(f.Root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	shown := shownTape(f, c)
	file, err := openPlain(root.Stat, root.Open, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.TapeDigest == "":
		return nil, nil, c.Errorf("tape", "%s is missing: record it with go test -gate.record", shown)
	case err != nil:
		return nil, nil, c.Errorf("tape", "%s cannot be read: %v", shown, err)
	}
	done = func() { _ = file.Close() } // only read
	opened, err := tape.Open(ctx, shown, file, c.TapeDigest)
	if err != nil {
		done()
		return nil, nil, err
	}
	return opened, done, nil
}

// replayCase has a result only if the replay of the case's tape completes.
func (r run) replayCase(ctx context.Context, call runner.Call) (runner.Result, error) {
	from, done, err := openTape(ctx, call.File, call.Case)
	if err != nil {
		return runner.Result{}, err
	}
	defer done()
	if err := sameArgs(call.Case, &from.Start); err != nil {
		return runner.Result{}, r.explain(call.Case, err)
	}
	replay, err := r.replay(ctx, call, from)
	if err != nil {
		return replay.Result, r.explain(call.Case, err)
	}
	if replay.Outcome.Verdict == tape.Completed {
		return replay.Result, replay.Held
	}
	// A test that failed within what the tape has is a fail, which outranks a hold.
	if TapeVerdict(replay.Outcome.Verdict) == verdict.Hold && call.File.SourceTest && replay.Exit != 0 {
		replay.Notes = append(replay.Notes, replay.Outcome.Error())
		return replay.Result, nil
	}
	replay.Exit = 0
	return replay.Result, r.explain(call.Case, asCaseError(replay.Outcome))
}

// explain adds to the error of a replay that has diverged what can be done about it.
func (t *Runtime) explain(c *casefile.Case, err error) error {
	if !errors.As(err, new(*tape.Outcome)) {
		return err
	}
	divergence := &runner.Divergence{Err: err}
	switch {
	case c.TapeDigest != "":
	case t.Tapes == RecordTapes:
		divergence.Advice = "the tape is new, so something varies that it does not hold: bind such a function with Outside"
	case t.Tapes == ReplayTapes:
		divergence.Advice = "if the change is meant, record the tape anew with go test -gate.record"
	}
	return divergence
}

// sameArgs holds the header's args to those that the tape was recorded with. A
// header need not repeat those of a run in the field.
func sameArgs(c *casefile.Case, start *tape.Start) error {
	kept := start.Args
	if start.Case != nil {
		kept = start.Case.Args
	} else if len(c.Args) == 0 {
		return nil
	}
	if want := tape.Convert[string](kept); !slices.Equal(want, c.Args) {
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
		return nil, errors.New("no folder above it holds a folder a")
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
