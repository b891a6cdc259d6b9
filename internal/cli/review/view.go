package review

import (
	"fmt"
	"strings"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/result/render"
)

// A view is a question on the terminal. Its heading and its prompt stay, and the diff
// between them scrolls.
type view struct {
	*screen
	*question

	body   *body // laid out for the terminal's width
	top    int   // the first row of it that is shown
	height int   // how many are
}

// summaryRows bounds the rows that a group's edits take in the heading.
const summaryRows = 3

func (v *view) heading() []string {
	title := v.fit("── " + v.title + " ")
	rows := []string{v.style(terminal.Bold, title+strings.Repeat("─", v.columns()-terminal.Width(title)))}
	style := terminal.Bold
	if v.like.Flips {
		style = terminal.Yellow
	}
	for rest := render.Likeness(v.like); rest != "" && len(rows) <= summaryRows; {
		row := v.fit(rest)
		if len(rows) < summaryRows {
			row, rest = cutAtSpace(rest, v.columns())
		}
		rows = append(rows, v.style(style, row))
	}
	return rows
}

// cutAtSpace is terminal.Cut, but it parts no word of a row that has a space.
func cutAtSpace(text string, columns int) (row, rest string) {
	row, rest = terminal.Cut(text, columns)
	if end := strings.LastIndexByte(row, ' ') + 1; rest != "" && end > 0 {
		return text[:end], text[end:]
	}
	return row, rest
}

// prompt returns the choices, on as many rows as they need.
func (v *view) prompt() []string {
	rows, room := []string{""}, v.columns()
	for _, choice := range v.choices {
		width := len(choice) + len("[]  ")
		if width > room {
			rows, room = append(rows, ""), v.columns()
		}
		rows[len(rows)-1] += v.style(terminal.Bold, "["+choice[:1]+"]") + choice[1:] + "  "
		room -= width
	}
	rows[len(rows)-1] = strings.TrimSuffix(rows[len(rows)-1], " ")
	return rows
}

// draw prints the view, which fits the terminal, and returns how many rows it has.
func (v *view) draw() int {
	heading, prompt := v.heading(), v.prompt()
	v.height = max(terminal.Rows(v.out)-len(heading)-len(prompt)-1, 1)
	if v.body == nil || v.body.columns != v.columns() {
		v.body = bodyOf(v.screen, v.question)
		// It starts at the rarest edit, unless that can be seen from the top with what follows it.
		v.top = 0
		if v.body.focus >= v.height*3/4 {
			v.top = v.body.focus - v.height/3
		}
	}
	all := v.body.rows
	v.top = max(min(v.top, len(all)-v.height), 0)
	shown := all[v.top:min(v.top+v.height, len(all))]
	position := ""
	if len(shown) < len(all) {
		position = fmt.Sprintf("rows %d-%d of %d; scroll with j, k, space, b, g, G or the arrows",
			v.top+1, v.top+len(shown), len(all))
	}
	rows := append(append(heading, shown...), v.style(terminal.Faint, v.fit(position)))
	rows = append(rows, prompt...)
	v.Print(strings.Join(rows, "\n"))
	return len(rows)
}

// scroll acts on a key, and reports whether the view has moved.
func (v *view) scroll(key byte) bool {
	top, last := v.top, max(len(v.body.rows)-v.height, 0)
	switch key {
	case 'j', terminal.Down, '\r':
		top++
	case 'k', terminal.Up:
		top--
	case ' ', terminal.PageDown:
		top += v.height
	case 'b', terminal.PageUp:
		top -= v.height
	case 'g', terminal.Home:
		top = 0
	case 'G', terminal.End:
		top = last
	}
	top = max(min(top, last), 0)
	moved := top != v.top
	v.top = top
	return moved
}
