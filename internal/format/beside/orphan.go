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
	cases  []string        // of this suite
}

func (f Format) survey(s *format.Suite) *usage {
	u := &usage{linked: map[string]bool{}, named: map[string]bool{}}
	u.take(".", s.Inputs...)
	for _, dir := range s.Whole() {
		for _, link := range dir.Links {
			if target, err := filepath.EvalSymlinks(s.Abs(dir.Join(link))); err == nil {
				u.linked[target] = true
			}
		}
		_, cases := f.families(s, &dir)
		for _, name := range cases {
			u.cases = append(u.cases, dir.Join(name))
			u.readHeader(s, dir.Join(name))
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
		return entry, true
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

// strandedBy says why none of the files that have a transcript's stem is its case. One may be
// that of another suite, so such an orphan is never pruned.
func (u *usage) strandedBy(s *format.Suite, dir *format.Directory, others []string) error {
	for _, other := range others {
		ext := path.Ext(other)
		meant := dir.Join(strings.TrimSuffix(other, ext) + strings.ToLower(ext))
		if s.Matches(meant) {
			return fmt.Errorf("orphan: %s is not run, since its extension is not in lower case: rename it to %s", other, path.Base(meant))
		}
	}
	return fmt.Errorf("orphan: no case of this suite has this transcript: bring its case back, or delete it; "+
		"if %s is a case of another suite, add %s", others[0], fmt.Sprintf(s.IgnoreForm, u.globFor(dir, others[0])))
}

// globFor returns the widest glob for a file and its like that leaves this suite its cases.
func (u *usage) globFor(dir *format.Directory, name string) string {
	ext := path.Ext(name)
	for _, glob := range []string{"**/*" + ext, dir.Join("*" + ext)} {
		takes := func(own string) bool { return doublestar.MatchUnvalidated(glob, own) }
		if ext != "" && !slices.ContainsFunc(u.cases, takes) {
			return glob
		}
	}
	return dir.Join(name)
}
