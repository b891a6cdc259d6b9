package program

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// tapeFlags are the flags of tri that record and replay.
type tapeFlags struct{ record, part, replay, digest string }

func (t *tapeFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&t.record, "record", "", "record the run as a new tape in this `directory`, with the program's source")
	flags.StringVar(&t.part, "record-part", "", "with the value `tape`, record only the tape and keep no source")
	flags.StringVar(&t.replay, "replay", "", "answer every outside read from this `tape`, and exit with the verdict")
	flags.StringVar(&t.digest, "tape-digest", "", "replay only a tape with this SHA-256, in `hex`")
	// These fail only for a flag that does not exist.
	_ = cmd.MarkFlagDirname("record")
	_ = cmd.MarkFlagFilename("replay", strings.TrimPrefix(tape.Ext, "."))
	_ = cmd.RegisterFlagCompletionFunc("record-part", cobra.FixedCompletions([]string{"tape"}, cobra.ShellCompDirectiveNoFileComp))
}

func (t *tapeFlags) check(cmd *cobra.Command) error {
	if err := app.RefuseEmpty(cmd, "record", "record-part", "replay", "tape-digest"); err != nil {
		return err
	}
	switch {
	case t.record != "" && t.replay != "":
		return app.Usagef("--record and --replay exclude each other")
	case t.part != "" && t.record == "":
		return app.Usagef("--record-part needs --record")
	case t.part != "" && t.part != "tape":
		return app.Usagef("--record-part: found %q, want tape", t.part)
	case t.digest != "" && t.replay == "":
		return app.Usagef("--tape-digest needs --replay")
	}
	return nil
}

// keptSourcePath returns where the source of a tape's program is kept.
func keptSourcePath(tapePath string) string {
	return strings.TrimSuffix(tapePath, tape.Ext) + ".source.txtar"
}

// replay exits with the verdict. The program's streams are tri's, so the verdict
// goes to stderr.
func replay(a *app.App, cmd *cobra.Command, flags *tapeFlags, runtime *tri.Runtime, paths, args []string) (int, error) {
	if len(paths) > 1 || len(args) > 0 {
		return 0, app.Usagef("--replay takes at most one file or project, and its arguments are on the tape")
	}
	if info, err := os.Stat(flags.replay); err == nil && !info.Mode().IsRegular() {
		return 0, app.Usagef("--replay: %s is not a plain file", flags.replay)
	}
	file, err := os.Open(flags.replay)
	if err != nil {
		return 0, app.Usagef("--replay: %w", err)
	}
	defer file.Close() //nolint:errcheck // only read
	from, err := tape.Open(cmd.Context(), flags.replay, file, flags.digest)
	if err != nil {
		return 0, app.Printable(err)
	}
	var program *runner.File
	if len(paths) == 1 {
		program, err = loadProgram(cmd, paths[0])
	} else {
		runtime, program, err = recordedProgram(cmd, runtime, flags.replay, string(from.Start.Program))
	}
	if err != nil {
		return 0, err
	}
	ctx, call, cancel := programCall(cmd.Context(), a, program, nil)
	defer cancel()
	outcome, err := replayCall(ctx, runtime, call, from)
	if err != nil {
		return 0, app.Printable(fmt.Errorf("%s: %w", program.Path, err))
	}
	v := tapecase.Verdict(outcome.Verdict)
	word := terminal.Paint(a.Stderr, v, outcome.Verdict.String())
	fmt.Fprintf(a.Stderr, "tri: replay: %s: %s\n", word, render.Printable(outcome.Reason))
	return v.Exit(), nil
}

// replayCall returns an error if there is no verdict.
func replayCall(ctx context.Context, runtime *tri.Runtime, call runner.Call, from *tape.Tape) (*tape.Outcome, error) {
	session, err := tapecase.NewReplay(from)
	if err != nil {
		return nil, err
	}
	call.Session = session
	_, err = runtime.Run(ctx, call)
	return session.Outcome(err)
}

// recordedProgram returns the source that is kept beside a tape, else the program
// that the tape names.
func recordedProgram(cmd *cobra.Command, runtime *tri.Runtime, tapePath, named string) (*tri.Runtime, *runner.File, error) {
	kept := keptSourcePath(tapePath)
	if info, err := os.Stat(kept); err == nil && info.Mode().IsRegular() {
		return tri.KeptSource(kept)
	}
	if named = filepath.FromSlash(named); !filepath.IsAbs(named) {
		named = filepath.Join(filepath.Dir(tapePath), named)
	}
	if info, err := os.Stat(named); err != nil || !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s has no source beside it, and its program %q is not here: name the project to replay", tapePath, named)
	}
	program, err := loadProgram(cmd, named)
	return runtime, program, err
}
