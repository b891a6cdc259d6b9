package outcome

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/trigate/trigate/internal/result/diff"
)

// A new JSON member may have another string in each case, such as a name, and so may words that are
// respelled. One group for each would bury a mistake. But where there are only a few strings, as a
// kind has, one that is odd is the mistake.
const (
	fewTexts = 5 // a member with more of them varies
	fewOdd   = 3 // if more of its strings are in one place alone, that is nothing odd
)

func hasText(e diff.WordEdit) bool { return e.AnyText() != e }

// A member is the edits that add one, that remove one, or that respell words in one way, each
// with a string of its own.
type member struct {
	found       sightings
	places      map[diff.WordEdit]int // by the plain edit
	total, once int                   // the sum of places, and how many of them are 1
}

// varies reports whether the string of an edit says nothing about it.
func (m *member) varies(e diff.WordEdit) bool {
	// 1. Few strings are few groups.
	if len(m.places) <= fewTexts {
		return false
	}
	// 2. If most places have this one, the others may be its mistakes.
	if 2*m.places[e] > m.total {
		return false
	}
	// 3. One that stands alone among strings that recur may be a mistake too.
	return m.places[e] > 1 || m.once > fewOdd
}

// standIns enters what stands for each of the member's edits in a group.
func (m *member) standIns(general diff.WordEdit, into map[diff.WordEdit]diff.WordEdit) {
	for _, n := range m.places {
		m.total += n
		if n == 1 {
			m.once++
		}
	}
	for e := range m.found {
		into[e] = e.Plain()
		if m.varies(e.Plain()) {
			into[e] = general
		}
	}
	if len(m.places) <= fewTexts {
		return
	}
	// All that lack one trait are one edit, so a wrong guess at the rule costs few groups.
	for trait, odd := range oddOnes(m.found) {
		standIn := odd[0].Plain()
		if slices.ContainsFunc(odd, func(e diff.WordEdit) bool { return e.Plain() != standIn }) {
			standIn = general
		}
		standIn.Unlike = trait
		for _, e := range odd {
			into[e] = standIn
		}
	}
}

// standIns returns what stands for each edit that has a string.
func (g *Groups) standIns() map[diff.WordEdit]diff.WordEdit {
	members := map[diff.WordEdit]*member{}
	for group := range g.withText {
		for _, e := range group.Edits {
			general := e.AnyText()
			if general == e {
				continue
			}
			if members[general] == nil {
				members[general] = &member{found: sightings{}, places: map[diff.WordEdit]int{}}
			}
			members[general].found[e] = append(members[general].found[e], group)
			members[general].places[e.Plain()] += group.Places
		}
	}
	standIns := map[diff.WordEdit]diff.WordEdit{}
	for general, m := range members {
		m.standIns(general, standIns)
	}
	return standIns
}

// with returns the likeness with each edit replaced that has a stand-in.
func (l *Likeness) with(standIns map[diff.WordEdit]diff.WordEdit) Likeness {
	like := *l
	like.Edits = nil
	entered := map[diff.WordEdit]bool{}
	for _, e := range l.Edits {
		e = cmp.Or(standIns[e], e)
		if !entered[e] {
			like.Edits, entered[e] = append(like.Edits, e), true
		}
	}
	return like
}

// joined returns the groups in any order, with one for all that differ only by strings that vary.
func (g *Groups) joined() (groups []*Group, listedAs map[*Group]*Group) {
	standIns, listedAs := g.standIns(), map[*Group]*Group{}
	for _, group := range g.byKey {
		listedAs[group] = group
	}
	// In the order of their first cases, so that a joined group has its edits in that case's order.
	parts := slices.SortedFunc(maps.Keys(g.withText), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Example, b.Example), slices.CompareFunc(a.Edits, b.Edits, diff.WordEdit.Compare))
	})
	byKey, cases := map[[sha256.Size]byte]*Group{}, map[*Group][]int{}
	for _, part := range parts {
		like := part.with(standIns)
		key := like.key()
		if byKey[key] == nil {
			byKey[key] = &Group{Likeness: like, Example: part.Example}
		}
		whole := byKey[key]
		whole.Places += part.Places
		listedAs[part], cases[whole] = whole, append(cases[whole], g.withText[part]...)
	}
	for whole, numbers := range cases {
		slices.Sort(numbers)
		whole.Count = len(slices.Compact(numbers))
		groups = append(groups, whole)
	}
	for group, as := range listedAs {
		if as == group {
			groups = append(groups, group)
		}
	}
	return groups, listedAs
}

// SeenTexts knows which members have had many strings so far, for a report that cannot wait
// for the last case. The zero SeenTexts has seen none.
type SeenTexts struct {
	byMember map[diff.WordEdit][]diff.WordEdit // each has at most one more than fewTexts
}

// Loosen enters the strings of one case. It returns the likenesses without traits, and with TEXT
// for the strings of the members that have had many. If there is no string, it returns nil.
func (s *SeenTexts) Loosen(likes []Likeness) (loose []Likeness) {
	if s.byMember == nil {
		s.byMember = map[diff.WordEdit][]diff.WordEdit{}
	}
	standIns := map[diff.WordEdit]diff.WordEdit{}
	for _, like := range likes {
		for _, e := range like.Edits {
			general := e.AnyText()
			if general == e {
				continue
			}
			standIns[e] = general
			if seen := s.byMember[general]; len(seen) <= fewTexts && !slices.Contains(seen, e.Plain()) {
				s.byMember[general] = append(seen, cloneEdit(e.Plain()))
			}
		}
	}
	if len(standIns) == 0 {
		return nil
	}
	for e, general := range standIns {
		if len(s.byMember[general]) <= fewTexts {
			standIns[e] = e.Plain()
		}
	}
	for i := range likes {
		loose = append(loose, likes[i].with(standIns))
	}
	return loose
}
