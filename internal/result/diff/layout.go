package diff

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// An edit brings others with it: a longer word moves the columns of a table, a new last
// member gives the one before it a comma, and a new block indents what it contains. How much
// of that a case has says nothing, so it is left out. Any other change of layout is an edit.

// A padding is indentation, blanks or a rule that a line has on both sides.
type padding struct {
	old, new       string
	oldAt, newAt   int // the columns at which it starts
	oldEnd, newEnd int // those at which the word after it ends
}

func width(text string) int { return utf8.RuneCountInString(text) }

// findPaddings enters the indentation, and each padding among the words that the edits keep.
func (c *change) findPaddings(a, b []string, all []edit) {
	atA, atB := 0, 0
	enter := func(old, now string, i, j int) {
		p := padding{old: old, new: now, oldAt: atA, newAt: atB}
		atA, atB = atA+width(old), atB+width(now)
		p.oldEnd, p.newEnd = atA+cellWidth(a[i:]), atB+cellWidth(b[j:])
		c.paddings = append(c.paddings, p)
	}
	enter(c.old.indent, c.new.indent, 0, 0)
	i, j := 0, 0
	for _, e := range append(all, edit{Start: len(a), End: len(a), ReplStart: len(b), ReplEnd: len(b)}) {
		for ; i < e.Start; i, j = i+1, j+1 {
			if isPadding(a[i]) {
				enter(a[i], b[j], i+1, j+1)
			} else {
				atA, atB = atA+width(a[i]), atB+width(b[j])
			}
		}
		atA += width(strings.Join(a[e.Start:e.End], ""))
		atB += width(strings.Join(b[e.ReplStart:e.ReplEnd], ""))
		i, j = e.End, e.ReplEnd
	}
}

// cellWidth returns the width of the words up to the next padding or the line's end.
func cellWidth(words []string) (n int) {
	for _, word := range words {
		if isPadding(word) || word == "\n" || word == "\r" {
			break
		}
		n += width(word)
	}
	return n
}

// A layout is what the edits in a run of changed lines can account for.
type layout struct {
	resizes bool // an edit changes the width of a line, or how many there are
	// The columns at which a word starts, and at which one ends, after a padding.
	starts, ends map[int]column
	// The least indentation among the lines so far that were added, and that were removed.
	opened, closed int
}

// A column is a table's if the paddings before it are not all as wide.
type column struct {
	padding int
	isTable bool
}

func layoutOf(run []change) *layout {
	l := &layout{opened: math.MaxInt, closed: math.MaxInt}
	isPadded := false
	for i := range run {
		resizes := func(e WordEdit) bool { return width(e.Old) != width(e.New) || e.Kind == Shifted }
		l.resizes = l.resizes || slices.ContainsFunc(run[i].edits, resizes)
		isPadded = isPadded || slices.ContainsFunc(run[i].paddings, func(p padding) bool { return p.old != p.new })
	}
	if !l.resizes || !isPadded {
		return l
	}
	l.starts, l.ends = map[int]column{}, map[int]column{}
	for i := range run {
		if r := run[i].new; r != nil {
			l.enterColumns(r)
		}
	}
	return l
}

func (l *layout) enterColumns(r *row) {
	enter := func(columns map[int]column, at, padding int) {
		first, seen := columns[at]
		columns[at] = column{padding, seen && (first.isTable || first.padding != padding)}
	}
	all, at := append([]string{r.indent}, r.words()...), 0
	for i, word := range all {
		at += width(word)
		if i > 0 && isPadding(word) {
			enter(l.starts, at, width(word))
		}
		if i == 0 || isPadding(word) {
			enter(l.ends, at+cellWidth(all[i+1:]), width(word))
		}
	}
}

// edits returns the changes of layout in a line that do not follow from an edit. It is
// called for each line of the run in turn.
func (l *layout) edits(run []change, i int) (found []WordEdit) {
	c := &run[i]
	if c.old == nil {
		l.opened = min(l.opened, len(c.new.indent))
		return nil
	}
	if c.new == nil {
		l.closed = min(l.closed, len(c.old.indent))
		return nil
	}
	if c.old.separator != c.new.separator && !separatorFollows(run, i) {
		found = append(found, WordEdit{Old: c.old.separator, New: c.new.separator})
	}
	if indent := c.paddings[0]; indent.old != indent.new && !l.indentFollows(c, indent) {
		found = append(found, indentation(indent))
	}
	for _, p := range c.paddings[1:] {
		if p.old != p.new && !l.paddingFollows(p) {
			same := len(p.old) // what both start with, of which a rule's characters may share some bytes
			for !strings.HasPrefix(p.new, p.old[:same]) {
				same = runeStart(p.old, same-1)
			}
			found = append(found, WordEdit{Old: p.old[same:], New: p.new[same:]})
		}
	}
	return found
}

// separatorFollows reports whether a line has got a separator because lines are added after
// it, or has lost one because they are removed.
func separatorFollows(run []change, i int) bool {
	c := &run[i]
	for _, next := range run[i+1:] {
		if next.old != nil && next.new != nil {
			break
		}
		if next.old == nil && c.old.separator == "" || next.new == nil && c.new.separator == "" {
			return true
		}
	}
	return false
}

func (l *layout) indentFollows(c *change, p padding) bool {
	// 1. The line is now inside of one that was added, or was inside of one that is removed.
	was, now := len(p.old), len(p.new)
	if now > was && now > l.opened || now < was && was > l.closed {
		return true
	}
	// 2. Its first word is set flush right.
	return len(c.edits) > 0 && p.oldEnd == p.newEnd && was != now || l.ends[p.newEnd].isTable
}

func (l *layout) paddingFollows(p padding) bool {
	// 1. Without an edit that takes or frees room, no padding has a reason to change.
	if !l.resizes {
		return false
	}
	// 2. It makes up for an edit before it, or for one of a word that is set flush right.
	moved, grown := p.newAt-p.oldAt, width(p.new)-width(p.old)
	makesUp := grown < 0 && -grown <= moved || grown > 0 && grown <= -moved
	if makesUp || grown != 0 && p.oldEnd == p.newEnd {
		return true
	}
	// 3. It is a rule, or leads to a column of a table.
	return startsRule(p.new) || l.starts[p.newAt+width(p.new)].isTable || l.ends[p.newEnd].isTable
}

// indentation leaves out by how much it has changed, which depends on a line's depth.
func indentation(p padding) WordEdit {
	switch {
	case strings.HasPrefix(p.new, p.old):
		return WordEdit{Kind: Indented, New: "more"}
	case strings.HasPrefix(p.old, p.new):
		return WordEdit{Kind: Indented, New: "less"}
	}
	return WordEdit{Kind: Indented, New: "other"}
}
