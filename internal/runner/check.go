package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/literal"
)

// A limit is a header key that cannot be honoured, if it is set.
type limit struct {
	key string
	set bool
	why string
}

// Check returns an error, at its place in f's header, for the first key of c that
// would have no effect in this suite.
func (r *Runner) Check(f *File, c *casefile.Case) error {
	for _, limit := range r.limits(f, c) {
		if limit.set {
			return c.Errorf(limit.key, "`%s` cannot be honoured: %s", limit.key, limit.why)
		}
	}
	return nil
}

// CheckRest returns an error if a .tri file that no program is going to read goes
// on in a way that only a damaged header explains, since its rest would be lost.
func (r *Runner) CheckRest(f *File) error {
	command, external := r.opts.Runtime.(*Command)
	if !external || r.opts.PipeFile || command.uses("{file}") || !strings.HasSuffix(f.ID, ".tri") {
		return nil
	}
	switch next := f.afterHeader(); next.Kind {
	case literal.Illegal:
		return fmt.Errorf("%s:%v: %s", f.Path, next.Pos, next.Value)
	case literal.Punct, literal.HeaderOpen:
		return fmt.Errorf("%s:%v: found %s outside the header: a file has one, from `#{` to its matching `}`", f.Path, next.Pos, next.Describe())
	}
	return nil
}

// OnlyHeader reports whether a .tri file has no code.
func (f *File) OnlyHeader() bool { return f.afterHeader().Kind == literal.EOF }

func (f *File) afterHeader() literal.Token {
	s := literal.NewScanner(string(f.Source))
	s.SkipHeader()
	for {
		if next := s.Next(); next.Kind != literal.Newline {
			return next
		}
	}
}

func (r *Runner) limits(f *File, c *casefile.Case) [13]limit {
	_, embedded := r.opts.Runtime.(*Tri)
	command, external := r.opts.Runtime.(*Command)
	anyStep := func(test func(casefile.Step) bool) bool { return test(c.Step) || slices.ContainsFunc(c.Steps, test) }
	const (
		noFolder = "the embedded runtime has no work folder; the suite needs Command, Build or Func"
		inPlace  = "the suite runs InPlace, and nothing is written into the case's own folder"
		piped    = "the suite has PipeFile, so the case file is standard input"
	)
	return [...]limit{
		{"files", embedded && len(c.Files) > 0, noFolder},
		{"inputs", embedded && len(c.Inputs) > 0, noFolder},
		{"outputs", embedded && len(c.Outputs) > 0, noFolder},
		{"files", r.opts.InPlace && len(c.Files) > 0, inPlace},
		{"outputs", r.opts.InPlace && len(c.Outputs) > 0, inPlace},
		{"inputs", r.opts.InPlace && slices.ContainsFunc(c.Inputs, isArchive), inPlace},
		{"stdin", r.opts.PipeFile && anyStep(func(s casefile.Step) bool { return s.Stdin != "" }), piped},
		{"stdinFile", r.opts.PipeFile && anyStep(func(s casefile.Step) bool { return s.StdinFile != "" }), piped},
		{"scrub", f.SourceTest && len(c.Scrub) > 0, "a source test has no transcript; a file named *_test.tri or under _test is one"},
		{"tape", !embedded && c.Tape != "", "only the embedded runtime replays tapes"},
		{"memoryCeiling", !embedded && !external && c.MemoryCeiling != 0, "a Go function in the test's own process has no ceiling"},
		{
			"arguments", external && r.opts.Setup == nil && !command.uses("{arguments.") && len(c.Arguments.Keys()) > 0,
			"the command has no {arguments.NAME} to pass them by; command-line arguments go in `args`",
		},
		{
			"kind", f.SourceTest && anyStep(func(s casefile.Step) bool { return s.Kind != "" && s.Kind != casefile.Run }),
			"a source test must pass; a refusal or a fault belongs in a transcript case",
		},
	}
}

// uses reports whether the command has a placeholder that starts so.
func (c *Command) uses(start string) bool {
	has := func(word string) bool { return strings.Contains(word, start) }
	return has(c.Name) || slices.ContainsFunc(c.Args, has)
}
