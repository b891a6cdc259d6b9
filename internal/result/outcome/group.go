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

// A Likeness is what the cases of one group have in common.
type Likeness struct {
	Edits []diff.WordEdit // distinct, and sorted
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

// LikenessOf returns the word-level edits of one case's mismatches.
func LikenessOf(mismatches []Mismatch, flips bool) Likeness {
	like := Likeness{Flips: flips}
	for i := range mismatches {
		if m := &mismatches[i]; m.Missing == Present {
			like.Edits = append(like.Edits, diff.Words(m.Want, m.Got)...)
		} else {
			like.New, like.First = true, sketchOf(m)
		}
	}
	slices.SortFunc(like.Edits, func(a, b diff.WordEdit) int {
		return cmp.Or(strings.Compare(a.Old, b.Old), strings.Compare(a.New, b.New))
	})
	like.Edits = slices.Compact(like.Edits)
	return like
}

func (l *Likeness) key() (sum [sha256.Size]byte) {
	h := sha256.New()
	fmt.Fprintf(h, "%v %v %#v", l.New, l.Flips, l.First)
	for _, e := range l.Edits {
		fmt.Fprintf(h, "%d %d %s%s", len(e.Old), len(e.New), e.Old, e.New)
	}
	h.Sum(sum[:0])
	return sum
}

// A Group is the cases whose results differ by the same edits.
type Group struct {
	Likeness
	Count   int
	Example string // the first of its cases by name
}

// Groups sorts cases into groups. It keeps nothing of a case but its count, so a
// run of any size fits. The zero Groups is empty.
type Groups struct{ byKey map[[sha256.Size]byte]*Group }

// Add enters a case, and returns its group.
func (g *Groups) Add(name string, like Likeness) *Group {
	if g.byKey == nil {
		g.byKey = map[[sha256.Size]byte]*Group{}
	}
	key := like.key()
	group := g.byKey[key]
	if group == nil {
		// The edits are slices of a case's whole output, which they would keep in memory.
		for i, e := range like.Edits {
			like.Edits[i].Old, like.Edits[i].New = strings.Clone(e.Old), strings.Clone(e.New)
		}
		group = &Group{Likeness: like, Example: name}
		g.byKey[key] = group
	}
	group.Count++
	group.Example = min(group.Example, name)
	return group
}

// Sorted returns the groups with the rare ones last, since a mistake is likelier
// among those. For the same reason each group's rarest edit comes first.
func (g *Groups) Sorted() []*Group {
	groups := make([]*Group, 0, len(g.byKey))
	cases := map[diff.WordEdit]int{}
	for _, group := range g.byKey {
		groups = append(groups, group)
		for _, e := range group.Edits {
			cases[e] += group.Count
		}
	}
	for _, group := range groups {
		slices.SortStableFunc(group.Edits, func(a, b diff.WordEdit) int { return cmp.Compare(cases[a], cases[b]) })
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Example, b.Example))
	})
	return groups
}
