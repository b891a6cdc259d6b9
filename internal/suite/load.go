package suite

import (
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/transcript"
)

// A file is a case file with its transcript and its selected cases.
type file struct {
	runner.File
	transcript string            // its slash path from the suite's folder
	stored     []transcript.Case // nil if there is none
	byName     map[string]*transcript.Case
	picks      []pick
	hasDeep    bool // any of its cases, picked or not
	started    int  // of its picks; the queue's

	ended, passed atomic.Int64 // of its jobs

	mu       sync.Mutex
	recorded map[string]*transcript.Case // new blocks, written when its last job ends
}

// load reads what discovery found, and selects its cases. It reports a fault
// itself, and the file then has no picks.
func (e *engine) load(found *entry) *file {
	f := &file{File: runner.File{ID: found.path, Path: e.shown(found.path), Abs: e.abs(found.path), Root: e.root}}
	switch {
	case found.err != nil:
		e.fault(f.ID, fmt.Errorf("%s: %w", f.Path, found.err))
	case found.orphan:
		e.offer(ID{Path: f.ID, Fault: true}, func() Outcome { return e.judgeOrphan(f) })
	default:
		if err := e.read(f, found); err != nil {
			f.picks = nil
			e.fault(f.ID, err)
		}
	}
	return f
}

func (e *engine) read(f *file, found *entry) (err error) {
	limit := int64(math.MaxInt64 - 1) // a program's input may have any size
	if strings.HasSuffix(f.ID, ".tri") {
		limit = literal.MaxSource
	}
	if f.Source, err = readUpTo(f.Abs, limit); err != nil {
		return err
	}
	if f.Header, err = casefile.Parse(f.Path, f.Source); err != nil {
		return err
	}
	stem, _ := e.stem(f.ID)
	f.transcript = stem + e.transcriptSuffix()
	f.SourceTest = e.isSourceTest(f)
	switch {
	case f.SourceTest && found.hasTranscript:
		return fmt.Errorf("%s is a source test, which has no transcript: delete %s, or move both out of the tests",
			f.Path, e.shown(f.transcript))
	case !f.SourceTest && !found.hasTranscript && !f.Header.HasHeader && e.isModule(f):
		e.note(func(*Summary) { e.modules = append(e.modules, f.Abs) })
		return nil
	case !f.SourceTest && found.twin != "":
		return fmt.Errorf("%s and %s would share the transcript %s: rename one", f.Path, found.twin, path.Base(f.transcript))
	}
	if err := e.runner.CheckRest(&f.File); err != nil {
		return err
	}
	if err := e.selectCases(f); err != nil || len(f.picks) == 0 || !found.hasTranscript {
		return err
	}
	if f.stored, _, err = e.readTranscript(f.transcript); err != nil {
		return err
	}
	if len(f.stored) > 1 {
		f.byName = make(map[string]*transcript.Case, len(f.stored))
		for i := range f.stored {
			f.byName[f.stored[i].Name] = &f.stored[i]
		}
	}
	return nil
}

// readUpTo reads a file, but of one that is larger than limit only enough for its parser to refuse it.
func readUpTo(name string, limit int64) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(info.Size(), limit+1))
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

// expected returns the stored block of that name, or nil.
func (f *file) expected(name string) *transcript.Case {
	if len(f.stored) == 1 && f.stored[0].Name == name {
		return &f.stored[0]
	}
	return f.byName[name]
}

// place returns the path that decides what f is. A folder above the suite is in it
// only if Dir names it: /home/a, or a CI host's D:\a, is nobody's project.
func (e *engine) place(f *file) string {
	place := "/" + filepath.Base(e.root) + "/" + f.ID
	if !filepath.IsAbs(e.Dir) {
		place = "/" + filepath.ToSlash(filepath.Clean(e.Dir)) + place
	}
	return place
}

func (e *engine) isSourceTest(f *file) bool {
	named := e.File == f.ID && strings.HasSuffix(f.ID, ".tri")
	return runner.NamesTest(e.place(f)) || named && runner.HasBlocks(f.Source)
}

// isModule reports whether f lies where modules do.
func (e *engine) isModule(f *file) bool {
	if !strings.HasSuffix(f.ID, ".tri") {
		return false
	}
	if strings.Contains(e.place(f), "/a/") {
		return true
	}
	tri, embedded := e.Run.Runtime.(*runner.Tri)
	return embedded && slices.ContainsFunc(tri.ModulePath, func(dir string) bool {
		return strings.HasPrefix(f.Abs, dir+string(filepath.Separator))
	})
}
