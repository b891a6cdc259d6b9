package outcome

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/trigate/trigate/internal/result/diff"
)

// A new JSON member may have another string in each case, such as a name. One group for each would
// bury a mistake. But where it has only a few, as a kind does, a string that is odd is the mistake.
const (
	fewTexts = 5 // a member with more of them varies
	fewOdd   = 3 // if more of its strings are in one place alone, that is nothing odd
)

func hasText(e diff.WordEdit) bool { return e.AnyText() != e }

// A member is the edits that add one, or that remove one, each with a string of its own.
type member struct {
	places      map[diff.WordEdit]int
	total, once int // the sum of places, and how many of them are 1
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

// varyingTexts returns what stands for each edit whose string varies.
func (g *Groups) varyingTexts() map[diff.WordEdit]diff.WordEdit {
	members := map[diff.WordEdit]*member{}
	for group := range g.withText {
		for _, e := range group.Edits {
			general := e.AnyText()
			if general == e {
				continue
			}
			if members[general] == nil {
				members[general] = &member{places: map[diff.WordEdit]int{}}
			}
			members[general].places[e] += group.Places
		}
	}
	varying := map[diff.WordEdit]diff.WordEdit{}
	for general, m := range members {
		for _, n := range m.places {
			m.total += n
			if n == 1 {
				m.once++
			}
		}
		for e := range m.places {
			if m.varies(e) {
				varying[e] = general
			}
		}
	}
	return varying
}

// with returns the likeness with the edits that vary replaced, and whether it has any.
func (l *Likeness) with(varying map[diff.WordEdit]diff.WordEdit) (like Likeness, changed bool) {
	like = *l
	like.Edits = nil
	entered := map[diff.WordEdit]bool{}
	for _, e := range l.Edits {
		if general, ok := varying[e]; ok {
			e, changed = general, true
		}
		if !entered[e] {
			like.Edits, entered[e] = append(like.Edits, e), true
		}
	}
	return like, changed
}

// joined returns the groups in any order, with one for all that differ only by strings that vary.
func (g *Groups) joined() (groups []*Group, listedAs map[*Group]*Group) {
	varying, listedAs := g.varyingTexts(), map[*Group]*Group{}
	for _, group := range g.byKey {
		listedAs[group] = group
	}
	// In the order of their first cases, so that a joined group has its edits in that case's order.
	parts := slices.SortedFunc(maps.Keys(g.withText), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Example, b.Example), slices.CompareFunc(a.Edits, b.Edits, diff.WordEdit.Compare))
	})
	byKey, cases := map[[sha256.Size]byte]*Group{}, map[*Group][]int{}
	for _, part := range parts {
		like, changed := part.with(varying)
		if !changed {
			continue
		}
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

// Loosen enters the strings of one case. It returns the likenesses with TEXT for those
// of the members that have had many, and whether there is any.
func (s *SeenTexts) Loosen(likes []Likeness) (loose []Likeness, changed bool) {
	if s.byMember == nil {
		s.byMember = map[diff.WordEdit][]diff.WordEdit{}
	}
	varying := map[diff.WordEdit]diff.WordEdit{}
	for _, like := range likes {
		for _, e := range like.Edits {
			general := e.AnyText()
			if general == e {
				continue
			}
			varying[e] = general
			if seen := s.byMember[general]; len(seen) <= fewTexts && !slices.Contains(seen, e) {
				s.byMember[general] = append(seen, cloneEdit(e))
			}
		}
	}
	maps.DeleteFunc(varying, func(_, general diff.WordEdit) bool { return len(s.byMember[general]) <= fewTexts })
	if len(varying) == 0 {
		return likes, false
	}
	for i := range likes {
		like, _ := likes[i].with(varying)
		loose = append(loose, like)
	}
	return loose, true
}
