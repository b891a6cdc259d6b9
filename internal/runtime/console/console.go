// Package console is the runtime of Markdown cases. It walks a case's blocks,
// writes their files, and gives their commands to one shell.
package console

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/runtime/shell"
)

// A Runtime runs the console cases that its Format has read. The zero Runtime takes
// every program from PATH. One with programs must be closed.
type Runtime struct {
	runner.ByFile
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

// Format returns the format whose files r runs.
func (r *Runtime) Format() format.Format { return pages{runtime: r} }

type pages struct {
	markdown.Format
	runtime *Runtime
}

func (p pages) Read(_ *format.Suite, f *runner.File) (header.Header, format.Opener, error) {
	read, found, err := markdown.Read(f)
	f.Runtime = &page{runtime: p.runtime, Page: read}
	return found, read.Open, err
}

// A page is the runtime of one file.
type page struct {
	runner.Defaults
	*markdown.Page
	runtime *Runtime
}

func (p *page) Role(f *runner.File, opts *runner.Options) (runner.Role, error) {
	if opts.InPlace {
		if line := p.FirstFileBlock(); line != 0 {
			return 0, fmt.Errorf("%s:%d: this file cannot be written: the suite runs InPlace", f.Path, line)
		}
	}
	return runner.Compared, nil
}

var offers = runner.CommonOffers.With(keys.Headings|keys.Terminal|keys.Ceiling).
	Without(keys.Args|keys.Steps, "in a console case, each command has its own arguments").
	Without(keys.Stdin, "in a console case, give a command its input with < or a pipe").
	Without(keys.OutputFiles, "in a console case, show files with a command, such as cat or find").
	Without(keys.Comments, "in a console case, the expected output stands under each command").
	Without(keys.OtherDir, "in a console case, use cd").
	Without(keys.OneStatus, `in a console case, each command has its own [exit N]; only "fault" and "crash" are kinds`)

// Offers implements runner.Rules.
func (r *Runtime) Offers(opts *runner.Options) keys.Offers {
	if opts.Setup == nil && len(r.programs) == 0 {
		return offers.Without(keys.NamedData, "nothing in this suite would read them")
	}
	return offers
}

// Check implements runner.Rules. The runner has checked the case's keys, but knows no blocks.
func (p *page) Check(_ *runner.File, c *casefile.Case) error {
	for _, b := range p.CaseOf(c).Blocks {
		for _, key := range b.OwnKeys {
			if err := offers.CheckKey(b.Keys, key); err != nil {
				return err
			}
		}
	}
	return nil
}
