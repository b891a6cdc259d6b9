package outcome

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/transcript"
)

// A Likeness is what the cases of one group have in common, each in one of its commands or steps.
type Likeness struct {
	Edits []diff.WordEdit // distinct, with the rare ones first
	New   bool            // an expectation is missing
	First Sketch          // of the result, if it is New
	Flips bool            // a status flips, so no update records it
}

// A Sketch is what shows at a glance that a new result is not the intended one.
type Sketch struct {
	Exit   int    // the first status other than 0
	Stderr string // the first line, of that run if it has any
	Silent bool   // it has nothing but statuses
}

// sketchOf reads the result from the text that would be stored, which is all that a review has.
func sketchOf(m *Mismatch) Sketch {
	blocks, err := transcript.Parse(m.File, []byte(m.Got))
	if err != nil { // a golden file
		return Sketch{Silent: strings.TrimSpace(m.Got) == ""}
	}
	s := Sketch{Silent: true}
	for _, block := range blocks {
		for _, run := range block.Runs {
			line, _, _ := strings.Cut(strings.TrimSpace(run.Stderr), "\n")
			line = strings.Clone(line)
			if s.Exit == 0 && run.Exit != 0 {
				s.Exit, s.Stderr = run.Exit, cmp.Or(line, s.Stderr)
			}
			s.Stderr = cmp.Or(s.Stderr, line)
			s.Silent = s.Silent && line == "" && strings.TrimSpace(run.Stdout) == "" && len(run.Files) == 0
		}
	}
	return s
}

// LikenessesOf returns the likeness of each Unit of one case's mismatches, in their order. A
// mismatch without Units has one. flips says that a flip keeps an update from recording the case.
func LikenessesOf(mismatches []Mismatch, flips bool) (all []Likeness) {
	for i := range mismatches {
		m := &mismatches[i]
		if m.Missing != Present {
			all = append(all, Likeness{New: true, First: sketchOf(m)})
			continue
		}
		if len(m.Units) == 0 {
			all = append(all, Likeness{Edits: diff.Words(m.Want, m.Got)})
		}
		for _, u := range m.Units {
			like := Likeness{Flips: flips && u.Flips()}
			for _, s := range u.Statuses {
				like.Edits = append(like.Edits, diff.WordEdit{Kind: diff.Status, Old: s.Was, New: s.Now})
			}
			like.Edits = append(slices.Compact(like.Edits), diff.Words(u.Want, u.Got)...)
			all = append(all, like)
		}
	}
	// If no Unit shows the flip, any may have it.
	if flips && !slices.ContainsFunc(all, func(like Likeness) bool { return like.Flips }) {
		for i := range all {
			all[i].Flips = true
		}
	}
	return all
}

func (l *Likeness) key() (sum [sha256.Size]byte) {
	h := sha256.New()
	fmt.Fprintf(h, "%v %v %#v", l.New, l.Flips, l.First)
	for _, e := range slices.SortedFunc(slices.Values(l.Edits), diff.WordEdit.Compare) {
		fmt.Fprintf(h, "%d %d %d %s%s%q%q", e.Kind, len(e.Old), len(e.New), e.Old, e.New, e.Traits, e.Unlike)
	}
	h.Sum(sum[:0])
	return sum
}

// A Group is the cases whose results differ by the same edits. A case whose commands or steps
// differ in several ways is in a group for each.
type Group struct {
	Likeness
	Count   int    // of cases
	Places  int    // of their commands, steps and sections
	Example string // the first of its cases by name
}

// Groups sorts cases into groups. It keeps nothing of a case but a number, so a
// run of any size fits. The zero Groups is empty.
type Groups struct {
	Cases int
	byKey map[[sha256.Size]byte]*Group

	// withText has the groups with an edit that TEXT may stand in, and the numbers of
	// their cases. Some may be joined, and a case that is in two of those counts once.
	withText map[*Group][]int
}

// Add enters a case, and returns the group of each of its likenesses.
func (g *Groups) Add(name string, likes []Likeness) []*Group {
	if g.byKey == nil {
		g.byKey, g.withText = map[[sha256.Size]byte]*Group{}, map[*Group][]int{}
	}
	g.Cases++
	groups, entered := make([]*Group, len(likes)), map[*Group]bool{}
	for i, like := range likes {
		key := like.key()
		group := g.byKey[key]
		if group == nil {
			group = new(Group)
			g.byKey[key] = group
		}
		if g.withText[group] != nil || group.Count == 0 && slices.ContainsFunc(like.Edits, hasText) {
			g.withText[group] = append(g.withText[group], g.Cases)
		}
		if group.Count == 0 || name < group.Example {
			group.Likeness, group.Example = like.clone(), name
		}
		if !entered[group] {
			group.Count++
		}
		group.Places++
		groups[i], entered[group] = group, true
	}
	return groups
}

// clone copies the edits, which are slices of a case's whole output and would keep it in memory.
func (l *Likeness) clone() Likeness {
	own := *l
	own.Edits = slices.Clone(l.Edits)
	for i, e := range own.Edits {
		own.Edits[i] = cloneEdit(e)
	}
	return own
}

func cloneEdit(e diff.WordEdit) diff.WordEdit {
	e.Old, e.New = strings.Clone(e.Old), strings.Clone(e.New)
	return e
}

// Sorted returns the groups with the rare ones last, since a mistake is likelier
// among those. For the same reason each group's rarest edit comes first.
//
// Groups that differ only by a string that varies are joined, which takes all cases to
// tell. So listedAs has, for each group that Add returned, the one that contains it now.
func (g *Groups) Sorted() (groups []*Group, listedAs map[*Group]*Group) {
	groups, listedAs = g.joined()
	places := map[diff.WordEdit]int{}
	for _, group := range groups {
		for _, e := range group.Edits {
			if e.Unlike == "" { // an odd string is the rarest, even where the whole suite is one file
				places[e] += group.Places
			}
		}
	}
	for _, group := range groups {
		slices.SortStableFunc(group.Edits, func(a, b diff.WordEdit) int { return cmp.Compare(places[a], places[b]) })
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		order := cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Places, a.Places), cmp.Compare(a.Example, b.Example))
		if order != 0 {
			return order
		}
		keyA, keyB := a.key(), b.key()
		return cmp.Or(slices.CompareFunc(a.Edits, b.Edits, diff.WordEdit.Compare), slices.Compare(keyA[:], keyB[:]))
	})
	return groups, listedAs
}
