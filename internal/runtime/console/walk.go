package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/internal/runtime/shell"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A walk is one run of a case.
type walk struct {
	call         runner.Call
	dir          string
	shell        *shell.Shell
	commandsLeft []*shell.Command // those that have yet to run
	screensLeft  int              // how many of them end in `term screen`

	// These serve the blocks that have no `terminal` or `kind` of their own.
	dialogue *proc.Dialogue
	referee  *runner.Referee
}

// Run implements runner.Runtime. It ends one run for each command.
func (p *page) Run(ctx context.Context, call runner.Call) (runner.Result, error) {
	if len(call.Args) > 0 {
		//nolint:staticcheck // it starts with a name
		return runner.Result{}, errors.New("Setup has set Args, but in a console case each command has its own")
	}
	c := p.CaseOf(call.Case)
	w := &walk{call: call, dialogue: command.Dialogue(call.Case.Terminal), referee: call.Referee(call.Case)}
	if err := w.prepare(c); err != nil {
		return runner.Result{}, err
	}
	cfg, err := p.runtime.config(call)
	if err != nil {
		return runner.Result{}, err
	}
	w.dir = cfg.Dir
	w.shell = shell.New(ctx, cfg)
	err = w.blocks(c)
	closeErr := w.shell.Close()
	if err != nil || closeErr == nil {
		return runner.Result{}, err
	}
	if errors.Is(closeErr, shell.ErrJobFailed) {
		closeErr = runner.Misbehaviour(closeErr)
	}
	return runner.Result{}, fmt.Errorf("%s:%d: at the end of the case: %w", call.File.Path, c.Line, closeErr)
}

// prepare parses every command, so that none runs if one cannot.
func (w *walk) prepare(c *markdown.Case) (err error) {
	needsTerminal := w.dialogue != nil
	for _, b := range c.Blocks {
		needsTerminal = needsTerminal || slices.Contains(b.OwnKeys, "terminal")
		for _, cmd := range b.Commands {
			parsed, parseErr := shell.Parse(cmd.Text)
			var invalid *shell.SyntaxError
			if errors.As(parseErr, &invalid) {
				err = errors.Join(err, fmt.Errorf("%s:%d: %w", w.call.File.Path, cmd.Line+invalid.Line-1, invalid))
			}
			w.commandsLeft = append(w.commandsLeft, parsed)
			if cmd.ShowsScreen() {
				w.screensLeft++
			}
		}
	}
	if err == nil && needsTerminal {
		if lack := proc.CheckTerminal(); lack != nil {
			return &verdict.HoldError{Cause: lack.Error()}
		}
	}
	return err
}

func (w *walk) blocks(c *markdown.Case) error {
	for _, b := range c.Blocks {
		for _, f := range b.Files {
			if err := write(w.dir, f); err != nil {
				return fmt.Errorf("%s:%d: %w", w.call.File.Path, b.Line, err)
			}
		}
		if err := w.commands(b); err != nil {
			return err
		}
	}
	return checkPromises(w.call.Case, w.dialogue, w.referee)
}

func (w *walk) commands(b *markdown.Block) error {
	keys := cmp.Or(b.Keys, w.call.Case)
	var ownDialogue *proc.Dialogue
	if slices.Contains(b.OwnKeys, "terminal") {
		ownDialogue = command.Dialogue(keys.Terminal)
	}
	var ownReferee *runner.Referee
	if slices.Contains(b.OwnKeys, "kind") {
		ownReferee = w.call.Referee(keys)
	}
	referee := cmp.Or(ownReferee, w.referee)
	mode := shell.Mode{
		Merge:    keys.Normalize.Has(normalize.Merge),
		Terminal: cmp.Or(ownDialogue, w.dialogue),
		Judge:    referee.Judge,
	}
	for _, cmd := range b.Commands {
		mode.Expected, mode.Loose = w.expectation(b, cmd), cmd.Loose()
		run, err := w.shell.Run(w.commandsLeft[0], mode)
		w.commandsLeft = w.commandsLeft[1:]
		if keys.Kind == casefile.Crash {
			run.Stdout, run.Stderr = ending.WithoutTrace(run.Stdout), ending.WithoutTrace(run.Stderr)
		}
		// The runner fails the case if these cross its limit.
		_, _ = io.WriteString(w.call.Stdout, run.Stdout)
		_, _ = io.WriteString(w.call.OwnStderr(), run.Stderr)
		if err == nil {
			err = mode.Judge(ending.Ending{Status: run.Exit}, ending.StatusCompared) // a builtin can fail too
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %v\n%w", w.call.File.Path, cmd.Line, cmd, err)
		}
		w.call.EndRun(runner.Result{Exit: run.Exit, Case: b.Keys, Command: []string{cmd.String()}})
	}
	return checkPromises(keys, ownDialogue, ownReferee)
}

// expectation returns what a command that shows a screen waits for, and nil for any other.
func (w *walk) expectation(b *markdown.Block, cmd *markdown.Command) *shell.Expectation {
	if !cmd.ShowsScreen() {
		return nil
	}
	w.screensLeft--
	fits := cmd.StdoutMatcher()
	stored := func(stdout string) string { return w.call.Preview(b.Keys, stdout, fits) }
	return &shell.Expectation{Stored: stored, Fits: fits, Later: w.screensLeft}
}

// checkPromises fails a block or a case whose header has announced a failure, a crash or
// a prompt that never came. The dialogue and the referee may each be nil.
func checkPromises(keys *casefile.Case, dialogue *proc.Dialogue, referee *runner.Referee) error {
	if referee != nil {
		if err := referee.Close(); err != nil {
			return err
		}
	}
	if dialogue == nil {
		return nil
	}
	if err := dialogue.Unfinished(); err != nil {
		return runner.Misbehaviour(keys.Errorf("terminal", "%v", err))
	}
	return nil
}

// write makes a block's file. No link that a command has made leads it out of the work directory.
func write(dir string, f markdown.File) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // a directory has nothing to flush
	if parent := filepath.Dir(f.Name); parent != "." {
		if err := root.MkdirAll(parent, 0o755); err != nil {
			return err
		}
	}
	mode := os.FileMode(0o644)
	if strings.HasPrefix(f.Content, "#!") {
		mode = 0o755
	}
	file, err := root.OpenFile(f.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_ = file.Chmod(mode) // whatever the umask, or the file that was there; not every file system has modes
	_, err = file.WriteString(f.Content)
	return errors.Join(err, file.Close())
}
