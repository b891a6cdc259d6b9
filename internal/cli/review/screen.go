package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/result/outcome"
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

// A screen asks about each group. It writes one question under the other, so all that was
// decided stays in the terminal's history.
type screen struct {
	*terminal.Session
	review *review.Review
	out    io.Writer
	colour bool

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
	s := &screen{Session: session, review: r, out: a.Stdout, colour: terminal.HasColour(a.Stdout)}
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

// minColumns is the width that a narrower terminal is taken to have.
const minColumns = 20

func (s *screen) columns() int { return max(terminal.Columns(s.out), minColumns) }

// fit cuts a line of ours to the terminal. A line of a diff is never cut to it.
func (s *screen) fit(line string) string { return terminal.Truncate(line, s.columns(), "...") }

// overviewGroups is how many groups are listed before the first is shown.
const overviewGroups = 10

func (s *screen) overview() {
	groups := s.review.Groups
	s.Print(fmt.Sprintf("%s, in %s\n", pendingTotal(s.review), render.Count(len(groups), "group")))
	for _, g := range groups[:min(len(groups), overviewGroups)] {
		s.Print(s.fit(fmt.Sprintf("%6d  %s", len(g.Changes), render.Likeness(&g.Likeness))) + "\n")
	}
	if more := len(groups) - overviewGroups; more > 0 {
		s.Print(fmt.Sprintf("        and %d rarer ones\n", more))
	}
}

func (s *screen) askAboutGroup(ctx context.Context, i int) error {
	g := s.review.Groups[i]
	q := question{
		title: fmt.Sprintf("group %d of %d: %s, id %s", i+1, len(s.review.Groups), extent(g), g.ID),
		like:  &g.Likeness, changes: g.Changes, choices: []string{"accept", "reject", "skip", "quit"},
	}
	each := q
	if len(g.Changes) > 1 {
		q.choices = []string{fmt.Sprint("accept all ", len(g.Changes)), "reject", "skip", "look at each", "quit"}
	}
	key, err := s.ask(ctx, &q)
	for n := 0; key == 'l' && err == nil && n < len(g.Changes); n++ {
		each.title, each.changes = fmt.Sprintf("group %d, case %d of %d", i+1, n+1, len(g.Changes)), g.Changes[n:n+1]
		_, err = s.ask(ctx, &each)
	}
	return err
}

// A question is what one key decides.
type question struct {
	title   string
	like    *outcome.Likeness
	changes []*review.Change
	choices []string // the first letter of each is its key
}

// ask shows a question, scrolls it until one of its choices is made, and acts on that.
func (s *screen) ask(ctx context.Context, q *question) (byte, error) {
	v := &view{screen: s, question: q}
	s.Print("\n")
	for drawn := v.draw(); ; {
		key, err := s.Key(ctx)
		switch {
		case err != nil:
			return 0, err
		case key == terminal.CtrlC:
			return 0, errCtrlC
		case key == terminal.CtrlD:
			return 0, errQuit
		}
		for _, choice := range q.choices {
			if choice[0] == key {
				s.Print("> " + choice + "\n")
				return key, s.act(key, q.changes)
			}
		}
		if v.scroll(key) {
			s.Erase(drawn - 1)
			drawn = v.draw()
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
