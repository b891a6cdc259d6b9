package script

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// A suite is what the scripts of one Run share.
type suite struct {
	t      *testing.T
	params testscript.Params
	record Record
	dir    string // the working directory at the start

	settings plugin.Settings
	pending  *change.Store
	reporter *render.Reporter
	root     *root
	pools    map[string]*sync.Mutex

	mu      sync.Mutex
	verdict verdict.Verdict
	skips   int // the scripts that skipped, and are no hold
}

// start starts a subtest for each script that is selected.
func (s *suite) start() (err error) {
	s.t.Helper()
	if s.settings, err = plugin.ReadSettings(); err != nil {
		return err
	}
	if s.settings.Update || s.settings.Prune || s.params.UpdateScripts {
		gotest.ForbidCaching() // a cached pass would write nothing
	}
	s.pending, s.reporter, s.pools = s.settings.Store(), s.settings.Reporter(), map[string]*sync.Mutex{}
	filter, err := testname.GoTest(s.t.Name(), s.settings.Run, s.settings.Skip)
	if err != nil {
		return err
	}
	if s.dir, err = os.Getwd(); err != nil {
		return err
	}
	scripts, orphans, err := s.find()
	if err != nil {
		return err
	}
	testwork := flag.Lookup("testwork").Value.String() == "true"
	if s.root, err = newRoot("", s.params.WorkdirRoot, s.params.TestWork || testwork); err != nil {
		return err
	}
	if seed := s.settings.Shuffle; seed != nil {
		rand.New(rand.NewPCG(uint64(*seed), 0)).Shuffle(len(scripts), func(i, j int) { scripts[i], scripts[j] = scripts[j], scripts[i] })
	}

	var n tally
	s.t.Cleanup(func() { s.conclude(&n, filter) }) // the scripts run after the test function has returned
	n.found = len(scripts)
	for _, sc := range scripts {
		s.offer(sc, filter, &n)
	}
	for _, path := range orphans {
		s.offerOrphan(path, &n)
	}
	return nil
}

// A tally counts what became of a suite's scripts.
type tally struct{ found, selected, deferred, ran, orphans int }

// find returns the scripts under the names that testscript gives them, and the
// transcripts in Params.Dir that belong to none.
func (s *suite) find() (scripts []*script, orphans []string, err error) {
	paths := s.params.Files
	if dir := s.params.Dir; dir != "" || paths == nil {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		paths = nil
		for _, entry := range entries {
			if ext := filepath.Ext(entry.Name()); ext == ".txt" || ext == ".txtar" {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
		if s.record > 0 {
			orphans = findOrphans(dir, entries)
		}
		if len(paths) == 0 {
			return nil, nil, fmt.Errorf("no txtar nor txt scripts found in dir %s", dir)
		}
	}

	names, owners := map[string]bool{}, map[string]*script{}
	for _, path := range paths {
		stem := filepath.Base(path)
		if ext := filepath.Ext(stem); ext == ".txt" || ext == ".txtar" {
			stem = strings.TrimSuffix(stem, ext)
		}
		sc := &script{suite: s, name: stem, path: path, transcript: strings.TrimSuffix(path, filepath.Ext(path)) + beside.Ext}
		for i := 1; names[sc.name]; i++ {
			sc.name = stem + "#" + strconv.Itoa(i)
		}
		if other := owners[sc.transcript]; other != nil && other.path != path {
			sc.twin, other.twin = other.path, path
		}
		names[sc.name], owners[sc.transcript] = true, sc
		scripts = append(scripts, sc)
	}
	return scripts, orphans, nil
}

// findOrphans returns the transcripts in dir that no other file there accounts for: a
// script, a case file of a suite that shares the directory, or a link.
func findOrphans(dir string, entries []fs.DirEntry) (orphans []string) {
	stems := map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type()&fs.ModeSymlink != 0 {
			target, _ := filepath.EvalSymlinks(filepath.Join(dir, name)) // a broken one accounts for nothing
			stems[strings.TrimSuffix(filepath.Base(target), beside.Ext)] = true
		}
		if ext := filepath.Ext(name); ext != beside.Ext {
			stems[strings.TrimSuffix(name, ext)] = true
		}
	}
	for _, entry := range entries {
		stem, isTranscript := strings.CutSuffix(entry.Name(), beside.Ext)
		withoutVariant, _, _ := strings.Cut(stem, "@")
		if isTranscript && !stems[stem] && !stems[withoutVariant] {
			orphans = append(orphans, filepath.Join(dir, entry.Name()))
		}
	}
	return orphans
}

func (s *suite) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.dir, path)
}

// offer starts a script's subtest, unless the script belongs to another shard or profile.
func (s *suite) offer(sc *script, filter *testname.Filter, n *tally) {
	sc.err = sc.load()
	selected := filter.Match(sc.name) != testname.None
	if sc.deep && !s.settings.Deep || !s.settings.Shard.Has(filepath.Base(sc.path), outcome.ID{}.CaseName()) {
		if selected {
			n.deferred++
		}
		return
	}
	if selected {
		n.selected++
	}
	if s.settings.List && sc.err == nil {
		if selected {
			plugin.Announce(s.t, testname.Spell(s.t.Name()+"/"+sc.name)+"\n")
		}
		return
	}
	var pool *sync.Mutex
	if name := sc.header.Pool; name != "" {
		if s.pools[name] == nil {
			s.pools[name] = new(sync.Mutex)
		}
		pool = s.pools[name]
	}
	s.t.Run(sc.name, func(t *testing.T) {
		n.ran++ // before Parallel, so on the suite's turn
		t.Parallel()
		if pool != nil {
			pool.Lock()
			defer pool.Unlock()
		}
		sc.test(t)
	})
}

// offerOrphan fails a transcript that has no script, or prunes it.
func (s *suite) offerOrphan(path string, n *tally) {
	if !s.settings.Shard.Has(filepath.Base(path), outcome.ID{}.CaseName()) {
		return
	}
	s.t.Run(filepath.Base(path), func(t *testing.T) {
		n.orphans++
		out := s.judgeOrphan(path)
		plugin.Write(t, render.Outcome(&out))
		s.count(out.Verdict, false)
		s.settings.End(t, out.Verdict)
	})
}

func (s *suite) judgeOrphan(path string) outcome.Outcome {
	const what = "orphan: no script beside this transcript has its stem"
	data, err := change.Read(s.abs(path))
	if err == nil {
		_, err = transcript.Parse(path, data)
	}
	switch {
	case err != nil:
		return outcome.Failure(fmt.Errorf("%s: %s, and it does not parse as a transcript, so it is never pruned: delete it or move it", path, what))
	case !s.settings.Prune || s.settings.List:
		return outcome.Failure(fmt.Errorf("%s: %s: bring its script back, delete it, or run go test with -gate.prune", path, what))
	}
	if err := os.Remove(s.abs(path)); err != nil {
		return outcome.Failure(fmt.Errorf("%s: the orphan cannot be pruned: %w", path, err))
	}
	return outcome.Outcome{Verdict: verdict.Pass, Update: outcome.Update{Pruned: path}}
}

func (s *suite) count(v verdict.Verdict, skips bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if skips && v == verdict.Pass {
		s.skips++
	}
	s.verdict = verdict.Worse(s.verdict, v)
}

// conclude reports on the suite as a whole, once its scripts have ended.
func (s *suite) conclude(n *tally, filter *testname.Filter) {
	t := s.t
	t.Helper()
	s.root.close()
	gotest.CheckInputs()
	plugin.Summarize(t, s.reporter)
	if !s.settings.List {
		t.Attr(report.CasesAttr, strconv.Itoa(n.ran))
	}
	why, excused := s.whyEmpty(n, filter)
	if excused && s.verdict == verdict.Pass {
		t.Log(why)
		gotest.MarkSkipped(t)
		return
	}
	if why != "" && !excused {
		t.Error(why)
		s.verdict = verdict.Fail
	}
	t.Attr(report.VerdictAttr, s.verdict.String())
}

// whyEmpty says why no script ran, or "" if one did. If that is excused, the suite is skipped.
func (s *suite) whyEmpty(n *tally, filter *testname.Filter) (why string, excused bool) {
	switch {
	case s.settings.List && n.selected > 0:
		return "-gate.list: " + render.Count(n.selected, "script") + " listed, and none run", true
	case n.ran > 0 && n.ran == s.skips:
		return "every script that ran has skipped, so the suite is skipped", true
	case n.ran+n.selected > 0: // after a failure, -failfast starts none of those that are selected
		return "", false
	case n.deferred > 0:
		return fmt.Sprintf("no script runs here: all %d belong to another shard or to the deep profile", n.deferred), true
	case n.found == 0:
		return "no script ran: Params.Files is empty", false
	case n.orphans > 0:
		return "no script ran: the selection has only orphans", true
	case !filter.AimsAtParent():
		return "no script ran: none matches the selection, which does not name this test in full, so the suite is skipped", true
	}
	return "no script ran: none matches the selection", false
}
