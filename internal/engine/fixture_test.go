package engine

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A fixture is a suite in the fake runtime.
type fixture struct {
	Config
	t       *testing.T
	runtime *fakeRuntime
}

// newFixture returns a suite of the fake format. It writes files, given as names and contents in turn.
func newFixture(t *testing.T, files ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, runtime: new(fakeRuntime)}
	f.Config = Config{Dir: t.TempDir(), Format: fakeFormat{}, Run: runner.Options{Runtime: f.runtime}}
	for i := 0; i < len(files); i += 2 {
		f.write(files[i], files[i+1])
	}
	return f
}

// newSuite is newFixture with real transcripts, which have steps and orphans.
func newSuite(t *testing.T, files ...string) *fixture {
	t.Helper()
	f := newFixture(t, files...)
	f.Format = beside.Format{}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

func (f *fixture) write(name, content string) {
	f.t.Helper()
	assert.NilError(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	assert.NilError(f.t, os.WriteFile(f.path(name), []byte(content), 0o666))
}

const absent = "(absent)"

func (f *fixture) read(name string) string {
	content, err := os.ReadFile(f.path(name))
	if err != nil {
		return absent
	}
	return string(content)
}

// stored returns the expectations of x.tri in the fake format.
func (f *fixture) stored() string { return f.read("x.want") }

// filter selects as go test would with these patterns for the subtests.
func (f *fixture) filter(run, skip string) {
	f.t.Helper()
	if skip != "" {
		skip = "Test/" + skip
	}
	var err error
	f.Filter, err = testname.GoTest("Test", "Test/"+run, skip)
	assert.NilError(f.t, err)
}

// run returns the summary, and the outcomes by name.
func (f *fixture) run() (Summary, map[string]outcome.Outcome) {
	f.t.Helper()
	var mu sync.Mutex
	outcomes := map[string]outcome.Outcome{}
	summary, err := Run(f.t.Context(), f.Config, func(id outcome.ID, judge func() outcome.Outcome) {
		out := judge()
		mu.Lock()
		defer mu.Unlock()
		outcomes[id.String()] = out
	})
	assert.NilError(f.t, err)
	return summary, outcomes
}

// only runs the suite, and returns the outcome of its one case.
func (f *fixture) only() outcome.Outcome {
	f.t.Helper()
	_, outcomes := f.run()
	assert.Equal(f.t, len(outcomes), 1, "%v", outcomes)
	return slices.Collect(maps.Values(outcomes))[0]
}

// report runs the suite on one worker, and returns NAME=VERDICT for all that is
// reported, in its order. A fault's name starts with !.
func (f *fixture) report() (string, Summary) {
	f.t.Helper()
	cfg := f.Config
	cfg.Parallel = 1
	var lines []string
	summary, err := Run(f.t.Context(), cfg, func(id outcome.ID, judge func() outcome.Outcome) {
		name := id.String()
		if id.Fault {
			name = "!" + name
		}
		lines = append(lines, name+"="+word(judge()))
	})
	assert.NilError(f.t, err)
	return strings.Join(lines, " "), summary
}

// reports checks the report, and returns the summary.
func (f *fixture) reports(want string) Summary {
	f.t.Helper()
	got, summary := f.report()
	assert.Equal(f.t, got, want)
	return summary
}

// refusal returns the error of a suite that cannot start.
func (f *fixture) refusal() error {
	f.t.Helper()
	summary, err := Run(f.t.Context(), f.Config, func(id outcome.ID, _ func() outcome.Outcome) {
		f.t.Errorf("%v is reported", id)
	})
	assert.Equal(f.t, summary.Verdict, verdict.Fail)
	return err
}

// word is a case's verdict, with a skip told apart from a pass.
func word(out outcome.Outcome) string {
	if out.Skip != nil {
		return "skip"
	}
	return out.Verdict.String()
}

func judgeAll(_ outcome.ID, judge func() outcome.Outcome) { judge() }

// printed is the transcript of a run that exits 0, and prints text and a newline.
func printed(text string) string { return "exit=0\n-- stdout --\n" + text + "\n" }
