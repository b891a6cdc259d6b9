package outcome

import "github.com/trigate/trigate/internal/result/diff"

// oddShare says how rare the lack of a trait must be to stand out: one string in so many.
const oddShare = 10

// sightings has the edits of one member, with their traits, and the groups that each is in.
type sightings map[diff.WordEdit][]*Group

// oddOnes returns the edits of a member whose strings lack what nearly all others have, by the text
// of that trait. One that lacks several goes by the weakest, so a string that is quite wrong does
// not hide among those that are only spelled otherwise.
func oddOnes(edits sightings) map[string][]diff.WordEdit {
	usual := usualTraits(edits)
	odd := map[string][]diff.WordEdit{}
	for e := range edits {
		lacked := ""
		for _, trait := range usual {
			if e.Traits.Has(trait) {
				break
			}
			lacked = trait
		}
		if lacked != "" {
			odd[lacked] = append(odd[lacked], e)
		}
	}
	return odd
}

// usualTraits returns the commonest trait of each rank, if few edits lack it. The strongest comes first.
func usualTraits(edits sightings) (usual []string) {
	counts := map[diff.Trait]int{}
	for e := range edits {
		for trait := range e.Traits.All() {
			counts[trait]++
		}
	}
	var commonest [diff.Ranks]diff.Trait
	for trait, n := range counts {
		best := &commonest[trait.Rank]
		if n > counts[*best] || n == counts[*best] && trait.Text < best.Text {
			*best = trait
		}
	}
	for _, trait := range commonest {
		if edits.rarelyLack(trait) {
			usual = append(usual, trait.Text)
		}
	}
	return usual
}

// rarelyLack reports whether the strings without a trait are likelier to be mistakes than a part of what is meant.
func (s sightings) rarelyLack(trait diff.Trait) bool {
	lacking, hasOne := 0, map[*Group]bool{}
	for e, groups := range s {
		lacks := !e.Traits.Has(trait.Text)
		if lacks {
			lacking++
		}
		for _, group := range groups {
			hasOne[group] = hasOne[group] || lacks
		}
	}
	// 1. What many strings lack is no rule.
	if lacking > max(len(s)/oddShare, 1) {
		return false
	}
	// 2. A few make few groups, wherever they are.
	if lacking <= fewOdd {
		return true
	}
	// 3. Names differ in their looks without being wrong.
	if trait.Rank >= diff.Sized {
		return false
	}
	// 4. If they are all over the suite, the true rule is one that we do not know, and they would halve each group.
	places, placesWithOne := 0, 0
	for group, has := range hasOne {
		places += group.Places
		if has {
			placesWithOne += group.Places
		}
	}
	return placesWithOne <= max(places/oddShare, fewOdd)
}
