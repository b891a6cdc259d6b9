package runner

import (
	"cmp"
	"errors"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/normalize"
)

// What is no key, but is asked of Rules.Refuses as if it were one.
const (
	CrashKey      = "crash"       // kind = "crash"
	LateHeaderKey = "late header" // a header after code; a runtime accepts it to report it itself
)

// Check returns an error, at its place in f's header, for the first key of c that
// would have no effect in this suite.
func (r *Runner) Check(f *File, c *casefile.Case) error {
	// Under kind = "refuse" the program may be a .tri compiler, whose diagnostic is the point.
	if f.LateHeader != nil && c.Kind != casefile.Refuse && r.opts.Runtime.Refuses(LateHeaderKey, &r.opts) != "" {
		return f.LateHeader
	}
	for _, key := range c.Keys() {
		if isEmpty(c, key) || r.tapesHonour(c, key) {
			continue
		}
		if why := cmp.Or(r.opts.Runtime.Refuses(key, &r.opts), r.refuses(f, c, key)); why != "" {
			return c.Errorf(key, "`%s` cannot be honoured: %s", key, why)
		}
	}
	if anyStep(c, func(s casefile.Step) bool { return s.Kind == casefile.Crash }) {
		if why := r.opts.Runtime.Refuses(CrashKey, &r.opts); why != "" {
			return c.Errorf("kind", "`kind` cannot be honoured: %s", why)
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
		return len(c.Extra().Scrub) == 0
	case "normalize":
		return c.Extra().Normalize == 0
	case "tree":
		return len(c.Extra().Tree) == 0
	case "expect":
		return len(c.Extra().Expect) == 0
	case "arguments":
		return len(c.Arguments.Keys()) == 0
	case "stdin":
		return !anyStep(c, func(s casefile.Step) bool { return s.Stdin != "" })
	case "stdinFile":
		return !anyStep(c, func(s casefile.Step) bool { return s.StdinFile != "" })
	}
	return false
}

// setsItself reports whether a key of c stands in f's own header.
func setsItself(f *File, c *casefile.Case, key string) bool {
	var at *casefile.Error
	return errors.As(c.Errorf(key, ""), &at) && at.Path == f.Path
}

func anyStep(c *casefile.Case, test func(casefile.Step) bool) bool {
	return test(c.Step) || slices.ContainsFunc(c.Steps, test)
}

// refuses says why the suite's settings or the file's role leave a key without effect, or "".
func (r *Runner) refuses(f *File, c *casefile.Case, key string) string {
	writes := key == "files" || key == "outputs" || key == "inputs" && slices.ContainsFunc(c.Inputs, workspace.IsArchive)
	mustFail := func(s casefile.Step) bool { return s.Kind != "" && s.Kind != casefile.Run }
	x := c.Extra()
	writes = writes || key == "tree" && slices.ContainsFunc(x.Tree, func(p header.Place) bool { return p.Root == "" })
	// What Suite.Headers sets for all files passes a source test by, as Suite.Scrub does.
	comparesNothing := f.SourceTest && len(x.Expect) == 0 && setsItself(f, c, key)
	switch {
	case key == "expect" && x.Normalize.Has(normalize.Merge) && slices.ContainsFunc(x.Expect, func(r *expect.Rule) bool { return r.In == expect.Stderr }):
		return "`normalize` has \"merge\", so stderr is part of stdout"
	case r.opts.InPlace && writes:
		return "the suite runs InPlace, and nothing is written into the case's own directory"
	case r.opts.PipeFile && (key == "stdin" || key == "stdinFile"):
		return "the suite has PipeFile, so the case file is standard input"
	case f.SourceTest && key == "tree", comparesNothing && key == "normalize",
		comparesNothing && key == "scrub" && !r.hasHTTP(c): // a tape compares its requests after the scrubs
		return "a source test has no transcript; a file named *_test.tri or under _test is one"
	case f.SourceTest && key == "kind" && anyStep(c, mustFail):
		return "a source test must pass; a refusal or a fault belongs in a transcript case"
	}
	return ""
}
