package beside_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

// steps returns a block with a step for each word. A word is the step's title, which
// is "-" for none, and then its status as one digit.
func steps(words string) *transcript.Case {
	c := &transcript.Case{Stepped: true}
	for word := range strings.FieldsSeq(words) {
		c.Runs = append(c.Runs, transcript.Run{Title: strings.Trim(word[:1], "-"), Exit: int(word[1] - '0')})
	}
	return c
}

func TestAStepIsComparedWithItsOwnRecord(t *testing.T) {
	assert.Assert(t, beside.Compare("x.expected", steps("a0 -1"), steps("a0 -1")) == nil)
	for _, c := range []struct {
		name, want, got string
		runs            []int
		flips           []outcome.Flip
	}{
		{"another failure", "-0 -1", "-0 -2", []int{1}, nil},
		{"both ways", "-0 -0 -3", "-1 -0 -0", []int{0, 2}, []outcome.Flip{{Run: 0, Now: 1}, {Run: 2, Was: 3}}},
		{"a step at the end", "-0", "-0 -1", []int{1}, nil},
		{"titles that moved", "a0 b1", "b1 a0", nil, nil},
		{"a title that moved past a step without one", "a0 -1", "-1 a0", nil, nil},
		{"a flip after a new step", "a0", "n0 a1", []int{0, 1}, []outcome.Flip{{Run: 1, Now: 1}}},
		{"one that moved and flipped", "a0 b1", "b0 a0", []int{0}, []outcome.Flip{{Run: 0, Was: 1}}},
		{"a new title among the others", "a0 -0", "n1 a0 -0", []int{0}, nil},
		{"a title that is gone", "a1 -0 -2", "-0 -2", nil, nil},
		{"a new title hides no flip", "a0 b0", "a0 n1", []int{1}, []outcome.Flip{{Run: 1, Now: 1}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			mismatches := beside.Compare("x.expected", steps(c.want), steps(c.got))
			assert.Equal(t, len(mismatches), 1)
			assert.DeepEqual(t, mismatches[0].Runs, c.runs)
			assert.DeepEqual(t, mismatches[0].Flips, c.flips)
		})
	}
}

func TestBinaryContentIsDescribedAndLocated(t *testing.T) {
	one := func(run transcript.Run) *transcript.Case { return &transcript.Case{Runs: []transcript.Run{run}} }
	files := func(image, text string) []transcript.File {
		return []transcript.File{
			{Name: "image", Content: image}, {Name: "same", Content: "\x00"}, {Name: "text", Content: text},
		}
	}
	want := one(transcript.Run{Stderr: "a\x00", Stdout: "ab", Files: files("\x00\x00\x00old", "old")})
	got := one(transcript.Run{Stderr: "ab", Stdout: "ab\x00", Files: files("\x00\x00\x00new", "new")})
	m := beside.Compare("x.expected", want, got)[0]
	assert.DeepEqual(t, m.Binary, []outcome.BinaryDifference{
		{Name: "stderr", Offset: 1}, {Name: "stdout", Offset: 2}, {Name: "image", Offset: 3},
	})
	assert.Assert(t, !strings.Contains(m.Want+m.Got, `\x00`), m.Want+m.Got)
	assert.DeepEqual(t, got.Runs[0].Files, files("\x00\x00\x00new", "new")) // what is recorded is not the description
}
