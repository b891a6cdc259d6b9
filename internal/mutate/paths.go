package mutate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Pattern names files to mutate: a file, a directory, a directory and all below
// it, or else Go packages by their import path.
type Pattern struct {
	Text      string // as the user wrote it
	File, Dir string // at most one is set
	Recursive bool   // it ends in /...
}

func parsePattern(text string) (Pattern, error) {
	path, recursive := strings.CutSuffix(filepath.ToSlash(text), "/...")
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	isPath := strings.HasPrefix(text, ".") || filepath.IsAbs(text) || filepath.Ext(text) == ".go" || filepath.Ext(text) == ".tri"
	switch {
	case err == nil && info.IsDir():
		return Pattern{Text: text, Dir: path, Recursive: recursive}, nil
	case err == nil && !recursive:
		return Pattern{Text: text, File: path}, nil
	case isPath:
		return Pattern{}, fmt.Errorf("%s: no such file or directory", text)
	}
	return Pattern{Text: text}, nil
}

// find opens the files that the patterns name, in the order of their paths.
func (o Options) find(ctx context.Context, patterns []string) ([]*Source, error) {
	var paths []string
	for _, text := range patterns {
		found, err := o.match(ctx, text)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s names only tests and generated files", strings.Join(patterns, " "))
	}
	slices.Sort(paths)
	var sources []*Source
	opened := map[string]bool{}
	for _, path := range paths {
		s, err := Open(path)
		if err != nil {
			return nil, err
		}
		// Patterns may overlap, and links may lead to one file by several paths.
		if !opened[s.Resolved] {
			opened[s.Resolved] = true
			sources = append(sources, s)
		}
	}
	return sources, nil
}

// withoutExcluded returns the files to mutate, and notes in r a glob that leaves out none.
func (c *Campaign) withoutExcluded(r *Report) []*Source {
	current, _ := os.Getwd()
	matches := func(glob string, s *Source) bool {
		name, err := filepath.Rel(current, s.Abs)
		if err != nil || filepath.IsAbs(glob) {
			name = s.Abs
		}
		return MatchGlob(glob, name)
	}
	sources := slices.Clone(c.Scope)
	for _, glob := range c.Exclude {
		isExcluded := func(s *Source) bool { return matches(glob, s) }
		if len(c.Scope) > 0 && !slices.ContainsFunc(c.Scope, isExcluded) {
			r.Notes = append(r.Notes, "--exclude "+glob+" matches none of the files")
		}
		sources = slices.DeleteFunc(sources, isExcluded)
	}
	return sources
}

// MatchGlob reports whether a glob names a file or a directory above it. A glob without
// a slash matches at any depth.
func MatchGlob(glob, name string) bool {
	glob = strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(glob), "/..."), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob, name = strings.TrimPrefix(glob, "./"), filepath.ToSlash(name)
	itself, _ := doublestar.Match(glob, name) // a bad glob matches nothing
	above, _ := doublestar.Match(glob+"/*/**", name)
	return itself || above
}

func (o Options) match(ctx context.Context, text string) (paths []string, err error) {
	p, err := parsePattern(text)
	if err != nil {
		return nil, err
	}
	if p.File != "" {
		language := o.language(p.File)
		if language == nil {
			return nil, unknownSyntax(p.File)
		}
		return language.Find(ctx, p)
	}
	for _, language := range o.Languages {
		found, err := language.Find(ctx, p)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s matches no Go package and no .tri module with code to mutate", text)
	}
	return paths, nil
}

func unknownSyntax(path string) error {
	return fmt.Errorf("%s is neither Go nor .tri, so its syntax is unknown: write its mutants with tri mutate plant", path)
}
