package markdown

import (
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/outcome"
)

// units returns the one Unit of a command whose expected lines are to be others, with that status.
func (c *Command) units(lines []string, exit int) []outcome.Unit {
	withoutStatus := func(lines []string) string {
		if last := len(lines) - 1; last >= 0 && strings.HasPrefix(lines[last], statusStart) {
			lines = lines[:last]
		}
		return margin{}.before(lines)
	}
	u := outcome.Unit{Want: withoutStatus(c.stored), Got: withoutStatus(lines)}
	status := outcome.StatusChange{Was: strconv.Itoa(c.exit), Now: strconv.Itoa(exit)}
	if c.exitUnknown {
		status.Was = outcome.UnknownStatus
	}
	if status.Was != status.Now {
		u.Statuses = []outcome.StatusChange{status}
	}
	return []outcome.Unit{u}
}

// Divide is the outcome.Divider of a case, whose pieces are its commands.
func Divide(file string, line int, old, now string) (pieces []outcome.Piece) {
	before, errBefore := Parse(file, []byte(old))
	after, errAfter := Parse(file, []byte(now))
	if errBefore != nil || errAfter != nil {
		return nil
	}
	want, got := before.commands(), after.commands()
	if len(want) != len(got) {
		return nil
	}
	next := 1
	for i, c := range want {
		between := before.source.lines(next, c.Line)
		piece := outcome.Piece{
			Old: before.source.lines(c.Line, c.end), New: after.source.lines(got[i].Line, got[i].end),
		}
		if piece.Old != piece.New {
			m := outcome.Differs(file, noun, line+c.Line-1, piece.Old, piece.New)
			m.Units = c.units(got[i].stored, got[i].exit)
			piece.Mismatch = &m
		}
		pieces, next = append(pieces, outcome.Piece{Old: between, New: between}, piece), c.end
	}
	rest := old[len(before.source.lines(1, next)):]
	return append(pieces, outcome.Piece{Old: rest, New: rest})
}
