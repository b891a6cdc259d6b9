// Package raw is the format in which a case has a golden file for each of its streams, and
// one for its status. They contain the bytes and nothing else, as a corpus already has them.
package raw

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A stream is one of the three things that a case gives.
type stream int

const (
	stdout stream = iota
	stderr
	exit
	streams // how many there are
)

// field returns what the user sets for the stream.
func (s stream) field() string { return "Suite.Golden." + [...]string{"Stdout", "Stderr", "Exit"}[s] }

// A Format names the golden files of a case.
type Format struct{ patterns [streams]string }

// New returns the format with these patterns, of which "" is none.
func New(stdoutPattern, stderrPattern, exitPattern string) (Format, error) {
	f := Format{[...]string{stdoutPattern, stderrPattern, exitPattern}}
	for s, pattern := range f.patterns {
		if pattern == "" {
			continue
		}
		f.patterns[s] = path.Clean(pattern)
		if err := check(f.patterns[s]); err != nil {
			return f, fmt.Errorf("%s is %q, but %w", stream(s).field(), pattern, err)
		}
		if other := slices.Index(f.patterns[:s], f.patterns[s]); other >= 0 {
			return f, fmt.Errorf("%s and %s name the same file; for both streams in one, "+
				`set only Stdout, and normalize = ["merge"] in Suite.Headers`, stream(other).field(), stream(s).field())
		}
	}
	return f, nil
}

func check(pattern string) error {
	dir, base := path.Split(pattern)
	before, after, _ := around(base)
	switch {
	case path.IsAbs(pattern) || strings.ContainsAny(pattern, `\:`):
		return errors.New("it must be a path with slashes, from the case's directory")
	case strings.ContainsAny(dir+before+after, "{}*?"):
		return errors.New("it may have only one {stem} or {file}, in its last element, and no wildcard")
	case before+after == "" || base == "." || base == "..":
		return errors.New("a golden file needs something in its name that tells it from a case, as in {stem}.golden")
	}
	return nil
}

// around returns what stands before and after the placeholder of a name, and that placeholder.
func around(name string) (before, after, placeholder string) {
	for _, placeholder := range []string{"{stem}", "{file}"} {
		if before, after, found := strings.Cut(name, placeholder); found {
			return before, after, placeholder
		}
	}
	return name, "", ""
}

// namesFor returns the golden files of a case file, with "" for a stream that has no pattern.
func (f Format) namesFor(file string) (names [streams]string) {
	base := path.Base(file)
	values := map[string]string{"{file}": base, "{stem}": strings.TrimSuffix(base, path.Ext(base))}
	for s, pattern := range f.patterns {
		if pattern != "" {
			before, after, placeholder := around(pattern)
			names[s] = path.Join(path.Dir(file), before+values[placeholder]+after)
		}
	}
	return names
}

// looksGolden reports whether a file is named as the golden file of some case would be.
func (f Format) looksGolden(name string) bool {
	return slices.ContainsFunc(f.patterns[:], func(pattern string) bool {
		dir, base := path.Split(pattern)
		for strings.HasPrefix(dir, "../") {
			dir = dir[len("../"):]
		}
		ownDir, own := path.Split(name)
		before, after, placeholder := around(base)
		fits := own == base
		if placeholder != "" {
			rest, ok := strings.CutPrefix(own, before)
			fits = ok && strings.HasSuffix(rest, after)
		}
		return pattern != "" && fits && strings.HasSuffix("/"+ownDir, "/"+dir)
	})
}

// Glob implements format.Format.
func (Format) Glob() string { return "**/*.tri" }

// Role implements format.Format. A corpus has no source tests, whatever its directories are called.
func (Format) Role(*runner.File) runner.Role { return runner.Compared }

// Read implements format.Format.
func (f Format) Read(s *format.Suite, file *runner.File) (_ header.Header, _ format.Opener, err error) {
	file.Source, err = disk.Read(file.Abs, file.Path, format.MaxCaseFile)
	if err != nil {
		return header.Header{}, nil, err
	}
	open := func(*format.Entry) (format.Document, error) { return f.open(s, file) }
	return header.Find(file.Path, file.Source), open, nil
}

func (f Format) open(s *format.Suite, file *runner.File) (format.Document, error) {
	if file.Header.Named {
		return nil, fmt.Errorf("%s: `cases` cannot be honoured: under Suite.Golden, a file is one case", file.Path)
	}
	c := file.Header.Case(0)
	for _, key := range []string{"steps", "outputs", "tree"} {
		if slices.Contains(c.Keys(), key) {
			return nil, c.Errorf(key, "`%s` cannot be honoured: Suite.Golden has files only for the streams of one run", key)
		}
	}
	names := f.namesFor(file.ID)
	file.Verbatim = true
	file.IsExpectation = func(name string) bool { return slices.Contains(names[:], name) }
	d := &document{file: file}
	for of, name := range names {
		if name != "" {
			d.goldens = append(d.goldens, golden{of: stream(of), abs: s.Abs(name), shown: s.Shown(name)})
		}
	}
	return d, nil
}
