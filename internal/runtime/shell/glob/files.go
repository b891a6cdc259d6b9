package glob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A search is for the files that one pattern matches.
type search struct {
	Options
	locate func(path string) string
	found  []string
	err    error
}

// Files returns the paths that a pattern matches, in the order of their bytes. If it has no
// wildcard it is no pattern, and no file is looked at. locate says where the system finds a path.
func Files(pattern string, opts Options, locate func(path string) string) (paths []string, isPattern bool, err error) {
	texts := strings.Split(pattern, "/")
	parts := make([]Pattern, len(texts))
	for i, text := range texts {
		parts[i], err = Compile(text, opts)
		if err != nil {
			return nil, true, err
		}
		_, isLiteral := parts[i].Literal()
		isPattern = isPattern || !isLiteral
	}
	if !isPattern {
		return nil, false, nil
	}
	s := &search{Options: opts, locate: locate}
	s.below("", parts)
	slices.Sort(s.found)
	// Bash drops some of the repeated slashes and paths, and keeps others.
	repeats := len(slices.Compact(slices.Clone(s.found))) < len(s.found)
	if len(s.found) > 0 && (repeats || strings.Contains(pattern, "//")) {
		return nil, true, fmt.Errorf("the pattern `%s`", pattern)
	}
	return s.found, true, s.err
}

// below matches the parts in a directory, which is "" or ends in a slash.
func (s *search) below(dir string, parts []Pattern) {
	part, rest := parts[0], parts[1:]
	if name, isLiteral := part.Literal(); isLiteral {
		s.take(dir+name, rest)
		return
	}
	entries, err := os.ReadDir(s.locate(dir + "."))
	if err != nil {
		return // as in bash, what cannot be read has no match
	}
	if s.GlobStar && len(part) == 2 && part[0].star && part[1].star {
		if len(rest) == 0 {
			s.take(dir, nil)
		}
		s.anyDepth(dir, entries, rest)
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		if s.isVisible(name, part) && slices.Contains(part.advance(name, []int{0}, s.NoCaseGlob), len(name)) {
			s.take(dir+name, rest)
		}
	}
}

// isVisible reports whether a pattern may match a name: a leading dot must be asked for.
func (s *search) isVisible(name string, part Pattern) bool {
	if name[0] != '.' || s.DotGlob || part[0].literal == "." {
		return true
	}
	mayBeEmpty := part[0].group == '?' || part[0].group == '*'
	if mayBeEmpty || slices.ContainsFunc(part[0].choices, func(p Pattern) bool { return p[0].literal == "." }) {
		s.err = errors.New("this group in a directory with hidden files")
	}
	return false
}

func (s *search) take(path string, rest []Pattern) {
	if len(rest) > 0 {
		s.below(path+"/", rest)
		return
	}
	if path == "" {
		return
	}
	info, err := os.Lstat(s.locate(path))
	if err == nil && (info.IsDir() || !strings.HasSuffix(path, "/")) {
		s.found = append(s.found, path)
	}
}

// anyDepth matches ** in a directory, and then the rest.
func (s *search) anyDepth(dir string, entries []fs.DirEntry, rest []Pattern) {
	if len(rest) > 0 {
		s.below(dir, rest)
	}
	for _, entry := range entries {
		path := dir + entry.Name()
		if entry.Name()[0] == '.' && !s.DotGlob {
			continue
		}
		if len(rest) == 0 {
			s.found = append(s.found, path)
		}
		inner, err := os.ReadDir(s.locate(path + "/."))
		if err != nil {
			continue
		}
		if !entry.IsDir() { // whether bash follows it depends on its version, and on the rest
			s.err = fmt.Errorf("`**` across the link %s", path)
			return
		}
		s.anyDepth(path+"/", inner, rest)
	}
}
