// Package console is the runtime of Markdown cases. It walks a case's blocks,
// writes their files, and gives their commands to one shell.
package console

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/runtime/shell"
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
