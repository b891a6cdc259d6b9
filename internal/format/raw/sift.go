package raw

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
)

// A corpus is all the files of a suite. A pattern may lead to any directory, so it is
// the same whatever is selected.
type corpus struct {
	exists  map[string]bool
	cases   []string
	goldens []string            // what is named as a golden file is, and not ignored
	owners  map[string][]string // of each golden file, the cases that have it
	spared  map[string]bool     // the golden files that ignored files would have
	stems   map[string]string   // of the golden files that other files would have, such a file
}

func (f Format) survey(s *format.Suite) *corpus {
	c := &corpus{
		exists: map[string]bool{}, owners: map[string][]string{}, spared: map[string]bool{}, stems: map[string]string{},
	}
	for _, dir := range s.Whole() {
		for _, base := range dir.Files {
			name := dir.Join(base)
			c.exists[name] = true
			if f.looksGolden(name) { // so Match may be as wide as "*"
				if !s.Ignores(name) {
					c.goldens = append(c.goldens, name)
				}
				continue
			}
			isCase := s.Matches(name)
			if isCase {
				c.cases = append(c.cases, name)
			}
			for _, own := range f.namesFor(name) {
				switch {
				case isCase && own != "":
					c.owners[own] = append(c.owners[own], name)
				case s.Ignores(name):
					c.spared[own] = true
				default:
					c.stems[own] = name
				}
			}
		}
	}
	return c
}

// Sift implements format.Format.
func (f Format) Sift(s *format.Suite, _ []format.Directory) (found []format.Entry) {
	c := f.survey(s)
	for _, name := range c.cases {
		if s.Selects(name) {
			found = append(found, f.entry(c, name))
		}
	}
	isNeeded := sync.OnceValue(func() func(string) bool { return beside.Needed(s, c.cases) })
	for _, name := range c.goldens {
		if c.owners[name] != nil || c.spared[name] || !s.Selects(name) {
			continue
		}
		const what = "orphan: no case of this suite has this golden file"
		orphan := format.Entry{Path: name, Orphan: true}
		switch other := c.stems[name]; {
		case other != "":
			orphan.Err = fmt.Errorf("%s: bring its case back, or delete it; if %s is a case of another suite, add %s",
				what, path.Base(other), fmt.Sprintf(s.IgnoreForm, other))
		case s.Matches(name):
			orphan.Err = fmt.Errorf("%s, but Suite.Match names it too, so it may be an input and is never pruned: "+
				"delete it, or give Suite.Golden patterns that name no case", what)
		case isNeeded()(name):
			orphan.Err = fmt.Errorf("%s, but a case may read it, so it is never pruned: delete it, or add %s",
				what, fmt.Sprintf(s.IgnoreForm, name))
		default:
			orphan.Err = errors.New(what + ": bring its case back, delete it, or run go test with -gate.prune")
			orphan.Prunable = true
		}
		found = append(found, orphan)
	}
	return found
}

func (f Format) entry(c *corpus, name string) format.Entry {
	entry := format.Entry{Path: name}
	for of, own := range f.namesFor(name) {
		entry.HasExpectation = entry.HasExpectation || c.exists[own]
		if own != "" && !fs.ValidPath(own) {
			entry.Err = fmt.Errorf("%s leads out of the suite's directory; make Dir one that contains both", stream(of).field())
		}
		if owners := c.owners[own]; len(owners) > 1 {
			entry.Err = fmt.Errorf("%s would share the golden file %s: rename one, or use {file} in %s",
				strings.Join(slices.Sorted(slices.Values(owners)), " and "), path.Base(own), stream(of).field())
		}
	}
	return entry
}
