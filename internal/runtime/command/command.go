// Package command is the runtime that starts a program for each run.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Runtime is one command line.
type Runtime struct {
	runner.Defaults
	Name string   // found on PATH; a relative path starts at the work directory, else at Base
	Args []string // with placeholders
	Base string   // an absolute directory
	Env  []string // what coverage and the race detector need

	Built bool // Name is a temporary file
}

// CoverWarning is what a program that was built with -cover adds to its stderr.
const CoverWarning = "warning: GOCOVERDIR not set, no coverage data emitted\n"

// Run implements runner.Runtime.
func (r *Runtime) Run(ctx context.Context, call runner.Call) (runner.Result, error) {
	spec, err := r.Spec(call)
	if err != nil {
		return runner.Result{}, err
	}
	result := runner.Result{Command: slices.Concat([]string{r.shown(&spec)}, spec.Args)}
	if call.Work.Keeping {
		if err := r.note(call.Work, &spec); err != nil {
			return result, err
		}
	}
	var watcher ending.Watcher
	if call.Case.StepAt(call.Step).Terminal != nil {
		result.Exit, err = runOnTerminal(ctx, spec, call, &watcher)
	} else {
		result.Exit, err = runWatched(ctx, spec, &watcher)
	}
	if errors.As(err, new(*proc.StartError)) {
		return result, r.cannotStart(&spec, err)
	}
	// A race fails the case, even if the program then dies as its kind says.
	end := watcher.Ending(result.Exit)
	if _, died := ending.OfError(err); end.Raced() && (err == nil || died) {
		return result, end.Err()
	}
	if err == nil {
		result.Ending = end
	}
	return result, err
}

// shown returns the program as the user knows it.
func (r *Runtime) shown(spec *proc.Spec) string {
	if r.Built {
		return strings.TrimSuffix(filepath.Base(spec.Path), ".exe")
	}
	return spec.Path
}

func (r *Runtime) cannotStart(spec *proc.Spec, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%w; to hold where it is missing, add requires = [%q]", err, "exec:"+spec.Path)
	}
	if sameForAll := !strings.Contains(r.Name, "{"); sameForAll {
		return runner.Shared(err)
	}
	return err
}

// note tells the workspace of the process, for rerun.sh.
func (r *Runtime) note(work *workspace.Workspace, spec *proc.Spec) error {
	given := new(inputCopy)
	if text, ok := spec.Stdin.(*strings.Reader); ok {
		unread := *text
		_, _ = unread.WriteTo(given) // from memory to memory
	} else if spec.Stdin != nil {
		spec.Stdin = io.TeeReader(spec.Stdin, given)
	}
	return work.Starting(workspace.Process{
		Path: spec.Path, Temporary: r.Built, Dir: spec.Dir, Args: spec.Args, Env: spec.Env, Stdin: given.String,
	})
}

// An inputCopy has a lock, since a read of the input may outlast the program.
type inputCopy struct {
	mu   sync.Mutex
	text strings.Builder
}

func (c *inputCopy) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.Write(p)
}

func (c *inputCopy) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String()
}

// Spec returns the process that a call starts, and has what varies about it scrubbed.
func (r *Runtime) Spec(call runner.Call) (proc.Spec, error) {
	dir, err := call.WorkingDir()
	if err != nil {
		return proc.Spec{}, err
	}
	words, err := call.Expand(slices.Concat([]string{r.Name}, r.Args))
	if err != nil {
		return proc.Spec{}, err
	}
	env, err := call.Work.Environ()
	if err != nil {
		return proc.Spec{}, err
	}
	path, err := r.programFrom(call, dir, words[0])
	if err != nil {
		return proc.Spec{}, err
	}
	spec := proc.Spec{
		Path: path, Args: slices.Concat(words[1:], call.Args),
		Dir: dir, Env: slices.Concat(env, r.Env, call.Env),
		Stdin: call.Stdin, Stdout: call.Stdout, Stderr: call.Stderr, MemoryCeiling: call.MemoryCeiling,
		Pinned: true,
	}
	// The place is looked for in the template, so that a value which reads {args} stays text.
	if i := slices.Index(r.Args, runner.ArgsPlace); i >= 0 {
		spec.Args = slices.Concat(words[1:1+i], call.Args, words[2+i:])
	}
	if text, ok := call.Stdin.(*strings.Reader); ok && text.Len() == 0 {
		spec.Stdin = nil // saves a pipe
	}
	if len(call.Case.Steps) > 1 { // a step may start a server for the next
		spec.Linger = call.Work.Linger
	}
	// A program prints its own path, as in "Usage of PATH:", and we chose this one.
	if pathIsOurs := r.Built || filepath.IsAbs(spec.Path) && spec.Path != words[0]; pathIsOurs {
		call.Work.Scrub(spec.Path, strings.TrimSuffix(filepath.Base(spec.Path), ".exe"))
	}
	call.Work.Scrub(CoverWarning, "")
	return spec, nil
}

// programFrom is program for a call that runs in dir. Wherever that is, a relative
// name starts at the work directory, but {file} has already been made to start at dir.
func (r *Runtime) programFrom(call runner.Call, dir, name string) (string, error) {
	if call.Dir == "" || strings.Contains(r.Name, "{file}") {
		return r.program(name, dir), nil
	}
	work, err := call.Work.Dir()
	path := r.program(name, work)
	if isRelative := !filepath.IsAbs(path) && filepath.Base(path) != path; isRelative {
		path = filepath.Join(work, path)
	}
	return path, err
}

// program returns what to start. A bare name stays bare, as programs print it in their messages.
func (r *Runtime) program(name, work string) string {
	bare := filepath.Base(name) == name && !strings.Contains(r.Name, "{file}")
	if bare || filepath.IsAbs(name) {
		return name
	}
	if _, err := os.Stat(filepath.Join(work, name)); err == nil {
		return "." + string(filepath.Separator) + filepath.Clean(name)
	}
	return filepath.Join(r.Base, name)
}

// Offers implements runner.Rules.
func (r *Runtime) Offers(opts *runner.Options) keys.Offers {
	offers := runner.CommonOffers.With(keys.Ceiling | keys.Terminal)
	if opts.Setup == nil && !r.uses("{arguments.") {
		const why = "the command has no {arguments.NAME} to pass them by; command-line arguments go in `args`"
		return offers.Without(keys.NamedData, why)
	}
	return offers
}

// Role also refuses a .tri file that goes on in a way that only a damaged header
// explains. The program is not given the file, so the rest would be lost.
func (r *Runtime) Role(f *runner.File, opts *runner.Options) (runner.Role, error) {
	role, err := r.Defaults.Role(f, opts)
	programReadsIt := opts.PipeFile || r.uses("{file}")
	if err != nil || role == runner.Module || programReadsIt || !strings.HasSuffix(f.ID, ".tri") {
		return role, err
	}
	switch next := literal.AfterHeader(f.Source); next.Kind {
	case literal.Illegal:
		return role, fmt.Errorf("%s:%v: %s", f.Path, next.Pos, next.Value)
	case literal.Punct, literal.HeaderOpen:
		return role, fmt.Errorf("%s:%v: found %s outside the header: a file has one, from `#{` to its matching `}`",
			f.Path, next.Pos, next.Describe())
	}
	return role, nil
}

// uses reports whether the command has a placeholder that starts so.
func (r *Runtime) uses(start string) bool {
	has := func(word string) bool { return strings.Contains(word, start) }
	return has(r.Name) || slices.ContainsFunc(r.Args, has)
}
