package beside

import (
	"errors"
	"strings"

	"github.com/trigate/trigate/internal/format"
)

// A family is the files of one directory that have one stem.
type family struct {
	first, second string // the names of two case files, or ""
	hasFile       bool   // any file has the stem, a case or not
	hasTranscript bool
}

// Sift implements format.Format.
func (f Format) Sift(s *format.Suite, dirs []format.Directory) (found []format.Entry) {
	for i := range dirs {
		dir := &dirs[i]
		families, cases := f.families(s, dir)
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
			if own.hasFile || families[f.otherStem(stem)].hasFile {
				continue
			}
			if name := dir.Join(stem + f.suffix()); !s.Ignores(name) && s.Selects(name) {
				found = append(found, orphan(s, name))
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
			own.first, own.second, own.hasFile = name, own.first, true
			cases = append(cases, name)
		default:
			own.hasFile = true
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

func orphan(s *format.Suite, name string) format.Entry {
	const what = "orphan: no file beside this transcript has its stem"
	if stored, err := read(s.Abs(name), name); err != nil || stored == nil {
		return format.Entry{Path: name, Orphan: true,
			Err: errors.New(what + ", and it does not parse as a transcript, so it is never pruned: delete it or ignore it")}
	}
	return format.Entry{Path: name, Orphan: true, Prunable: true,
		Err: errors.New(what + ": bring its case back, delete it, or run go test with -gate.prune")}
}
