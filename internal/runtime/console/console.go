// Package console is the runtime of Markdown cases. It walks a case's blocks,
// writes their files, and gives their commands to one shell.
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

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/header"
	"github.com/trigate/trigate/internal/normalize"
	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/internal/runtime/shell"
	"github.com/trigate/trigate/internal/usercode"
	"github.com/trigate/trigate/internal/verdict"
)

// A Runtime runs the cases of markdown.Format. The zero Runtime takes every
// program from PATH. One with programs must be closed.
type Runtime struct {
	runner.Defaults
	programs map[string]runner.Runtime
	names    []string // of programs, sorted
	bins     bins
}

// New returns a runtime in which each of the programs answers to its name.
func New(programs map[string]runner.Runtime) (*Runtime, error) {
	r := &Runtime{programs: programs}
	for name := range programs {
		r.names = append(r.names, name)
	}
	slices.Sort(r.names)
	for _, name := range r.names {
		if shell.IsBuiltin(name) {
			return nil, fmt.Errorf("%q is a builtin of the shell: give the program another name", name)
		}
		if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
			return nil, fmt.Errorf("found %q, want a program's name without a directory", name)
		}
	}
	return r, nil
}

// Close removes what put the programs on PATH.
func (r *Runtime) Close() error { return r.bins.close() }

// Role implements runner.Rules: wherever it lies, a Markdown file is compared.
func (*Runtime) Role(f *runner.File, opts *runner.Options) (runner.Role, error) {
	if opts.InPlace {
		if line := markdown.FirstFileBlock(f); line != 0 {
			return 0, fmt.Errorf("%s:%d: this file cannot be written: the suite runs InPlace", f.Path, line)
		}
	}
	return runner.Compared, nil
}

// Refuses implements runner.Rules.
func (r *Runtime) Refuses(key string, opts *runner.Options) string {
	switch key {
	case "split", "terminal", "memoryCeiling":
		return ""
	case "args", "steps":
		return "in a console case, each command has its own arguments"
	case "stdin", "stdinFile":
		return "in a console case, give a command its input with < or a pipe"
	case "outputs", "tree":
		return "in a console case, show files with a command, such as cat or find"
	case "expect":
		return "in a console case, the expected output stands under each command"
	case "dir":
		return "in a console case, use cd"
	case "arguments":
		if opts.Setup == nil && len(r.programs) == 0 {
			return "nothing in this suite would read them"
		}
	}
	return r.Defaults.Refuses(key, opts)
}

var blockKeys = []string{"terminal", "normalize", "scrub", "kind"}

// Check implements runner.Rules.
func (*Runtime) Check(f *runner.File, c *casefile.Case) error {
	if err := checkKind(c); err != nil {
		return err
	}
	for _, b := range markdown.CaseOf(f, c).Blocks {
		if b.Keys == nil {
			continue
		}
		for _, key := range b.OwnKeys {
			if !slices.Contains(blockKeys, key) {
				return b.Keys.Errorf(key, "`%s` cannot be honoured for one block, which takes only %q: move it to the top of the file", key, blockKeys)
			}
		}
		if err := checkKind(b.Keys); err != nil {
			return err
		}
	}
	return nil
}

func checkKind(c *casefile.Case) error {
	if c.Kind == casefile.Run || c.Kind == casefile.Refuse {
		return c.Errorf("kind", "kind = %q cannot be honoured: in a console case, each command has its own [exit N]", c.Kind)
	}
	return nil
}

// A walk is one run of a case.
type walk struct {
	call    runner.Call
	dir     string
	shell   *shell.Shell
	scripts []*shell.Script // of the commands that have yet to run
	// dialogue is what the case's own `terminal` gives to the blocks that have none.
	dialogue *proc.Dialogue
}

// Run implements runner.Runtime. It ends one run for each command.
func (r *Runtime) Run(ctx context.Context, call runner.Call) (runner.Result, error) {
	if len(call.Args) > 0 {
		return runner.Result{}, errors.New("Setup has set Args, but in a console case each command has its own") //nolint:staticcheck // it starts with a name
	}
	c := markdown.CaseOf(call.File, call.Case)
	w := &walk{call: call, dialogue: dialogue(call.Case.Extra().Terminal)}
	if err := w.prepare(c); err != nil {
		return runner.Result{}, err
	}
	cfg, err := r.config(call)
	if err != nil {
		return runner.Result{}, err
	}
	w.dir = cfg.Dir
	w.shell, err = shell.New(ctx, cfg)
	if err != nil {
		return runner.Result{}, err
	}
	err = w.blocks(c)
	if closeErr := w.shell.Close(); err == nil && closeErr != nil {
		err = fmt.Errorf("%s:%d: at the end of the case: %w", call.File.Path, c.Line, closeErr)
	}
	return runner.Result{}, err
}

// prepare parses every command, so that none runs if one cannot.
func (w *walk) prepare(c *markdown.Case) (err error) {
	needsTerminal := w.dialogue != nil
	for _, b := range c.Blocks {
		needsTerminal = needsTerminal || slices.Contains(b.OwnKeys, "terminal")
		for _, command := range b.Commands {
			script, parseErr := shell.Parse(command.Text)
			var invalid *shell.SyntaxError
			if errors.As(parseErr, &invalid) {
				err = errors.Join(err, fmt.Errorf("%s:%d: %w", w.call.File.Path, command.Line+invalid.Line-1, invalid))
			}
			w.scripts = append(w.scripts, script)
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
		if err := w.block(b); err != nil {
			return err
		}
	}
	return w.checkFinished(w.dialogue, w.call.Case)
}

func (w *walk) block(b *markdown.Block) error {
	for _, f := range b.Files {
		if err := write(w.dir, f); err != nil {
			return fmt.Errorf("%s:%d: %w", w.call.File.Path, b.Line, err)
		}
	}
	keys := cmp.Or(b.Keys, w.call.Case)
	mode := shell.Mode{
		Merge: keys.Extra().Normalize.Has(normalize.Merge), Terminal: w.dialogue,
		Judge: judge, MayFault: keys.Kind != "", MayDie: keys.Kind == "crash",
	}
	if slices.Contains(b.OwnKeys, "terminal") {
		mode.Terminal = dialogue(keys.Extra().Terminal)
	}
	for _, command := range b.Commands {
		run, err := w.shell.Run(w.scripts[0], mode)
		w.scripts = w.scripts[1:]
		// The runner fails the case if these cross its limit.
		_, _ = io.WriteString(w.call.Stdout, run.Stdout)
		_, _ = io.WriteString(w.call.Stderr, run.Stderr)
		if err != nil {
			return fmt.Errorf("%s:%d: %v\n%w", w.call.File.Path, command.Line, command, err)
		}
		w.call.EndRun(runner.Result{Exit: run.Exit})
	}
	if mode.Terminal == w.dialogue {
		return nil
	}
	return w.checkFinished(mode.Terminal, keys)
}

// dialogue returns what a `terminal` key asks for, or nil without the key.
func dialogue(exchanges []header.Exchange) *proc.Dialogue {
	if exchanges == nil {
		return nil
	}
	list := make([]proc.Exchange, len(exchanges))
	for i, e := range exchanges {
		list[i] = proc.Exchange(e)
	}
	return proc.NewDialogue(list)
}

// judge fails a program whose status or stderr shows a crash or a race.
func judge(exit int, stderr string) error {
	watch := command.Classify(stderr)
	if watch.Raced() {
		return usercode.ErrRace
	}
	return refuseCrash(watch.Crash(exit))
}

func refuseCrash(crash string) error {
	if crash == "" {
		return nil
	}
	return fmt.Errorf(`%s; if that is the point, put <!-- #{ kind = "fault" } --> above the block`, crash)
}

// checkFinished fails a case in which a prompt never came.
func (w *walk) checkFinished(dialogue *proc.Dialogue, keys *casefile.Case) error {
	if dialogue == nil {
		return nil
	}
	if err := dialogue.Unfinished(); err != nil {
		return keys.Errorf("terminal", "%v", err)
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
	if len(f.Content) > 1 && f.Content[:2] == "#!" {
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
