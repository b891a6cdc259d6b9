package beside

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A usage is what the whole suite shows about the files that are not its cases.
// Finding it out reads every header, so it is done only if a transcript has no case.
type usage struct {
	linked map[string]bool // the resolved paths that some link leads to
	named  map[string]bool // the slash paths that a case takes as input by name
	globs  []string        // and the globs and directories by which it takes others

	// By extension:
	besideCase map[string]bool // a case has such a file with its own stem
	inputs     map[string]int  // how many such files are named as inputs
	unmatched  map[string]int  // how many have a transcript, and are no case of this suite
}

func (f Format) survey(s *format.Suite) *usage {
	u := &usage{
		linked: map[string]bool{}, named: map[string]bool{},
		besideCase: map[string]bool{}, inputs: map[string]int{}, unmatched: map[string]int{},
	}
	u.take(".", s.Inputs...)
	recorded := map[string]bool{} // the files that have a transcript and are no case
	for _, dir := range s.Whole() {
		for _, link := range dir.Links {
			if target, err := filepath.EvalSymlinks(s.Abs(dir.Join(link))); err == nil {
				u.linked[target] = true
			}
		}
		families, cases := f.families(s, &dir)
		for _, name := range cases {
			u.readHeader(s, dir.Join(name))
		}
		for _, own := range families {
			for _, other := range own.others {
				if own.first != "" {
					u.besideCase[path.Ext(other)] = true
				} else if own.hasTranscript {
					u.unmatched[path.Ext(other)]++
					recorded[dir.Join(other)] = true
				}
			}
		}
	}
	for name := range u.named {
		if !recorded[name] {
			u.inputs[path.Ext(name)]++
		}
	}
	return u
}

// headerOf returns a file's header, or nil. What is wrong with one is reported when it is loaded.
func headerOf(s *format.Suite, name string) *casefile.File {
	source, err := disk.Read(s.Abs(name), name, literal.MaxSource)
	if err != nil {
		return nil
	}
	under, _ := s.Under(name)
	parsed, _ := header.Find(name, source).Over(under)
	return parsed
}

func (u *usage) readHeader(s *format.Suite, name string) {
	parsed := headerOf(s, name)
	for i := 0; parsed != nil && i < parsed.Len(); i++ {
		c := parsed.Case(i)
		u.take(path.Dir(name), c.Inputs...)
		for _, step := range slices.Concat([]casefile.Step{c.Step}, c.Steps) {
			if step.StdinFile != "" {
				u.take(path.Dir(name), step.StdinFile)
			}
		}
	}
}

// take notes inputs, which are named from dir.
func (u *usage) take(dir string, inputs ...string) {
	for _, input := range inputs {
		name := path.Join(dir, input)
		if !u.named[name] {
			u.named[name] = true
			u.globs = append(u.globs, name, path.Join(name, "**"))
		}
	}
}

// orphan judges a transcript that no case of this suite has. The others are the
// files beside it that have its stem.
func (u *usage) orphan(s *format.Suite, dir *format.Directory, name string, others []string) (entry format.Entry, is bool) {
	entry = format.Entry{Path: name, Orphan: true}
	if u.named[name] || u.isLinkedTo(s, dir, name) {
		return entry, false
	}
	if len(others) > 0 {
		entry.Err = u.strandedBy(s, dir, others)
		return entry, entry.Err != nil
	}
	const what = "orphan: no file beside this transcript has its stem"
	stored, err := read(s.Abs(name), name)
	switch {
	case err != nil || stored == nil:
		entry.Err = errors.New(what + ", and it does not parse as a transcript, so it is never pruned: delete it or ignore it")
	case slices.ContainsFunc(u.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }):
		entry.Err = errors.New(what + ", and it is among a case's inputs, so it is never pruned: delete it or ignore it")
	default:
		entry.Err, entry.Prunable = errors.New(what+": bring its case back, delete it, or run go test with -gate.prune"), true
	}
	return entry, true
}

// isLinkedTo reports whether another file of the suite is a link to this one.
func (u *usage) isLinkedTo(s *format.Suite, dir *format.Directory, name string) bool {
	resolved, err := filepath.EvalSymlinks(s.Abs(name))
	return err == nil && u.linked[resolved] && !slices.Contains(dir.Links, path.Base(name))
}

// strandedBy says why none of the files that have a transcript's stem is its case.
// It returns nil if one may be the case of another suite in the same directory.
// That is inferred, so such an orphan is never pruned.
func (u *usage) strandedBy(s *format.Suite, dir *format.Directory, others []string) error {
	for _, other := range others {
		ext := path.Ext(other)
		meant := dir.Join(strings.TrimSuffix(other, ext) + strings.ToLower(ext))
		if s.Matches(meant) && !s.Ignores(dir.Join(other)) {
			return fmt.Errorf("orphan: %s is not run, since its extension is not in lower case: rename it to %s", other, path.Base(meant))
		}
	}
	for _, other := range others {
		// A second suite has more cases of its kind than this one has inputs of it.
		ext := path.Ext(other)
		isOnlyOneAndNamed := u.unmatched[ext] == 1 && u.named[dir.Join(other)]
		kindIsMostlyInputs := u.inputs[ext] >= u.unmatched[ext]
		isInput := u.besideCase[ext] || isOnlyOneAndNamed || kindIsMostlyInputs
		if !isInput || s.Ignores(dir.Join(other)) {
			return nil
		}
		if parsed := headerOf(s, dir.Join(other)); parsed != nil && parsed.HasHeader {
			return nil
		}
	}
	return fmt.Errorf("orphan: its case file is gone, and %s is only an input, like other %s files of this suite: "+
		"bring the case back or delete both; if they are another suite's, list them in Suite.Ignore", others[0], path.Ext(others[0]))
}
