package markdown

import (
	"cmp"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format"
)

// KnownBugs implements format.Divided.
func (f *Page) KnownBugs(c *casefile.Case) (bugs []format.KnownBug) {
	first := 0
	for _, b := range f.byName[c.Name].Blocks {
		end := first + len(b.Commands)
		if keys := cmp.Or(b.Keys, c); keys.Known != "" && end > first {
			bugs = append(bugs, format.KnownBug{Keys: keys, First: first, End: end})
		}
		first = end
	}
	if len(bugs) == 1 {
		bugs[0].IsWhole = bugs[0].End-bugs[0].First == first
	}
	return bugs
}

// checkKnown refuses a known bug that would excuse other blocks, or whose fix could not be noticed.
func checkKnown(path string, c *Case, caseKeys *casefile.Case) error {
	blocks := 0
	for _, b := range c.Blocks {
		if b.Commands != nil {
			blocks++
		}
		for _, command := range b.Commands {
			if command.exitUnknown && cmp.Or(b.Keys, caseKeys).Known != "" {
				const never = "a known bug needs the wanted status: write it by hand, since no update does"
				return &Error{Path: path, Line: command.end - 1, Msg: never}
			}
		}
	}
	if caseKeys.Known != "" && blocks > 1 {
		return caseKeys.Errorf("known", "`known` would excuse all %d blocks of this case: move it to a header "+
			"directly above the block that shows the bug, with a line of text before that header", blocks)
	}
	return nil
}
