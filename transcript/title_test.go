package transcript_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/transcript"
)

// The sample is a transcript as the first release with titles and trees wrote it. It must never change.
func TestStoredSampleWithTitlesOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v2.expected")
	if err != nil {
		t.Fatal(err)
	}
	tree := []transcript.File{
		{Name: "$HOME/key // executable, private", Content: "k\n"}, {Name: "gone // absent"},
		{Name: "out/empty/"}, {Name: "out/latest // link", Content: "../v1\n"},
	}
	want := []transcript.Case{{Stepped: true, Runs: []transcript.Run{
		{Title: "set up"}, {Exit: 134}, {Title: "2", Files: tree},
	}}}
	for how, saved := range savings(data) {
		got, err := transcript.Parse("v2.expected", saved)
		if diff := cmp.Diff(want, got, ignoreStorage); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", how, err, diff)
		}
	}
	if got := transcript.Format(want...); string(got) != string(data) {
		t.Errorf("it is now written as\n%s", got)
	}
}
