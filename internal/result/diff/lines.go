package diff

import (
	"slices"
	"strings"
)

const (
	contextLines = 3
	// comparedLines bounds the memory that two large outputs take.
	comparedLines = 20_000
	// shownLines is how far past the first difference a report looks.
	shownLines = 1000
)

// An Op says which side has a line.
type Op byte

// The ops, as a unified diff spells them.
const (
	Kept    Op = ' '
	Removed Op = '-'
	Added   Op = '+'
)

// A Line is one line of a hunk, with its newline if it has one.
type Line struct {
	Op   Op
	Text string
}

// A Hunk is a run of changed lines with the lines around it.
type Hunk struct {
	Old, New int // the number of its first line on each side, from 1
	Lines    []Line
}

// A Diff is the start of the difference between two texts: as much as a report shows.
type Diff struct {
	Hunks        []Hunk
	Line, Column int  // of the first difference; the line from 1, the column in bytes from 0
	Cut          bool // something differs that the hunks do not show
}

// Compare returns how got differs from want. For equal texts it is the zero Diff.
func Compare(want, got string) Diff {
	if want == got {
		return Diff{}
	}
	same := CommonPrefix(want, got)
	lineStart := strings.LastIndexByte(want[:same], '\n') + 1
	from := lineStart
	for i := 0; i < contextLines && from > 0; i++ {
		from = strings.LastIndexByte(want[:from-1], '\n') + 1
	}
	skipped := strings.Count(want[:from], "\n")
	d := Diff{Line: skipped + strings.Count(want[from:lineStart], "\n") + 1, Column: same - lineStart}

	a, restA := firstLines(want[from:])
	b, restB := firstLines(got[from:])
	all := edits(a, b)
	shown := slices.DeleteFunc(slices.Clone(all), func(e edit) bool { return min(e.Start, e.ReplStart) >= shownLines })
	last := shown[len(shown)-1]
	tooLong := max(last.End, last.ReplEnd) > shownLines
	// An edit at the very end of what was compared may only show where each side was cut.
	onlyTheEdge := len(shown) < len(all) && strings.Join(a[last.End:], "")+restA == strings.Join(b[last.ReplEnd:], "")+restB
	d.Cut = !onlyTheEdge && (tooLong || len(shown) < len(all) || restA != restB)
	d.Hunks = hunks(a, b, shown)
	d.shift(skipped)
	return d
}

// CommonPrefix returns the offset of the first byte at which a and b differ.
func CommonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// MoveTo renumbers the hunks for a file in which the first difference is at that line.
func (d *Diff) MoveTo(line int) {
	d.shift(line - d.Line)
	d.Line = line
}

func (d *Diff) shift(lines int) {
	for i := range d.Hunks {
		d.Hunks[i].Old += lines
		d.Hunks[i].New += lines
	}
}

// Whole returns every hunk by which two texts differ, without bounds.
func Whole(before, after string) []Hunk {
	a, b := lines(before), lines(after)
	return hunks(a, b, edits(a, b))
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// firstLines returns as many lines of text as are compared.
func firstLines(text string) (first []string, rest string) {
	for line := range strings.Lines(text) {
		if len(first) == comparedLines {
			break
		}
		first, text = append(first, line), text[len(line):]
	}
	return first, text
}

// hunks puts context around the edits, and joins those whose context would touch.
func hunks(a, b []string, all []edit) (list []Hunk) {
	add := func(op Op, texts []string) {
		h := &list[len(list)-1]
		for _, text := range texts {
			h.Lines = append(h.Lines, Line{op, text})
		}
	}
	for i, e := range all {
		if i == 0 || e.Start-all[i-1].End > 2*contextLines {
			lead := min(contextLines, e.Start)
			list = append(list, Hunk{Old: e.Start - lead + 1, New: e.ReplStart - lead + 1})
			add(Kept, a[e.Start-lead:e.Start])
		}
		add(Removed, a[e.Start:e.End])
		add(Added, b[e.ReplStart:e.ReplEnd])
		trailEnd := min(e.End+contextLines, len(a))
		if i+1 < len(all) && all[i+1].Start-e.End <= 2*contextLines {
			trailEnd = all[i+1].Start
		}
		add(Kept, a[e.End:trailEnd])
	}
	return list
}
