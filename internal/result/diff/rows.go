package diff

import (
	"cmp"
	"slices"
	"strings"
)

// A change is a line that differs. One of its sides may be nil.
type change struct {
	old, new         *row
	oldLine, newLine int // from 1

	edits    []WordEdit // of what it says
	paddings []padding
}

// eachEdit calls found for each place at which an edit is made.
func eachEdit(before, after string, found func(WordEdit, *change)) {
	tellCommas(before, after, found)
	same := strings.LastIndexByte(before[:CommonPrefix(before, after)], '\n') + 1
	skipped := strings.Count(before[:same], "\n")
	linesA, restA := firstLines(before[same:])
	linesB, restB := firstLines(after[same:])
	if restA != restB {
		found(WordEdit{Old: restA, New: restB}, &change{oldLine: skipped + len(linesA)})
	}
	differing := between(linesA, linesB)
	a, contentsA := rowsOf(linesA[:differing.End])
	b, contentsB := rowsOf(linesB[:differing.ReplEnd])

	var run []change // of lines that differ, with no equal one between them
	i, j := 0, 0
	take := func(old, now bool) {
		c := change{oldLine: skipped + i + 1, newLine: skipped + j + 1}
		if old {
			c.old, i = &a[i], i+1
		}
		if now {
			c.new, j = &b[j], j+1
		}
		if old && now && *c.old == *c.new {
			tell(run, found)
			run = run[:0]
			return
		}
		run = append(run, c)
	}
	takeUpTo := func(old, now int) {
		for i < old {
			take(true, false)
		}
		for j < now {
			take(false, true)
		}
	}
	// Lines are matched by what they say, so that a block which is indented anew is still the same.
	for _, e := range edits(contentsA, contentsB) {
		for i < e.Start {
			take(true, true)
		}
		for _, pair := range counterparts(a[e.Start:e.End], b[e.ReplStart:e.ReplEnd]) {
			takeUpTo(e.Start+pair[0], e.ReplStart+pair[1])
			take(true, true)
		}
		takeUpTo(e.End, e.ReplEnd)
	}
	for i < len(a) {
		take(true, true)
	}
	tell(run, found)
}

func rowsOf(lines []string) (rows []row, contents []string) {
	rows, contents = make([]row, len(lines)), make([]string, len(lines))
	for i, line := range lines {
		rows[i] = rowOf(line)
		contents[i] = rows[i].content()
	}
	return rows, contents
}

// maxRowPairs bounds the pairs of lines whose words are compared to find their counterparts.
const maxRowPairs = 10_000

// counterparts pairs removed lines with those that were added in their place: one by one
// if there are as many of each, else those that have half of their words in common.
func counterparts(removed, added []row) (pairs [][2]int) {
	if len(removed) == len(added) {
		for i := range removed {
			pairs = append(pairs, [2]int{i, i})
		}
		return pairs
	}
	if len(removed) == 0 || len(added) == 0 || len(removed)*len(added) > maxRowPairs {
		return nil
	}
	a, b := sortedWords(removed), sortedWords(added)
	return Align(len(a), len(b), func(i, j int) float64 {
		share := float64(2*inBoth(a[i], b[j])) / float64(len(a[i])+len(b[j])+1)
		if share < 0.45 {
			return 0
		}
		// Of two lines that are as like, the one that starts alike is the one that was renamed.
		return share + float64(min(CommonPrefix(removed[i].body, added[j].body), 100))/10_000
	})
}

func sortedWords(rows []row) [][]string {
	all := make([][]string, len(rows))
	for i := range rows {
		all[i] = slices.DeleteFunc(words(rows[i].body), isPadding)
		slices.Sort(all[i])
	}
	return all
}

// inBoth counts the words that two sorted lists have in common.
func inBoth(a, b []string) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0], b[0]) {
		case 0:
			a, b, n = a[1:], b[1:], n+1
		case -1:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return n
}

// tell gives found the edits of a run of changed lines.
func tell(run []change, found func(WordEdit, *change)) {
	wholeLine := func(r *row) string { return anyNumber(strings.TrimSuffix(r.content(), r.end)) + r.end }
	for i := range run {
		switch c := &run[i]; {
		case c.old == nil:
			c.edits = []WordEdit{{Kind: WholeLine, New: cmp.Or(wholeLine(c.new), c.new.indent)}}
		case c.new == nil:
			c.edits = []WordEdit{{Kind: WholeLine, Old: cmp.Or(wholeLine(c.old), c.old.indent)}}
		default:
			c.wordEdits()
		}
	}
	layout := layoutOf(run)
	for i := range run {
		for _, e := range slices.Concat(run[i].edits, layout.edits(run, i)) {
			found(e, &run[i])
		}
	}
}
