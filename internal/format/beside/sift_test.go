package beside_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
)

const stored = "exit=0\n-- stdout --\n"

func TestSiftPairsCasesWithTheirTranscripts(t *testing.T) {
	s := newSuite(t, tree{
		"a.tri": "", "a.expected": stored, "d/a.tri": "", "d/a@arm.expected": stored,
		"twin.tri": "", "twin.sh": "", "notes.txt": "", "ignored.tri": "", "unselected.tri": "",
	})
	for _, variant := range []string{"", "arm"} {
		found := map[string]format.Entry{}
		for _, entry := range newFormat(t, variant).Sift(s, s.Whole()) {
			found[entry.Path] = entry
		}
		assert.DeepEqual(t, found, map[string]format.Entry{
			"a.tri":    {Path: "a.tri", HasExpectation: variant == ""},
			"d/a.tri":  {Path: "d/a.tri", HasExpectation: variant == "arm"},
			"twin.tri": {Path: "twin.tri", Twin: "twin.sh"},
			"twin.sh":  {Path: "twin.sh", Twin: "twin.tri"},
		})
	}
}

func TestAVariantIsPartOfAFileName(t *testing.T) {
	for _, variant := range []string{"linux/arm", `a\b`, "a@b", "c:"} {
		_, err := beside.New(variant)
		assert.ErrorContains(t, err, "cannot be part of a file name")
	}
}

func TestOnlyATranscriptThatNothingNeedsIsPruned(t *testing.T) {
	const (
		prune     = "-gate.prune"
		unparsed  = "does not parse as a transcript"
		anInput   = "among a case's inputs"
		inputOnly = `if x.in is a case of another suite, add Ignore "**/*.in"`
	)
	for name, c := range map[string]struct {
		path        string // of the transcript, if not x.expected
		files       tree   // the others, or that one with other content
		variant     string
		suiteInputs []string
		want        string // in its error; "" if it is no orphan
	}{
		"its case is gone": {files: tree{"d/x.tri": ""}, want: prune},
		"a variant's":      {path: "y@arm.expected", files: tree{"x.expected": stored}, variant: "arm", want: prune},
		"a link":           {files: tree{"x.expected": "-> a.expected", "a.expected": stored, "a.tri": ""}, want: prune},
		"a broken header":  {files: tree{"a.tri": "#{ nonsense"}, want: prune},

		"no transcript":         {files: tree{"x.expected": "some notes\n"}, want: unparsed},
		"empty":                 {files: tree{"x.expected": ""}, want: unparsed},
		"matched by an input":   {files: tree{"a.tri": `#{ inputs = ["x.*"] }`}, want: anInput},
		"in an input":           {path: "d/x.expected", suiteInputs: []string{"d"}, want: anInput},
		"its case in capitals":  {files: tree{"x.TRI": ""}, want: "rename it to x.tri"},
		"beside the only input": {files: tree{"x.in": ""}, want: inputOnly},
		"a variant's, likewise": {path: "x@arm.expected", files: tree{"x.in": ""}, want: inputOnly},
		"beside an input":       {files: tree{"x.in": "", "a.tri": "", "a.in": ""}, want: inputOnly},
		"beside a named input":  {files: tree{"x.in": "", "a.tri": `#{ inputs = ["x.in"] }`}, want: inputOnly},
		"beside one like those": {files: tree{"x.in": "", "a.tri": `#{ stdinFile = "b.in" }`}, want: inputOnly},

		"its file is ignored":  {files: tree{"x.ignored": "", "a.tri": "", "a.ignored": ""}},
		"ignored":              {path: "ignored.expected"},
		"not selected":         {path: "unselected.expected"},
		"of a file with an @":  {path: "x@arm.expected", files: tree{"x@arm.tri": ""}, variant: "arm"},
		"an input by its name": {files: tree{"d/unselected.tri": `#{ inputs = ["../x.expected"] }`}},
		"the input of a step":  {files: tree{"a.tri": `#{ steps = [{ stdinFile = "x.expected" }] }`}},
		"the target of a link": {files: tree{"a.expected": "-> x.expected", "a.tri": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			path := cmp.Or(c.path, "x.expected")
			files := tree{path: stored}
			maps.Copy(files, c.files)
			s := newSuite(t, files)
			s.Inputs = c.suiteInputs
			entries := newFormat(t, c.variant).Sift(s, s.Whole())
			orphans := slices.DeleteFunc(entries, func(e format.Entry) bool { return !e.Orphan })
			if c.want == "" {
				assert.Equal(t, len(orphans), 0, "%v", orphans)
				return
			}
			assert.Equal(t, len(orphans), 1)
			assert.Equal(t, orphans[0].Path, path)
			assert.ErrorContains(t, orphans[0].Err, c.want)
			assert.Equal(t, orphans[0].Prunable, c.want == prune)
		})
	}
}
