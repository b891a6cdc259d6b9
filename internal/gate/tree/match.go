package tree

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A Matcher tells by a file's name alone whether Glob would find it for one of
// some patterns. Unlike Glob, it cannot miss a file that a running leaf has just made.
type Matcher []matchRule

type matchRule struct {
	base string // an absolute path, without wildcards
	rest string // the glob below it, or "" if the pattern has no wildcards
}

// Matcher returns the matcher of the patterns.
func (t *Tree) Matcher(patterns []string) Matcher {
	m := make(Matcher, len(patterns))
	for i, pattern := range patterns {
		base, rest := doublestar.SplitPattern(path.Clean(pattern))
		if !strings.ContainsAny(rest, `*?[{\`) {
			base, rest = path.Join(base, rest), ""
		}
		m[i] = matchRule{strings.TrimSuffix(t.Abs(base), string(filepath.Separator)), rest}
	}
	return m
}

// Touches reports whether a pattern names the file at an absolute path, or starts below it.
func (m Matcher) Touches(file string) bool {
	return m.Match(file) || slices.ContainsFunc(m, func(rule matchRule) bool { return disk.Within(rule.base, file) })
}

// Match reports whether a pattern names the file at an absolute path, or a directory above it.
func (m Matcher) Match(file string) bool {
	for _, rule := range m {
		below, ok := strings.CutPrefix(file, rule.base)
		endsAtBoundary := below == "" || below[0] == filepath.Separator
		if !ok || !endsAtBoundary {
			continue
		}
		switch {
		case rule.rest == "":
			return true
		case below != "":
			name := filepath.ToSlash(below[1:])
			if doublestar.MatchUnvalidated(rule.rest, name) || doublestar.MatchUnvalidated(rule.rest+"/**", name) {
				return true
			}
		}
	}
	return false
}
