package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/outcome"
)

func TestDiscoveryPassesOverWhatIsNotTheSuites(t *testing.T) {
	f := newSuite(t)
	for _, name := range []string{
		"z", "b", "b/c/deep", ".git/x", "vendor/x", "node_modules/x", "old/x", "b/ignored", ".#lock", "._fork",
	} {
		f.write(name+"_test.tri", "")
	}
	f.write("notes.txt", "")
	f.Ignore = []string{"old", "**/ignored_test.tri"}
	summary := f.reports("b/c/deep_test.tri=pass b_test.tri=pass z_test.tri=pass")
	assert.Assert(t, !summary.Filtered)

	f.Flat = true
	f.reports("b_test.tri=pass z_test.tri=pass")

	f.Flat, f.File = false, "vendor/x_test.tri"
	assert.Assert(t, f.reports("vendor/x_test.tri=pass").Filtered)

	f.File, f.Match = "", []string{"z*"}
	f.reports("z_test.tri=pass")
}

func TestAListOfFilesIsTheWholeSuite(t *testing.T) {
	f := newSuite(t, "b_test.tri", "", "c_test.tri", "", "d/e_test.tri", "")
	f.Files = []string{"d/e_test.tri", "b_test.tri", "gone_test.tri", "b_test.tri"}
	f.reports("b_test.tri=pass d/e_test.tri=pass !gone_test.tri=fail")
}

func TestASuiteNeedsItsDirectory(t *testing.T) {
	f := newSuite(t, "file", "")
	dir := f.Dir
	f.Dir = filepath.Join(dir, "file")
	assert.ErrorContains(t, f.refusal(), "cannot be read: it is a file")
	f.Dir = filepath.Join(dir, "gone")
	assert.ErrorIs(t, f.refusal(), os.ErrNotExist)
}

func TestBadSettingsAreRefusedTogether(t *testing.T) {
	f := newSuite(t, "x_test.tri", "")
	f.Match, f.Ignore, f.Run.Inputs = []string{"[m"}, []string{"[i"}, []string{"[n"}
	f.Pools, f.Parallel = map[string]int{"p": 0}, -1
	err := f.refusal()
	for _, want := range []string{`"[m" is not`, `"[i" is not`, `"[n" is not`, `"p" has depth 0`, "-1 workers"} {
		assert.ErrorContains(t, err, want)
	}
	_, err = List(f.Config, nil)
	assert.ErrorContains(t, err, "-1 workers")
	_, err = Open(f.Config, nil)
	assert.ErrorContains(t, err, "-1 workers")
}

func TestDiscoveryFollowsLinksAndReportsBrokenOnes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links")
	}
	f := newSuite(t, "d/x_test.tri", "")
	for link, target := range map[string]string{
		"e": "d", "d/up": "..", "d/self": ".", "y_test.tri": "d/x_test.tri", "device_test.tri": os.DevNull, "device.txt": os.DevNull,
		"dead": "gone", "dead_test.tri": "gone", "dead.txt": "gone", "ignored": "gone",
	} {
		assert.NilError(t, os.Symlink(target, f.path(link)))
	}
	f.Ignore = []string{"ignored"}
	f.reports("d/x_test.tri=pass !dead=fail !dead_test.tri=fail !device_test.tri=fail e/x_test.tri=pass y_test.tri=pass")
	_, outcomes := f.run()
	assert.ErrorContains(t, outcomes["dead"].Err, "the link leads nowhere")
	assert.ErrorContains(t, outcomes["device_test.tri"].Err, "not a plain file")

	f.Flat = true
	f.reports("!dead_test.tri=fail !device_test.tri=fail y_test.tri=pass")
	f.Flat, f.File = false, "y_test.tri"
	f.reports("y_test.tri=pass")
}

func TestATranscriptThatALinkLeadsToIsNoOrphan(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links")
	}
	f := newSuite(t, "x.tri", "#{ }", "shared/common.expected", "exit=0\n")
	assert.NilError(t, os.Symlink("shared/common.expected", f.path("x.expected")))
	f.reports("x.tri=pass")
}

func TestOnlyARunThatWritesSweepsDrafts(t *testing.T) {
	const draft = ".trigate-0000000000000000.tmp"
	for _, c := range []struct{ update, prune bool }{{}, {update: true}, {prune: true}} {
		f := newSuite(t, "_test/x", "", "_test/"+draft, "half")
		long := time.Now().Add(-48 * time.Hour)
		assert.NilError(t, os.Chtimes(f.path("_test/"+draft), long, long))
		f.Match, f.Update, f.Prune = []string{"**"}, c.update, c.prune
		f.reports("_test/x=pass")
		assert.Equal(t, f.read("_test/"+draft) == absent, c.update || c.prune)
	}
}

func TestFilesThatShareASubtestNameAreRefused(t *testing.T) {
	f := newSuite(t, "a b_test.tri", "", "a_b_test.tri", "", "c d_test.tri", "", "e f_g_test.tri", "", "e_f g_test.tri", "")
	f.reports("!a b_test.tri=fail a_b_test.tri=pass c d_test.tri=pass e f_g_test.tri=pass !e_f g_test.tri=fail")
	_, outcomes := f.run()
	assert.ErrorContains(t, outcomes["a b_test.tri"].Err, `"a b_test.tri" and "a_b_test.tri" both map`)
	assert.ErrorContains(t, outcomes["e_f g_test.tri"].Err, `and "e f_g_test.tri" both map`)
}

func TestADirectoryAboveTheSuiteCountsOnlyIfItIsNamed(t *testing.T) {
	f := newSuite(t, "_test/suite/x.tri", "#{ }", "_test/y.tri", "#{ }")
	f.Run.Runtime = embedded{f.Run.Runtime}
	top := f.Dir
	f.Dir = f.path("_test/suite")
	f.reports("x.tri=fail") // it has no transcript
	f.Dir = filepath.Dir(f.Dir)
	f.reports("suite/x.tri=pass y.tri=pass")
	t.Chdir(top)
	f.Dir = filepath.Join("_test", "suite")
	f.reports("x.tri=pass")
}

func TestAFileThatCannotBeLoadedIsAFault(t *testing.T) {
	for want, files := range map[string][]string{
		"unknown key":          {"x.tri", "#{ nonsense = 1 }"},
		"want a status":        {"x.tri", "#{ }", "x.expected", "nonsense"},
		"is a source test":     {"x_test.tri", "", "x_test.expected", "exit=0\n"},
		"x.tri:2:1":            {"x.tri", "code()\n#{ args = [] }\n"},
		"matches in no file":   {"x.tri", "#{ expect = [{ pattern = `says (.*)` }] }"},
		"a source test must":   {"x_test.tri", `#{ kind = "refuse" }`},
		"the runtime's reason": {"refused.tri", ""},
	} {
		f := newSuite(t, files...)
		summary, outcomes := f.run()
		assert.ErrorContains(t, outcomes[files[0]].Err, want)
		assert.DeepEqual(t, summary, Summary{Faults: 1})
		assert.Equal(t, f.runtime.calls.Load(), int64(0))
	}
}

// A surveyor notes the cases that the whole suite has.
type surveyor struct {
	fakeRuntime
	most  int
	names []string
}

func (s *surveyor) Check(f *runner.File, _ *casefile.Case) error {
	for id, c := range f.Suite {
		s.names = append(s.names, fmt.Sprint(id, c.Args, f.Named))
		if len(s.names) == s.most {
			break
		}
	}
	return nil
}

func TestARuntimeSeesTheCasesThatAreNotSelected(t *testing.T) {
	f := newSuite(t,
		"b/named.tri", `#{ cases = [{ name = "one" }, { name = "two", args = ["x"] }] }`, "b_test.tri", "",
		"broken.tri", "#{", "ignored.tri", "", "m.txt", "", "n.other", "", "z.tri", "")
	f.Match, f.Ignore, f.File = []string{"*_test.tri", "*.txt"}, []string{"ignored.tri"}, "b_test.tri"
	all := []string{"b/named.tri/one [] true", "b/named.tri/two [x] true", "b_test.tri [] true", "m.txt [] true", "z.tri [] true"}
	for _, most := range []int{9, 1} {
		seen := &surveyor{most: most}
		f.Run.Runtime = seen
		f.reports("b_test.tri=pass")
		assert.DeepEqual(t, seen.names, all[:min(most, len(all))])
	}
}

// Each file of a partialFormat has two blocks that are not run.
type partialFormat struct{ fakeFormat }

type partialDocument struct{ format.Document }

func (partialDocument) NotRun() outcome.NotRun { return outcome.NotRun{Files: 1, Blocks: 2} }

func (p partialFormat) Read(s *format.Suite, f *runner.File) (header.Header, format.Opener, error) {
	found, open, err := p.fakeFormat.Read(s, f)
	return found, func(entry *format.Entry) (format.Document, error) {
		doc, err := open(entry)
		return partialDocument{doc}, err
	}, err
}

func TestWhatIsOnlyShownIsCounted(t *testing.T) {
	f := newFixture(t, "x_test.tri", "", "y_test.tri", "")
	f.Format = partialFormat{}
	assert.Equal(t, f.reports("x_test.tri=pass y_test.tri=pass").NotRun, outcome.NotRun{Files: 2, Blocks: 4})
}
