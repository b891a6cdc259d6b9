// Package program is tri without a command: it runs a .tri program, and records or replays its tape.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// Command returns tri itself, to which the other commands are added.
func Command(a *app.App) *cobra.Command {
	var modulePath []string
	var tapes tapeFlags
	cmd := &cobra.Command{
		Use:   "tri FILE|PROJECT [-- ARGS]",
		Short: "Run cases and review their changes, gate releases, and score tests by mutation",
		Long: `tri test runs Markdown and .tri cases, and compares their results with what was
recorded; tri --test is the same. tri review shows the differences by group, and
accepts or rejects them.

Each command exits 0 for a pass, 1 for a fail and 2 for a hold, which means that
this host could not run a part. Wrong usage exits 64, and an error in tri itself 71.

Without a command, tri runs a .tri program; for a project, that is its a/main.tri.
It exits with the program's status, or 65 if the program is refused, or 70 if it
faults. With --record it also writes every outside read of the run to a tape, with
stand-ins for credentials. --replay runs the program against that tape alone, and exits 0
for completed, 1 for diverged, and 2 for prefixReproduced or captureIncomplete.`,
		Example: `  tri test README.md testdata
  tri review
  tri hello.tri
  tri shop -- --verbose basket.txt
  tri --record tapes shop -- basket.txt
  tri --replay tapes/shop.tape shop`,
		Version: version(),
		Args:    cobra.ArbitraryArgs,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: a.Action(func(cmd *cobra.Command, args []string) (int, error) {
			paths, programArgs := app.SplitAtDash(cmd, args)
			dirs, err := app.ModulePath(modulePath)
			runtime := &tri.Runtime{ModulePath: dirs}
			err = cmp.Or(err, tapes.check(cmd))
			switch {
			case err != nil:
				return 0, err
			case tapes.replay != "":
				return replay(a, cmd, &tapes, runtime, paths, programArgs)
			case len(paths) != 1:
				return 0, app.Usagef("want one file or project, found %d; a program's own arguments follow --",
					len(paths))
			case tapes.record != "":
				return record(a, cmd, &tapes, runtime, paths[0], programArgs)
			}
			return runProgram(a, cmd, runtime, nil, paths[0], programArgs)
		}),
	}
	app.ModulePathFlag(cmd, &modulePath)
	tapes.define(cmd)
	return cmd
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// loadProgram reads a file, or a project's a/main.tri. A bad header is a *casefile.Error.
func loadProgram(cmd *cobra.Command, path string) (*runner.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "a", "main.tri")
	}
	source, err := os.ReadFile(path)
	if err != nil {
		cmd.SuggestionsMinimumDistance = 2
		if near := cmd.SuggestionsFor(path); len(near) > 0 {
			return nil, app.Usagef("%w; did you mean tri %s?", err, near[0])
		}
		return nil, app.Usagef("%w", err)
	}
	if !strings.HasSuffix(path, ".tri") {
		return nil, app.Usagef("%s is neither a .tri file nor a project", path)
	}
	f := &runner.File{File: workspace.File{ID: filepath.Base(path), Source: source}, Path: path}
	f.Abs, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f.Root = filepath.Dir(f.Abs)
	f.Header, err = casefile.Parse(path, source)
	if err == nil && f.Header.Named {
		return nil, app.Usagef("%s has named cases: run them with tri test", path)
	}
	return f, err
}

// programCall gives a program tri's own streams and environment. Of its header,
// the arguments, env and bounds apply.
func programCall(
	ctx context.Context, a *app.App, f *runner.File, args []string,
) (_ context.Context, _ runner.Call, cancel func()) {
	c := *f.Header.Case(0)
	c.Tape, cancel = "", func() {}
	if c.Timeout > 0 {
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("timed out after %v", c.Timeout))
	}
	return ctx, runner.Call{
		File: f, Case: &c, Args: args, Env: append(proc.Environ(), c.Env...),
		Stdin: a.Stdin, Stdout: a.Stdout, Stderr: a.Stderr,
		MemoryCeiling: cmp.Or(c.MemoryCeiling, proc.DefaultMemoryCeiling),
	}, cancel
}

// runProgram makes the one call of a program, within a session unless that is nil.
func runProgram(
	a *app.App, cmd *cobra.Command, runtime *tri.Runtime, session runner.Session, path string, args []string,
) (int, error) {
	f, err := loadProgram(cmd, path)
	if errors.As(err, new(*casefile.Error)) {
		fmt.Fprintln(a.Stderr, err)
		return tri.ExitRefused, nil
	} else if err != nil {
		return 0, err
	}
	ctx, call, cancel := programCall(cmd.Context(), a, f, args)
	defer cancel()
	call.Session = session
	result, err := runtime.Run(ctx, call)
	if err == nil || errors.As(err, new(tapecase.WriteError)) {
		return result.Exit, err
	}
	if cause, ok := verdict.Held(err); ok {
		fmt.Fprintln(a.Stderr, verdict.HoldLine(cause))
		return verdict.Hold.Exit(), nil
	}
	fmt.Fprintf(a.Stderr, "tri: %s: %v\n", f.Path, err)
	return tri.ExitFault, nil
}
