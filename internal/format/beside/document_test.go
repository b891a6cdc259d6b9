package beside_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// open takes a file of the suite through the format as the engine does, as far as Load.
func open(t *testing.T, f beside.Format, s *format.Suite, name string) (*runner.File, format.Document, error) {
	t.Helper()
	var entry format.Entry
	for _, found := range f.Sift(s, s.Whole()) {
		if found.Path == name {
			entry = found
		}
	}
	file := &runner.File{Path: name, Place: "/" + name, HasExpectation: entry.HasExpectation}
	file.ID, file.Abs = name, s.Abs(name)
	_, opener, err := f.Read(s, file)
	if err != nil {
		return file, nil, err
	}
	file.Header, err = casefile.Parse(name, file.Source)
	assert.NilError(t, err)
	file.Role = f.Role(file)
	doc, err := opener(&entry)
	if err != nil {
		return file, nil, err
	}
	return file, doc, doc.Load()
}

type recorder interface {
	format.Document
	format.Recorder
}

// load returns the document of x.tri.
func load(t *testing.T, s *format.Suite) recorder {
	t.Helper()
	_, doc, err := open(t, beside.Format{}, s, "x.tri")
	assert.NilError(t, err)
	return doc.(recorder)
}

// printed returns a run for each line, which printed that line.
func printed(lines ...string) (runs []transcript.Run) {
	for _, line := range lines {
		runs = append(runs, transcript.Run{Stdout: line + "\n"})
	}
	return runs
}

func judge(doc recorder, i int, runs []transcript.Run, extent format.Extent) outcome.Outcome {
	return doc.Judge(doc.Case(i), runs, make([]runner.Result, len(runs)), extent)
}

func transcriptOf(t *testing.T, s *format.Suite) string {
	t.Helper()
	content, err := os.ReadFile(s.Abs("x.expected"))
	assert.NilError(t, err)
	return string(content)
}

const twoCases = `#{ cases = [{ name = "a" }, { name = "b" }] }`

func TestWhatIsRecordedPassesAndNothingElse(t *testing.T) {
	for _, c := range []struct {
		header string
		runs   []transcript.Run
		want   string
	}{
		{"", printed("1"), stored + "1\n"},
		{`#{ cases = [{ name = "a" }] }`, printed("1"), block("a", "1")},
		{
			`#{ steps = [{ args = [] }, { name = "again" }] }`, printed("1", "2"),
			"-- step 1 --\n" + stored + "1\n-- step again --\n" + stored + "2\n",
		},
	} {
		s := newSuite(t, tree{"x.tri": c.header})
		doc := load(t, s)
		first := judge(doc, 0, c.runs, format.Whole)
		assert.Equal(t, first.Verdict, verdict.Fail)
		assert.DeepEqual(t, first.Mismatches, []outcome.Mismatch{
			{File: "x.expected", Noun: "the transcript", Missing: outcome.NoFile, Got: c.want, Runs: []int{0}},
		})
		edit, err := doc.Edit(doc.Case(0), c.runs)
		assert.NilError(t, err)
		source := change.Source{Path: s.Abs("x.tri"), Digest: change.SourceDigest([]byte(c.header))}
		assert.DeepEqual(t, edit.Sources, []change.Source{source})
		assert.NilError(t, change.Apply(doc.Editor(), []change.Edit{edit}))
		assert.Equal(t, transcriptOf(t, s), c.want)

		doc = load(t, s)
		other := append(printed("other"), c.runs[1:]...)
		assert.Equal(t, judge(doc, 0, c.runs, format.Whole).Verdict, verdict.Pass)
		assert.Equal(t, judge(doc, 0, other, format.Whole).Verdict, verdict.Fail)
		assert.Equal(t, len(doc.Recheck(doc.Case(0), other, other)), 0)
		assert.Equal(t, len(doc.Recheck(doc.Case(0), other, c.runs)), 1)
	}
}

func TestEachCaseHasItsOwnBlock(t *testing.T) {
	s := newSuite(t, tree{"x.tri": twoCases, "x.expected": block("b", "2")})
	assert.Equal(t, judge(load(t, s), 0, printed("2"), format.Whole).Mismatches[0].Missing, outcome.NoPart)

	s = newSuite(t, tree{"x.tri": twoCases, "x.expected": block("b", "2") + block("a", "1")})
	doc := load(t, s)
	assert.Equal(t, judge(doc, 1, printed("2"), format.Whole).Verdict, verdict.Pass)
	assert.Equal(t, judge(doc, 0, printed("2"), format.Whole).Mismatches[0].Diff.Line, 8)
	edit, err := doc.Edit(doc.Case(0), printed("new"))
	assert.NilError(t, err)
	assert.NilError(t, change.Apply(doc.Editor(), []change.Edit{edit}))
	assert.Equal(t, transcriptOf(t, s), block("a", "new")+block("b", "2"))

	edit.New = block("a", "from a run that read the old block")
	assert.ErrorIs(t, change.Apply(doc.Editor(), []change.Edit{edit}), change.ErrStale)
}

func TestAPartOfAResultIsComparedAsFarAsItGoes(t *testing.T) {
	const header = `#{ steps = [{ args = [] }, { args = [] }] }`
	recorded := "-- step 1 --\n" + stored + "1\n-- step 2 --\nexit=3\n-- stdout --\n2\n"
	doc := load(t, newSuite(t, tree{"x.tri": header, "x.expected": recorded}))
	unrecorded := load(t, newSuite(t, tree{"x.tri": header}))
	for _, c := range []struct {
		doc     recorder
		extent  format.Extent
		lines   string
		differs bool
	}{
		{doc, format.Whole, "1", true},
		{doc, format.Whole, "1 2", true}, // by the status
		{doc, format.Start, "1", false},
		{doc, format.Start, "x", true},
		{doc, format.Start, "x y", false}, // it did not end early, so nothing is known
		{unrecorded, format.Start, "1", false},
		{doc, format.OutputOnly, "1 2", false},
		{doc, format.OutputOnly, "1 x", true},
		{doc, format.OutputOnly, "x", false},
		{unrecorded, format.OutputOnly, "1 2", false},
	} {
		runs := printed(strings.Fields(c.lines)...)
		assert.Equal(t, len(judge(c.doc, 0, runs, c.extent).Mismatches) > 0, c.differs, "%v of %s", c.extent, c.lines)
		assert.DeepEqual(t, runs, printed(strings.Fields(c.lines)...))
	}
}

func TestABlockWithoutItsCaseIsAnOrphan(t *testing.T) {
	a, b := block("a", "1"), block("b", "2")
	assert.Equal(t, len(load(t, newSuite(t, tree{"x.tri": twoCases, "x.expected": a + b})).Orphans()), 0)

	s := newSuite(t, tree{"x.tri": twoCases, "x.expected": a + block("gone", "3")})
	doc := load(t, s)
	orphans := doc.Orphans()
	assert.Equal(t, len(orphans), 1)
	assert.ErrorContains(t, orphans[0].Err, `x.expected:5: orphan: the header has no case "gone"`)
	assert.NilError(t, change.Apply(doc.Editor(), []change.Edit{*orphans[0].Remove}))
	assert.Equal(t, transcriptOf(t, s), a)

	orphans = load(t, newSuite(t, tree{"x.tri": twoCases, "x.expected": stored})).Orphans()
	assert.ErrorContains(t, orphans[0].Err, "this block has no name")
}

func TestALostHeaderCostsNoBlock(t *testing.T) {
	doc := load(t, newSuite(t, tree{"x.tri": "", "x.expected": block("a", "1")}))
	assert.Equal(t, len(doc.Orphans()), 0)
	_, err := doc.Edit(doc.Case(0), printed("1"))
	assert.ErrorContains(t, err, "x.expected has named cases, but no header is found in x.tri")

	doc = load(t, newSuite(t, tree{"x.tri": "#{ timeout = 1s }", "x.expected": block("a", "1")}))
	assert.Equal(t, len(doc.Orphans()), 1, "a header without cases is meant")
}

func TestFilesThatDoNotOpen(t *testing.T) {
	s := newSuite(t, tree{
		"twin.tri": "", "twin.sh": "", "x_test.tri": "", "x_test.expected": stored,
		"bad.tri": "", "bad.expected": "notes\n", "huge.tri": "",
	})
	assert.NilError(t, os.Truncate(s.Abs("huge.tri"), literal.MaxSource+1))
	for name, want := range map[string]string{
		"twin.tri":   "twin.tri and twin.sh would share the transcript twin.expected",
		"x_test.tri": "is a source test, which has no transcript: delete x_test.expected",
		"bad.tri":    "bad.expected:1",
		"huge.tri":   "huge.tri:1:1: the file is larger than the limit",
	} {
		_, _, err := open(t, beside.Format{}, s, name)
		assert.ErrorContains(t, err, want)
	}
}

func TestRoles(t *testing.T) {
	s := newSuite(t, tree{
		"x.tri": "", "x_test.tri": "", "a/module.tri": "", "a/shell.sh": "",
		"a/header.tri": "#{ timeout = 1s }", "a/recorded.tri": "", "a/recorded.expected": stored,
	})
	for name, want := range map[string]runner.Role{
		"x.tri": runner.Compared, "x_test.tri": runner.SelfJudged, "a/module.tri": runner.Module,
		"a/shell.sh": runner.Compared, "a/header.tri": runner.Compared, "a/recorded.tri": runner.Compared,
	} {
		file, _, err := open(t, beside.Format{}, s, name)
		assert.NilError(t, err)
		assert.Equal(t, file.Role, want, name)
	}
}

func TestAVariantHasItsOwnTranscript(t *testing.T) {
	s := newSuite(t, tree{"d/x.tri": ""})
	file, doc, err := open(t, newFormat(t, "arm"), s, "d/x.tri")
	assert.NilError(t, err)
	path, _ := doc.(recorder).Locate(doc.Case(0))
	assert.Equal(t, path, filepath.Join(s.Root, "d", "x@arm.expected"))
	for name, want := range map[string]bool{
		"d/x.expected": true, "d/x@other.expected": true,
		"d/xy.expected": false, "x.expected": false, "d/x@arm.in": false,
	} {
		assert.Equal(t, file.IsExpectation(name), want, name)
	}
}
