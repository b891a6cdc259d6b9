package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A terminal in raw mode sends no signal for Ctrl-C, so tri exits as if it had.
var errCtrlC = errors.New("interrupted")

const exitCtrlC = 130

// errQuit ends a review at the user's wish.
var errQuit = errors.New("quit")

func isInteractive(a *app.App) bool {
	return terminal.IsInput(a.Stdin) && terminal.Columns(a.Stdout) > 0
}

// A screen asks about each group. It writes line after line, so all that was
// decided stays in the terminal's history.
type screen struct {
	*terminal.Session
	review  *review.Review
	columns int
	colour  bool

	accepted, rejected int
	failures           error
}

func reviewOnTerminal(ctx context.Context, a *app.App, r *review.Review) (err error) {
	// A signal from elsewhere must leave time to restore the terminal too.
	ctx, stop := proc.OnInterrupt(ctx)
	defer stop()
	session, err := terminal.Open(a.Stdin.(*os.File), a.Stdout)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	s := &screen{Session: session, review: r}
	s.columns, s.colour = terminal.Columns(a.Stdout), terminal.HasColour(a.Stdout)
	s.overview()
	for i := 0; err == nil && i < len(r.Groups); i++ {
		err = s.askAboutGroup(ctx, i)
	}
	s.Print(fmt.Sprintf("\naccepted %s, rejected %d\n", render.Count(s.accepted, "change"), s.rejected))
	if errors.Is(err, errQuit) {
		err = nil
	}
	return errors.Join(err, s.failures)
}

func (s *screen) style(style terminal.Style, text string) string {
	if !s.colour {
		return text
	}
	return style.Apply(text)
}

// fit cuts a line of ours to the terminal. A line of a diff is never cut to it.
func (s *screen) fit(line string) string { return terminal.Truncate(line, s.columns, "...") }

func (s *screen) rule(title string) {
	line := s.fit("── " + title + " ")
	s.Print("\n" + s.style(terminal.Bold, line+strings.Repeat("─", max(s.columns-terminal.Width(line), 0))) + "\n")
}

// overviewGroups is how many groups are listed before the first is shown.
const overviewGroups = 10

func (s *screen) overview() {
	groups := s.review.Groups
	usable := s.review.Left() - len(s.review.Unusable)
	s.Print(fmt.Sprintf("%s in %s\n", render.Count(usable, "pending change"), render.Count(len(groups), "group")))
	for _, g := range groups[:min(len(groups), overviewGroups)] {
		s.Print(s.fit(fmt.Sprintf("%6d  %s", len(g.Changes), render.Likeness(&g.Likeness))) + "\n")
	}
	if more := len(groups) - overviewGroups; more > 0 {
		s.Print(fmt.Sprintf("        and %d rarer ones\n", more))
	}
}

func (s *screen) askAboutGroup(ctx context.Context, i int) error {
	g := s.review.Groups[i]
	s.rule(fmt.Sprintf("group %d of %d: %s, id %s",
		i+1, len(s.review.Groups), render.Count(len(g.Changes), "case"), g.ID))
	style := terminal.Bold
	if g.Flips {
		style = terminal.Yellow
	}
	s.Print(s.style(style, render.Likeness(&g.Likeness)) + "\n")
	s.show(g.Changes[0], true)
	if len(g.Changes) == 1 {
		_, err := s.ask(ctx, g.Changes, "accept", "reject", "skip", "quit")
		return err
	}
	s.show(g.Changes[1], false) // a second example shows what varies within the group
	if more := len(g.Changes) - 2; more > 0 {
		s.Print(s.style(terminal.Faint, fmt.Sprintf("\nand %d more with the same edits", more)) + "\n")
	}
	acceptAll := fmt.Sprint("accept all ", len(g.Changes))
	key, err := s.ask(ctx, g.Changes, acceptAll, "reject", "skip", "look at each", "quit")
	for n := 0; key == 'l' && err == nil && n < len(g.Changes); n++ {
		s.rule(fmt.Sprintf("group %d, case %d of %d", i+1, n+1, len(g.Changes)))
		s.show(g.Changes[n], true)
		_, err = s.ask(ctx, g.Changes[n:n+1], "accept", "reject", "skip", "quit")
	}
	return err
}

// ask waits for the first letter of one of the choices, and acts on it.
func (s *screen) ask(ctx context.Context, changes []*review.Change, choices ...string) (byte, error) {
	labels := make([]string, len(choices))
	for i, choice := range choices {
		labels[i] = s.style(terminal.Bold, "["+choice[:1]+"]") + choice[1:]
	}
	s.Print("\n" + strings.Join(labels, "  ") + " ")
	for {
		key, err := s.Key(ctx)
		switch {
		case err != nil:
			return 0, err
		case key == terminal.CtrlC:
			return 0, errCtrlC
		case key == terminal.CtrlD:
			return 0, errQuit
		}
		for _, choice := range choices {
			if choice[0] == key {
				s.Print("> " + choice + "\n")
				return key, s.act(key, changes)
			}
		}
	}
}

// act goes on after a change that could not be made, and keeps the error for the end.
func (s *screen) act(key byte, changes []*review.Change) error {
	var err error
	switch key {
	case 'q':
		return errQuit
	case 'a':
		var accepted []*review.Change
		accepted, err = s.review.Accept(changes)
		s.accepted += len(accepted)
	case 'r':
		err = s.review.Reject(changes)
		s.rejected += len(changes)
	}
	if err != nil {
		s.Print(s.style(terminal.Red, render.Printable(err.Error())) + "\n")
	}
	s.failures = errors.Join(s.failures, err)
	return nil
}

// show prints a change's diff, with or without the lines around what changed.
func (s *screen) show(c *review.Change, withContext bool) {
	s.Print("\n" + s.style(terminal.Faint, s.fit(render.OneLine(c.Case)+"  "+changePlace(c))) + "\n")
	// The bounded text of the diff is what is coloured, so it is the same here as in a report.
	lines := strings.Split(strings.TrimSuffix(render.Printable(c.Mismatch.Diff.Unified()), "\n"), "\n")
	for first := true; len(lines) > 0; first = false {
		var removed, added []string
		removed, lines = cutLines(lines, diff.Removed)
		added, lines = cutLines(lines, diff.Added)
		if len(removed)+len(added) > 0 {
			s.showEdit(removed, added)
			continue
		}
		isHead := strings.HasPrefix(lines[0], "@@")
		isContext, isFirstHead := isHead || strings.HasPrefix(lines[0], " "), isHead && first
		showsContext := withContext && !isFirstHead // the first head would repeat the place above
		if !isContext || showsContext {
			s.Print(lines[0] + "\n")
		}
		lines = lines[1:]
	}
}

// cutLines returns the lines with that op at the start of a diff, without it.
func cutLines(lines []string, op diff.Op) (texts, rest []string) {
	for len(lines) > 0 && strings.HasPrefix(lines[0], string(op)) {
		texts, lines = append(texts, lines[0][1:]), lines[1:]
	}
	return texts, lines
}

func (s *screen) showEdit(removed, added []string) {
	spansRemoved, spansAdded := diff.Spans(strings.Join(removed, "\n"), strings.Join(added, "\n"))
	if len(removed) > 0 {
		s.showSide(diff.Removed, terminal.Red, spansRemoved)
	}
	if len(added) > 0 {
		s.showSide(diff.Added, terminal.Green, spansAdded)
	}
}

func (s *screen) showSide(op diff.Op, colour terminal.Style, spans []diff.Span) {
	var b strings.Builder
	b.WriteString(s.style(colour, string(op)))
	for _, span := range spans {
		style := colour
		if span.Changed { // reversed, so that a changed space shows too
			style += ";" + terminal.Reverse
		}
		for i, piece := range strings.Split(span.Text, "\n") {
			if i > 0 {
				b.WriteString("\n" + s.style(colour, string(op)))
			}
			b.WriteString(s.style(style, piece))
		}
	}
	s.Print(b.String() + "\n")
}
