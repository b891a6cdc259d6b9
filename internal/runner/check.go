package runner

import (
	"cmp"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/workspace"
)

// Check returns an error, at its place in f's header, for the first key of c that
// would have no effect in this suite.
func (r *Runner) Check(f *File, c *casefile.Case) error {
	for _, key := range c.Keys() {
		if isEmpty(c, key) || r.tapesHonour(c, key) {
			continue
		}
		if why := cmp.Or(r.opts.Runtime.Refuses(key, &r.opts), r.refuses(f, c, key)); why != "" {
			return c.Errorf(key, "`%s` cannot be honoured: %s", key, why)
		}
	}
	if r.opts.Tapes != nil {
		if err := r.opts.Tapes.Check(f, c); err != nil {
			return err
		}
	}
	return r.opts.Runtime.Check(f, c)
}

// isEmpty reports whether a key is set to nothing, which every suite can honour.
// That is how a case takes back a value of its file's.
func isEmpty(c *casefile.Case, key string) bool {
	switch key {
	case "files":
		return len(c.Files) == 0
	case "inputs":
		return len(c.Inputs) == 0
	case "outputs":
		return len(c.Outputs) == 0
	case "scrub":
		return len(c.Scrub) == 0
	case "arguments":
		return len(c.Arguments.Keys()) == 0
	case "stdin":
		return !anyStep(c, func(s casefile.Step) bool { return s.Stdin != "" })
	case "stdinFile":
		return !anyStep(c, func(s casefile.Step) bool { return s.StdinFile != "" })
	}
	return false
}

func anyStep(c *casefile.Case, test func(casefile.Step) bool) bool {
	return test(c.Step) || slices.ContainsFunc(c.Steps, test)
}

// refuses says why the suite's settings or the file's role leave a key without effect, or "".
func (r *Runner) refuses(f *File, c *casefile.Case, key string) string {
	writes := key == "files" || key == "outputs" || key == "inputs" && slices.ContainsFunc(c.Inputs, workspace.IsArchive)
	mustFail := func(s casefile.Step) bool { return s.Kind != "" && s.Kind != casefile.Run }
	switch {
	case r.opts.InPlace && writes:
		return "the suite runs InPlace, and nothing is written into the case's own folder"
	case r.opts.PipeFile && (key == "stdin" || key == "stdinFile"):
		return "the suite has PipeFile, so the case file is standard input"
	case f.SourceTest && key == "scrub" && !r.hasHTTP(c): // which compares its requests after the scrubs
		return "a source test has no transcript; a file named *_test.tri or under _test is one"
	case f.SourceTest && key == "kind" && anyStep(c, mustFail):
		return "a source test must pass; a refusal or a fault belongs in a transcript case"
	}
	return ""
}
