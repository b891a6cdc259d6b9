package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
)

func TestTheWorkDirectoryContains(t *testing.T) {
	const archive = "\uFEFFa comment\r\n-- one --\r\n1\r\n-- d/two --\r\n2"
	for _, c := range []struct {
		name, id, keys string
		suiteInputs    []string
		suite, want    tree
		top            string // of want, from where the case runs
	}{
		{name: "only the case", id: "a/x", suite: tree{"a/other": "1"}, want: tree{"x": source}},
		{name: "no file that is its own expectation", id: "x.expected", want: tree{}},
		{
			name: "files, which replace inputs", id: "x",
			keys:  `inputs = ["f"], files = [{ name = "f", content = "new" }, { name = "d/g", content = "2" }]`,
			suite: tree{"f": "old and longer"}, want: tree{"x": source, "f": "new", "d/g": "2"},
		},
		{
			name: "a directory whole, also if it is named twice", id: "x", keys: `inputs = ["d", "d/f"]`,
			suite: tree{"d/f": "1", "d/e/": "", "other": ""}, want: tree{"x": source, "d/f": "1", "d/e/": ""},
		},
		{
			name: "a glob's matches but the transcript", id: "[a]/x", keys: `inputs = ["**/x.*"]`,
			suite: tree{"[a]/x.in": "1", "[a]/d/x.in": "2", "[a]/x.expected": "", "[a]/y.in": "", "a/x.no": ""},
			want:  tree{"x": source, "x.in": "1", "d/x.in": "2"},
		},
		{
			name: "a name that looks like a glob", id: "x", keys: `inputs = ["[f]"]`,
			suite: tree{"[f]": "1", "f": "2"}, want: tree{"x": source, "[f]": "1"},
		},
		{
			name: "an input from above", id: "a/b/x", keys: `inputs = ["../b2/f"]`,
			suite: tree{"a/b2/f": "1"}, want: tree{"b/x": source, "b2/f": "1"}, top: "..",
		},
		{
			name: "the suite's inputs", id: "a/b/x", suiteInputs: []string{"lib"},
			suite: tree{"lib/f": "1"}, want: tree{"a/b/x": source, "lib/f": "1"}, top: "../..",
		},
		{
			name: "an archive's files, however it was saved", id: "x", keys: `inputs = ["d/f.txtar"]`,
			suite: tree{"d/f.txtar": archive}, want: tree{"x": source, "one": "1\n", "d/two": "2\n"},
		},
		{
			name: "the files of a case that names itself", id: "x.txtar", keys: `inputs = ["x.txtar"]`,
			suite: tree{"x.txtar": archive}, want: tree{"x.txtar": archive, "one": "1\n", "d/two": "2\n"},
		},
		{
			name: "none of a case that a glob matches", id: "x.txtar", keys: `inputs = ["*"]`,
			suite: tree{"x.txtar": archive}, want: tree{"x.txtar": archive},
		},
		{
			name: "links whose targets are copied", id: "x", keys: `inputs = ["d", "to-*"]`,
			suite: tree{"d/f": "1", "to-d": "-> d", "to-f": "-> d/f", "to-x": "-> x", "to-g": "-> g", "g": "2"},
			want:  tree{"x": source, "d/f": "1", "to-d": "-> d", "to-f": "-> d/f", "to-x": "-> x", "to-g": "2"},
		},
		{
			name: "links that lead nowhere, or up", id: "x", keys: `inputs = ["d", "d/dead"]`,
			suite: tree{"d/dead": "-> no", "d/far": "-> /no/such", "d/loop": "-> loop", "d/s/up": "-> ..", "d/top": "-> .."},
			want: tree{
				"x": source, "d/dead": "-> no", "d/far": "-> /no/such", "d/loop": "-> loop", "d/s/up": "-> ..", "d/top": "-> ..",
			},
		},
		{
			name: "a copy of a link whose .. means another place", id: "x", keys: `inputs = ["near", "f"]`,
			suite: tree{"near": "-> far/d", "far/d/up": "-> ../f", "far/f": "far", "f": "near"},
			want:  tree{"x": source, "near/up": "far", "f": "near"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := caseIn(t, c.id, c.keys, c.suite)
			spec.Inputs = c.suiteInputs
			top := filepath.Join(dirOf(t, open(t, spec)), c.top)
			assert.DeepEqual(t, readTree(t, top), c.want)
			assert.Equal(t, filepath.Base(top), "work")
		})
	}
}

func TestInputsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		input string
		suite tree
		want  string
	}{
		{"none*", nil, `"none*" matches no file`},
		{"../outside", tree{"../outside": ""}, `"../outside" is outside the suite's directory`},
		{"link", tree{"link": "-> ../outside", "../outside": ""}, "path escapes from parent"},
		{"f.txtar", tree{"f.txtar": "text\n"}, "f.txtar contains no file"},
		{"f.txtar", tree{"f.txtar": "-- a --\n\n-- b -- \n"}, `f.txtar:3: the marker "-- b -- " ends in white space`},
		{"f.txtar", tree{"f.txtar": "-- ../a --\n"}, `f.txtar contains "../a", which is outside the work directory`},
	} {
		t.Run(c.input, func(t *testing.T) {
			spec, temp := caseIn(t, "x", `inputs = ["`+c.input+`"]`, c.suite), t.TempDir()
			_, err := newPool(t, temp).New(spec).Dir()
			assert.ErrorContains(t, err, "x.tri:2:1: ")
			assert.ErrorContains(t, err, c.want)
			left, _ := filepath.Glob(filepath.Join(temp, "*", "*"))
			assert.Equal(t, len(left), 0, "%q", left)
		})
	}
	for glob, want := range map[string]string{
		"/lib": `in Suite.Inputs: "/lib" is outside the suite's directory`,
		"[":    `in Suite.Inputs: "[": syntax error in pattern`,
	} {
		spec := caseIn(t, "x", "", nil)
		spec.Inputs = []string{glob}
		_, err := open(t, spec).Dir()
		assert.Error(t, err, want)
	}
}

func TestInPlaceChecksInputsAndWritesNothing(t *testing.T) {
	spec := caseIn(t, "a/x", `inputs = ["../f"]`, tree{"f": "1"})
	spec.InPlace, spec.File.Source = true, []byte("as it was read earlier")
	assert.Equal(t, dirOf(t, open(t, spec)), filepath.Join(spec.File.Root, "a"))
	assert.DeepEqual(t, readTree(t, spec.File.Root), tree{"a/x": source, "f": "1"})

	assert.NilError(t, os.Remove(filepath.Join(spec.File.Root, "f")))
	_, err := open(t, spec).Dir()
	assert.ErrorContains(t, err, `"../f" matches no file`)
}

// Bazel lays a suite out so.
func TestACaseThatIsALinkTakesInputsFromWhereItLeads(t *testing.T) {
	for _, c := range []struct {
		target, input string
	}{
		{"a/x", "../f"}, // the same place in another tree, so all of that tree is the suite
		{"other", "f"},
	} {
		suite := tree{"a/x": "-> ../../real/" + c.target, "../real/" + c.target: source, "../real/f": "1"}
		w := open(t, caseIn(t, "a/x", `inputs = ["`+c.input+`"]`, suite))
		copied, err := os.ReadFile(filepath.Join(dirOf(t, w), c.input))
		assert.NilError(t, err)
		assert.Equal(t, string(copied), "1")
		_, err = w.File.ReadBeside("none")
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestReadInput(t *testing.T) {
	w := open(t, caseIn(t, "a/x", "", tree{"a/both": "beside", "above": "in the suite", "a/d/": "", "../out": ""}))
	tree{"both": "work", "made": "by a step"}.write(t, dirOf(t, w))
	for name, want := range map[string]string{"both": "beside", "../above": "in the suite", "made": "by a step"} {
		got, err := w.ReadInput(name)
		assert.NilError(t, err)
		assert.Equal(t, string(got), want)
	}
	for name, want := range map[string]string{
		"none":      `"none" is neither beside the case nor in its work directory`,
		"d":         `"d" is not a plain file`,
		"../../out": `"../../out" is outside the suite's directory`,
		"/both":     `"/both" is outside the suite's directory`,
	} {
		_, err := w.ReadInput(name)
		assert.ErrorContains(t, err, want)
	}
}
