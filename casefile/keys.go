package casefile

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/lang/literal"
)

// setAll reads the keys of one level of a header over the values that c has.
func (c *Case) setAll(s scope, level header.Level, errs *errorList) {
	if f := s.value.Field("stdinFile"); f != nil && s.value.Field("stdin") != nil {
		errs.add(s.path, f.Pos.Errorf("`stdin` and `stdinFile` are both set: keep one"))
	}
	for i := range s.value.Fields {
		f := &s.value.Fields[i]
		key, err := header.Lookup(f, level)
		if err == nil && key.Read != nil {
			extra := c.ownExtra()
			extra.Path, extra.Under = s.path, c.under.extra
			err = key.Read(extra, f)
		}
		if err == nil {
			err = c.set(s.path, f)
		}
		errs.add(s.path, err)
	}
}

// ownExtra replaces c's extra values, which other cases may share, by a copy to change.
func (c *Case) ownExtra() *header.Extra {
	own := *c.Extra()
	c.extra = &own
	return c.extra
}

// set fills the exported field of a key, if it has one. The caller reads cases and steps.
func (c *Case) set(path string, f *literal.Field) (err error) {
	switch f.Name {
	case "name":
		c.Name, err = header.Text(f)
	case "arguments":
		c.Arguments, err = Chest{path, &f.Value}, f.Check("chest")
	case "files":
		c.Files = make([]WorkFile, len(c.extra.Files))
		for i, file := range c.extra.Files {
			c.Files[i] = WorkFile{file.Name, file.Content}
		}
	case "inputs":
		c.Inputs, err = header.TextsWhere(f, isRelativeGlob, "a relative path or glob")
	case "outputs":
		c.Outputs, err = header.TextsWhere(f, isLocalGlob, "a path or glob inside the work directory")
	case "scrub":
		c.Scrub = []Scrub{}
		for pattern, with := range c.extra.Scrub.Literals {
			c.Scrub = append(c.Scrub, Scrub{pattern, with})
		}
	case "requires":
		c.Requires, err = host.Requirements(f)
		c.Requires = slices.Concat(c.under.Requires, c.Requires)
	case "class":
		c.Class, err = header.OneOf(f, Bounded, Battery, Provisioned)
	case "pool":
		c.Pool, err = header.Text(f)
	case "timeout":
		var ns int64
		ns, err = f.Positive("duration")
		c.Timeout = time.Duration(ns)
	case "memoryCeiling":
		c.MemoryCeiling, err = f.Positive("u64")
	case "tape":
		c.Tape, err = header.Word(f)
	case "tapeDigest":
		c.TapeDigest, err = header.Word(f)
	default:
		err = c.Step.set(f)
	}
	return err
}

func (s *Step) set(f *literal.Field) (err error) {
	switch f.Name {
	case "args":
		s.Args, err = f.Texts()
	case "stdin":
		s.StdinFile = ""
		s.Stdin, err = header.Text(f)
	case "stdinFile":
		s.Stdin = ""
		s.StdinFile, err = header.Word(f)
	case "env":
		var env []string
		env, err = f.Environ()
		s.Env = slices.Concat(s.Env, env)
	case "kind":
		s.Kind, err = header.OneOf(f, Run, Refuse, Fault, Crash)
	}
	return err
}

func isRelativeGlob(glob string) bool {
	return glob != "" && !strings.HasPrefix(glob, "/") && !filepath.IsAbs(glob) && doublestar.ValidatePattern(glob)
}

func isLocalGlob(glob string) bool { return isRelativeGlob(glob) && filepath.IsLocal(glob) }
