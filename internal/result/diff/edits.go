// Package diff compares texts, by lines for people and patches, and by words to
// tell which changes are alike.
package diff

import "github.com/aymanbagabas/go-udiff/lcs"

// An edit replaces a[Start:End] by b[ReplStart:ReplEnd].
type edit = lcs.Diff

// maxPasses bounds the time spent on two texts that have little in common.
const maxPasses = 200

// edits returns what turns a into b, in order.
func edits(a, b []string) []edit {
	// The library gives up after about a hundred edits. An element that the other
	// side lacks can never be kept, so leaving those out spends none on them.
	sharedA, indexA := shared(a, b)
	sharedB, indexB := shared(b, a)
	passes := maxPasses
	var all []edit
	nextA, nextB := 0, 0
	keep := func(i, j int) {
		if i > nextA || j > nextB {
			all = append(all, edit{Start: nextA, End: i, ReplStart: nextB, ReplEnd: j})
		}
		nextA, nextB = i+1, j+1
	}
	pairUp(sharedA, sharedB, 0, 0, &passes, func(i, j int) { keep(indexA[i], indexB[j]) })
	keep(len(a), len(b))
	return all
}

// shared returns the elements of a that b has too, and where each is in a.
func shared(a, b []string) (elements []string, index []int) {
	inB := make(map[string]bool, len(b))
	for _, element := range b {
		inB[element] = true
	}
	for i, element := range a {
		if inB[element] {
			elements, index = append(elements, element), append(index, i)
		}
	}
	return elements, index
}

// pairUp calls keep for each pair of elements that stays, in order. Where the
// library gave up, it leaves one large edit, which is then searched again.
func pairUp(a, b []string, offsetA, offsetB int, passes *int, keep func(i, j int)) {
	i, j := 0, 0
	keepUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			keep(offsetA+i, offsetB+j)
		}
	}
	for _, e := range lcs.DiffLines(a, b) {
		keepUpTo(e.Start)
		removed, added := a[e.Start:e.End], b[e.ReplStart:e.ReplEnd]
		narrowed := len(removed) < len(a) || len(added) < len(b)
		if narrowed && len(removed) > 0 && len(added) > 0 && len(removed)+len(added) > 2 && *passes > 0 {
			*passes--
			pairUp(removed, added, offsetA+e.Start, offsetB+e.ReplStart, passes, keep)
		}
		i, j = e.End, e.ReplEnd
	}
	keepUpTo(len(a))
}
