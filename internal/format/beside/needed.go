package beside

import (
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/format"
)

// Needed returns what reports whether one of these cases may read a file of the suite: as an
// input, or through a link. It serves the formats that find their cases in another way.
func Needed(s *format.Suite, cases []string) func(name string) bool {
	u := &usage{linked: map[string]bool{}, named: map[string]bool{}}
	u.take(".", s.Inputs...)
	for _, name := range cases {
		u.readHeader(s, name)
	}
	for _, dir := range s.Whole() {
		for _, link := range dir.Links {
			target, _ := filepath.EvalSymlinks(s.Abs(dir.Join(link))) // a dead one leads to no file
			u.linked[target] = true
		}
	}
	return func(name string) bool {
		resolved, _ := filepath.EvalSymlinks(s.Abs(name)) // likewise
		isInput := slices.ContainsFunc(u.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
		return u.named[name] || isInput || u.linked[resolved]
	}
}
