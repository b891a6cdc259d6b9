package outcome_test

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
)

// edits takes the old and the new text of each edit.
func edits(texts ...string) (all []diff.WordEdit) {
	for ; len(texts) > 0; texts = texts[2:] {
		all = append(all, diff.WordEdit{Old: texts[0], New: texts[1]})
	}
	return all
}

func TestALikenessHasEachEditOnceAndNothingOfItsPlace(t *testing.T) {
	mismatches := []outcome.Mismatch{
		{Want: "a red fox\n", Got: "a tan fox\n"},
		{Want: "the red hen\n", Got: "the blue hen\n"},
		{Want: "one cat\n", Got: "one dog\n"},
		{Want: "red wine\n", Got: "tan wine\n"},
	}
	want := edits("cat", "dog", "red", "blue", "red", "tan")
	assert.DeepEqual(t, outcome.LikenessOf(mismatches, false), outcome.Likeness{Edits: want})

	mismatches = append(mismatches, outcome.Mismatch{Missing: outcome.NoPart, Got: "all of it is new\n"})
	assert.DeepEqual(t, outcome.LikenessOf(mismatches, true), outcome.Likeness{Edits: want, New: true, Flips: true})
}

func TestCasesThatDifferInAnyWayAreNotGrouped(t *testing.T) {
	var groups outcome.Groups
	for i, like := range []outcome.Likeness{
		{}, {New: true}, {Flips: true}, {Edits: []diff.WordEdit{{Reordered: true}}},
		{Edits: edits("ab", "c")}, {Edits: edits("a", "bc")},
		{Edits: edits("ab", "d")}, {Edits: edits("ab", "c", "x", "y")},
	} {
		assert.Equal(t, groups.Add("x", like).Count, 1, "likeness %d", i)
	}
}

func TestTheRareGroupComesLastAndItsRareEditFirst(t *testing.T) {
	var groups outcome.Groups
	// Entered in reverse, so that no order in which a small map returns them is right by chance.
	groups.Add("odd", outcome.Likeness{Edits: edits("a", "b", "x", "y")})
	groups.Add("new", outcome.Likeness{New: true})
	for _, name := range []string{"q", "p", "r"} {
		groups.Add(name, outcome.Likeness{Edits: edits("a", "b")})
	}
	assert.DeepEqual(t, groups.Sorted(), []*outcome.Group{
		{Count: 3, Example: "p", Likeness: outcome.Likeness{Edits: edits("a", "b")}},
		{Count: 1, Example: "new", Likeness: outcome.Likeness{New: true}},
		{Count: 1, Example: "odd", Likeness: outcome.Likeness{Edits: edits("x", "y", "a", "b")}},
	})
}
