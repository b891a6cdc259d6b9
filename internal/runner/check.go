package runner

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
)

// A limit is a header key that cannot be honoured, if it is set.
type limit struct {
	key string
	set bool
	why string
}

// Check returns an error, at its place in f's header, for the first key that
// would have no effect in this suite.
func (r *Runner) Check(f *File) error {
	if !f.Header.HasHeader {
		return nil
	}
	for i := range f.Header.Cases {
		c := &f.Header.Cases[i]
		for _, limit := range r.limits(f, c) {
			if limit.set {
				return c.Errorf(limit.key, "`%s` cannot be honoured: %s", limit.key, limit.why)
			}
		}
	}
	return nil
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
			"arguments", external && r.opts.Setup == nil && !command.usesArguments() && len(c.Arguments.Keys()) > 0,
			"the command has no {arguments.NAME} to pass them by; command-line arguments go in `args`",
		},
		{
			"kind", f.SourceTest && anyStep(func(s casefile.Step) bool { return s.Kind != "" && s.Kind != casefile.Run }),
			"a source test must pass; a refusal or a fault belongs in a transcript case",
		},
	}
}

func (c *Command) usesArguments() bool {
	uses := func(word string) bool { return strings.Contains(word, "{arguments.") }
	return uses(c.Name) || slices.ContainsFunc(c.Args, uses)
}
