package engine

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A file is a case file with its expectations and its selected cases.
type file struct {
	runner.File
	name    string // as in its Entry
	doc     format.Document
	stored  format.Recorder // doc, if an update can record its results; otherwise nil
	picks   []pick
	hasDeep bool // any of its cases, picked or not
	leading int  // of its picks, those that failed last time
	started int  // of its picks; only the queue uses it

	ended, passed atomic.Int64 // of its jobs

	headerLines [2]int // the first and the last

	complete bool // its only case has written it

	mu    sync.Mutex
	edits []change.Edit // of named cases, applied together when the last job ends

	wanted  *expect.Want  // what its comments expect
	wantFor **expect.Rule // by the list of rules that starts here
}

func (e *engine) newFile(name string) *file {
	return &file{File: runner.File{
		File: workspace.File{ID: name, Abs: e.suite.Abs(name), Root: e.suite.Root},
		Path: e.suite.Shown(name), Place: e.placeOf(name), Named: e.File == name, Suite: e.allCases,
	}}
}

// load reads what discovery found, and selects its cases. It reports a fault
// itself, and the file then has no picks.
func (e *engine) load(entry *format.Entry) *file {
	f := e.newFile(entry.Path)
	f.name, f.HasExpectation = entry.Name, entry.HasExpectation
	switch {
	case entry.Prunable && e.Prune:
		e.offer(outcome.ID{Path: f.ID, Fault: true}, func() outcome.Outcome { return pruneFile(f) })
	case entry.Err != nil:
		e.fault(f, fmt.Errorf("%s: %w", f.Path, entry.Err))
	default:
		if err := e.read(f, entry); err != nil {
			f.picks = nil
			e.fault(f, err)
		} else {
			e.failures.ClearFailure(f.Abs, faultPart)
		}
	}
	return f
}

// readHeader reads a file, and its header over what the suite sets for it.
func (e *engine) readHeader(f *file) (format.Opener, error) {
	found, open, err := e.Format.Read(&e.suite, &f.File)
	if err != nil {
		return nil, err
	}
	under, err := e.under(f.ID)
	if err != nil {
		return nil, err
	}
	f.headerLines = [2]int{found.First, found.Last}
	if found.Stray != nil {
		f.LateHeader = fmt.Errorf("%s:%w", f.Path, found.Stray)
	}
	f.Header, err = found.Over(under)
	return open, err
}

// read opens a file, picks its cases, and loads the expectations if there is a use for them.
func (e *engine) read(f *file, entry *format.Entry) error {
	open, err := e.readHeader(f)
	if err != nil {
		return err
	}
	f.Role = e.Format.Role(&f.File)
	f.Role, err = e.Run.Runtime.Role(&f.File, &e.Run)
	if err != nil {
		return err
	}
	if f.Role == runner.Module {
		e.note(func(s *Summary) { s.Modules = append(s.Modules, f.Abs) })
		return nil
	}
	f.doc, err = open(entry)
	if err != nil {
		return err
	}
	f.stored, _ = f.doc.(format.Recorder)
	if partial, ok := f.doc.(format.Partial); ok {
		left := partial.NotRun()
		e.note(func(s *Summary) {
			s.NotRun.Files, s.NotRun.Blocks = s.NotRun.Files+left.Files, s.NotRun.Blocks+left.Blocks
		})
	}
	if err := e.selectCases(f); err != nil {
		return err
	}
	if len(f.picks) > 0 {
		return f.doc.Load()
	}
	// A selection that names no case of the file may name one of its orphans.
	picksInside := e.Case != "" || e.Filter.Match(f.ID) == testname.Inside
	if picksInside && f.doc.Load() == nil {
		e.complete(f)
	}
	return nil
}

// judgesItself reports whether nothing is stored for the file's cases. Only such a case
// can be run in part, block by block: a stored result is that of a whole run.
func (f *file) judgesItself() bool { return f.stored == nil }

// placeOf returns the path that decides what a file is. Many projects keep the inputs of their
// program in a directory _test, since Go ignores that. So if all of such a suite lies in one, that
// does not make its cases source tests, of which no output would be compared.
func (e *engine) placeOf(name string) string {
	place := e.place + name
	if !e.runsPrograms {
		return place
	}
	own := len(e.place)
	for _, glob := range e.Match {
		base, _ := doublestar.SplitPattern(glob)
		if !strings.Contains("/"+base+"/", "/_test/") {
			own = len(e.place)
			break
		}
		if strings.HasPrefix(name, base+"/") {
			own = len(e.place + base + "/")
		}
	}
	return strings.ReplaceAll(place[:own], "_test/", "test/") + place[own:]
}

// placeOfSuite returns the start of the path that decides what a file is. A directory
// above the suite is in it only if dir names it: /home/a, or a CI host's D:\a, is
// nobody's project.
func placeOfSuite(dir, root string) string {
	place := "/" + filepath.Base(root) + "/"
	if !filepath.IsAbs(dir) {
		place = "/" + filepath.ToSlash(filepath.Clean(dir)) + place
	}
	return place
}
