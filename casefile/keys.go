package casefile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/literal"
)

// The keys that each level of a header may set.
var (
	stepKeys   = []string{"args", "stdin", "stdinFile", "env", "kind"}
	sharedKeys = slices.Concat([]string{"arguments"}, stepKeys, []string{
		"steps", "files", "inputs", "outputs", "scrub", "requires",
		"class", "pool", "timeout", "memoryCeiling", "tape", "tapeDigest",
	})
	caseKeys = slices.Concat([]string{"name"}, sharedKeys)
	fileKeys = slices.Concat([]string{"schemaVersion", "cases"}, sharedKeys)
)

func (c *Case) setAll(scope *literal.Value, allowed []string) error {
	if f := scope.Field("stdinFile"); f != nil && scope.Field("stdin") != nil {
		return f.Pos.Errorf("`stdin` and `stdinFile` are both set: keep one")
	}
	for i := range scope.Fields {
		f := &scope.Fields[i]
		if !slices.Contains(allowed, f.Name) {
			return f.Unknown(allowed)
		}
		if err := c.set(f); err != nil {
			return err
		}
	}
	return nil
}

// set reads one key. The caller reads schemaVersion, cases and steps.
func (c *Case) set(f *literal.Field) (err error) {
	switch f.Name {
	case "name":
		c.Name, err = text(f)
	case "arguments":
		c.Arguments, err = Chest{c.path, &f.Value}, f.Check("chest")
	case "files":
		c.Files, err = pairs(f, "name", "content", workFile)
	case "inputs":
		c.Inputs, err = textsWhere(f, isRelativeGlob, "a relative path or glob")
	case "outputs":
		c.Outputs, err = textsWhere(f, isLocalGlob, "a path or glob inside the work folder")
	case "scrub":
		c.Scrub, err = pairs(f, "pattern", "with", scrub)
	case "requires":
		c.Requires, err = f.Requirements()
	case "class":
		c.Class, err = oneOf(f, Bounded, Battery, Provisioned)
	case "pool":
		c.Pool, err = text(f)
	case "timeout":
		var ns int64
		ns, err = f.Positive("duration")
		c.Timeout = time.Duration(ns)
	case "memoryCeiling":
		c.MemoryCeiling, err = f.Positive("u64")
	case "tape":
		c.Tape, err = word(f)
	case "tapeDigest":
		c.TapeDigest, err = word(f)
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
		s.Stdin, err = text(f)
	case "stdinFile":
		s.Stdin = ""
		s.StdinFile, err = word(f)
	case "env":
		var env []string
		env, err = f.Environ()
		s.Env = slices.Concat(s.Env, env)
	case "kind":
		s.Kind, err = oneOf(f, Run, Refuse, Fault)
	}
	return err
}

func text(f *literal.Field) (string, error) { return f.Value.Text, f.Check("text") }

// word reads a text that, if it were empty, would silently mean that the key is not set.
func word(f *literal.Field) (string, error) {
	t, err := text(f)
	if err == nil && t == "" {
		err = f.Value.Pos.Errorf("`%s` is empty: fill it in, or remove the key", f.Name)
	}
	return t, err
}

func oneOf[T ~string](f *literal.Field, choices ...T) (T, error) {
	choice, err := text(f)
	if err == nil && !slices.Contains(choices, T(choice)) {
		err = f.Value.Pos.Errorf("`%s`: found %q, want one of %q", f.Name, choice, choices)
	}
	return T(choice), err
}

func textsWhere(f *literal.Field, valid func(string) bool, want string) ([]string, error) {
	texts, err := f.Texts()
	for i, t := range texts {
		if !valid(t) {
			return nil, f.Value.Fields[i].Pos.Errorf("`%s`: found %q, want %s", f.Name, t, want)
		}
	}
	return texts, err
}

func isRelativeGlob(glob string) bool {
	return glob != "" && !strings.HasPrefix(glob, "/") && !filepath.IsAbs(glob) && doublestar.ValidatePattern(glob)
}

func isLocalGlob(glob string) bool { return isRelativeGlob(glob) && filepath.IsLocal(glob) }

// pairs reads a chest[] whose entries each have exactly two text fields.
func pairs[T any](f *literal.Field, first, second string, build func(a, b *literal.Value) (T, error)) ([]T, error) {
	if err := f.Check("chest[]"); err != nil {
		return nil, err
	}
	keys := []string{first, second}
	list := make([]T, len(f.Value.Fields))
	for i := range list {
		entry := &f.Value.Fields[i].Value
		for _, field := range entry.Fields {
			if !slices.Contains(keys, field.Name) {
				return nil, field.Unknown(keys)
			}
			if err := field.Check("text"); err != nil {
				return nil, err
			}
		}
		if len(entry.Fields) != len(keys) {
			return nil, entry.Pos.Errorf("an entry of `%s` needs both `%s` and `%s`", f.Name, first, second)
		}
		var err error
		if list[i], err = build(&entry.Field(first).Value, &entry.Field(second).Value); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func workFile(name, content *literal.Value) (WorkFile, error) {
	if !filepath.IsLocal(name.Text) {
		return WorkFile{}, name.Pos.Errorf("`files`: found %q, want a path inside the work folder", name.Text)
	}
	return WorkFile{name.Text, content.Text}, nil
}

func scrub(pattern, with *literal.Value) (Scrub, error) {
	re, err := regexp.Compile(pattern.Text)
	if err != nil {
		return Scrub{}, pattern.Pos.Errorf("`scrub`: %v", err)
	}
	return Scrub{re, with.Text}, nil
}
