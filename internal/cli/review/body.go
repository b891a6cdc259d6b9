package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
)

// A body is the diffs of a question, as rows of the terminal. Unlike a report, it leaves nothing out.
type body struct {
	screen  *screen
	columns int
	rows    []string

	rarest *diff.WordEdit // the edit that is to be seen first; nil once it is found
	focus  int            // the row that has it
}

func bodyOf(s *screen, q *question) *body {
	b := &body{screen: s, columns: s.columns()}
	if len(q.like.Edits) > 0 {
		b.rarest = &q.like.Edits[0]
	}
	b.addChange(q.changes[0], true)
	if len(q.changes) > 1 { // a second example shows what varies within the group
		b.rarest = nil
		b.addNote("")
		b.addChange(q.changes[1], false)
	}
	if more := len(q.changes) - 2; more > 0 {
		b.addNote("")
		b.addNote(fmt.Sprintf("and %d more with the same edits", more))
	}
	return b
}

func (b *body) addNote(text string) {
	b.rows = append(b.rows, b.screen.style(terminal.Faint, b.screen.fit(text)))
}

// addChange adds a change's diffs, with or without the lines around what changed.
func (b *body) addChange(c *review.Change, withContext bool) {
	for i := range c.Mismatches {
		m := &c.Mismatches[i]
		b.addNote(place(m) + "  " + render.OneLine(c.Case))
		b.addMismatch(m, withContext)
	}
}

// startsWithTitle reports whether a diff's first line is the one that names its command.
func startsWithTitle(hunks []diff.Hunk, title string) bool {
	return len(hunks) > 0 && strings.HasPrefix(hunks[0].Lines[0].Text, "-- case "+title+" ")
}

// A mark is a line on one side of a diff.
type mark struct {
	side   diff.Op
	number int
}

func (b *body) addMismatch(m *outcome.Mismatch, withContext bool) {
	hunks := diff.Whole(m.Want, m.Got)
	isNamed := withContext && startsWithTitle(hunks, m.Title)
	if m.Title != "" && !isNamed {
		b.addNote(render.OneLine(m.Title))
	}
	var sought mark
	if b.rarest != nil {
		sought.side, sought.number = diff.Locate(m.Want, m.Got, *b.rarest)
	}
	// How far into its file the text starts.
	shift := max(m.Diff.Line-1-strings.Count(m.Want[:diff.CommonPrefix(m.Want, m.Got)], "\n"), 0)
	for i, hunk := range hunks {
		if withContext && i > 0 { // the first would repeat the place above
			b.addNote(fmt.Sprintf("@@ line %d", hunk.Old+shift))
		}
		old, now := mark{diff.Removed, hunk.Old}, mark{diff.Added, hunk.New}
		for lines := hunk.Lines; len(lines) > 0; {
			var kept, removed, added []string
			kept, lines = cutLines(lines, diff.Kept)
			removed, lines = cutLines(lines, diff.Removed)
			added, lines = cutLines(lines, diff.Added)
			for _, line := range kept {
				if withContext {
					b.addLine(diff.Kept, "", []diff.Span{{Text: line}}, false)
				}
			}
			old.number, now.number = old.number+len(kept), now.number+len(kept)
			spansRemoved, spansAdded := diff.Spans(strings.Join(removed, ""), strings.Join(added, ""))
			b.addSide(&old, terminal.Red, spansRemoved, sought)
			b.addSide(&now, terminal.Green, spansAdded, sought)
		}
	}
}

// cutLines returns the texts of the lines with that op at the start of a hunk.
func cutLines(lines []diff.Line, op diff.Op) (texts []string, rest []diff.Line) {
	for len(lines) > 0 && lines[0].Op == op {
		texts, lines = append(texts, lines[0].Text), lines[1:]
	}
	return texts, lines
}

// addSide adds the lines that the spans make up, and moves at past them.
func (b *body) addSide(at *mark, colour terminal.Style, spans []diff.Span, sought mark) {
	var line []diff.Span
	end := func() {
		b.addLine(at.side, colour, line, *at == sought)
		line, at.number = nil, at.number+1
	}
	for _, span := range spans {
		for text := range strings.Lines(span.Text) {
			line = append(line, diff.Span{Text: text, Changed: span.Changed})
			if strings.HasSuffix(text, "\n") {
				end()
			}
		}
	}
	if line != nil {
		end()
		b.addNote(`\ no newline at the end`)
	}
}

// tab stands for one, whose width would depend on where it is.
const tab = "    "

// addLine adds a line, wrapped to the terminal. If it has the rarest edit, it takes the focus.
func (b *body) addLine(op diff.Op, colour terminal.Style, spans []diff.Span, hasRarest bool) {
	focus := -1 // the span with the edit, since one line may fill many screens
	if hasRarest && b.rarest != nil {
		focus = max(slices.IndexFunc(spans, func(span diff.Span) bool {
			return span.Changed && b.rarest.New != "" && strings.Contains(span.Text, b.rarest.New)
		}), 0)
		b.rarest = nil
	}
	lead := b.screen.style(colour, string(op))
	row, room := lead, b.columns-1
	for i, span := range spans {
		if i == focus {
			b.focus = len(b.rows)
		}
		style := colour
		if span.Changed { // reversed, so that a changed space shows too
			style += ";" + terminal.Reverse
		}
		rest := strings.ReplaceAll(render.Printable(strings.TrimSuffix(span.Text, "\n")), "\t", tab)
		for rest != "" {
			var start string
			start, rest = terminal.Cut(rest, room)
			row, room = row+b.screen.style(style, start), room-terminal.Width(start)
			if rest != "" {
				b.rows, row, room = append(b.rows, row), b.screen.style(colour, "…"), b.columns-1
			}
		}
	}
	b.rows = append(b.rows, row)
}
