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

func TestEachUnitHasALikenessOfItsOwn(t *testing.T) {
	status := func(was, now string) []diff.WordEdit { return []diff.WordEdit{{Kind: diff.Status, Old: was, New: now}} }
	mismatches := []outcome.Mismatch{
		{Want: "a red fox\none cat\nred wine\n", Got: "a tan fox\none dog\ntan wine\n"},
		{Missing: outcome.NoPart, Got: "all of it is new\n"},
		{Units: []outcome.Unit{
			{Want: "1\n", Got: "2\n"},
			{Statuses: []outcome.StatusChange{{Was: "1", Now: "2"}}},
			{Statuses: []outcome.StatusChange{{Was: "0", Now: "2"}}},
		}},
	}
	assert.DeepEqual(t, outcome.LikenessesOf(mismatches, true), []outcome.Likeness{
		{Edits: edits("cat", "dog", "red", "tan")}, {New: true},
		{Edits: edits("1", "2")}, {Edits: status("1", "2")}, {Edits: status("0", "2"), Flips: true},
	})
}

func TestCasesThatDifferInAnyWayAreNotGrouped(t *testing.T) {
	var groups outcome.Groups
	for i, like := range []outcome.Likeness{
		{}, {New: true}, {Flips: true}, {Edits: []diff.WordEdit{{Kind: diff.Reordered}}},
		{Edits: []diff.WordEdit{{Kind: diff.Status, Old: "ab", New: "c"}}},
		{Edits: edits("ab", "c")}, {Edits: edits("a", "bc")},
		{Edits: edits("ab", "d")}, {Edits: edits("ab", "c", "x", "y")},
	} {
		assert.Equal(t, groups.Add("x", []outcome.Likeness{like})[0].Count, 1, "likeness %d", i)
	}
}

func TestTheRareGroupComesLastAndItsRareEditFirst(t *testing.T) {
	var groups outcome.Groups
	// Entered in reverse, so that no order in which a small map returns them is right by chance.
	meant := outcome.Likeness{Edits: edits("a", "b")}
	groups.Add("odd", []outcome.Likeness{{Edits: edits("a", "b", "x", "y")}})
	groups.Add("q", []outcome.Likeness{meant, {New: true}, meant})
	groups.Add("p", []outcome.Likeness{meant})
	assert.Equal(t, groups.Cases, 3)
	sorted, _ := groups.Sorted()
	assert.DeepEqual(t, sorted, []*outcome.Group{
		{Count: 2, Places: 3, Example: "p", Likeness: meant},
		{Count: 1, Places: 1, Example: "odd", Likeness: outcome.Likeness{Edits: edits("x", "y", "a", "b")}},
		{Count: 1, Places: 1, Example: "q", Likeness: outcome.Likeness{New: true}},
	})
}
