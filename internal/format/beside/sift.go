package beside

import (
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/format"
)

// A family is the files of one directory that have one stem.
type family struct {
	first, second string   // the names of two case files, or ""
	others        []string // the files that are neither cases nor transcripts
	hasTranscript bool
}

// isClaimed reports whether the family has a case, of this suite or of one that it is told to ignore.
func (f family) isClaimed(s *format.Suite, dir *format.Directory) bool {
	return f.first != "" || slices.ContainsFunc(f.others, func(name string) bool { return s.Ignores(dir.Join(name)) })
}

// Sift implements format.Format.
func (f Format) Sift(s *format.Suite, dirs []format.Directory) (found []format.Entry) {
	uses := sync.OnceValue(func() *usage { return f.survey(s) })
	for i := range dirs {
		dir := &dirs[i]
		families, cases := f.families(s, dir)
		found = slices.Grow(found, len(cases))
		for _, name := range cases {
			stem, _ := f.stem(name)
			own := families[stem]
			entry := format.Entry{Path: dir.Join(name), HasExpectation: own.hasTranscript, Twin: own.first}
			if entry.Twin == name {
				entry.Twin = own.second
			}
			if s.Selects(entry.Path) {
				found = append(found, entry)
			}
		}
		for stem, own := range families {
			if !own.hasTranscript || own.isClaimed(s, dir) || families[f.otherStem(stem)].isClaimed(s, dir) {
				continue
			}
			name := dir.Join(stem + f.suffix())
			if s.Ignores(name) || !s.Selects(name) {
				continue
			}
			others := slices.Concat(own.others, families[f.otherStem(stem)].others)
			if entry, is := uses().orphan(s, dir, name, others); is {
				found = append(found, entry)
			}
		}
	}
	return found
}

// families returns a directory's files by stem, and the names of its cases.
func (f Format) families(s *format.Suite, dir *format.Directory) (families map[string]family, cases []string) {
	families = make(map[string]family, len(dir.Files)/2)
	for _, name := range dir.Files {
		stem, isTranscript := f.stem(name)
		own := families[stem]
		switch {
		case isTranscript:
			own.hasTranscript = true
		case strings.HasSuffix(name, Ext): // another variant's
			continue
		case s.Matches(dir.Join(name)):
			own.first, own.second = name, own.first
			cases = append(cases, name)
		default:
			own.others = append(own.others, name)
		}
		families[stem] = own
	}
	return families, cases
}

// otherStem returns the second way to read a transcript's name: X@Y.expected may
// be of the file X@Y, or of X in the variant Y.
func (f Format) otherStem(stem string) string {
	if at := strings.LastIndexByte(stem, '@'); f.variant == "" && at >= 0 {
		return stem[:at]
	}
	return stem + "@" + f.variant
}
