package markdown

import (
	"regexp"
	"strings"
)

var screenCommand = regexp.MustCompile(`(^|[;&\n])\s*term\s+(["%$]\S*\s+)?screen(\s+--styles)?\s*(\s#.*)?$`)

// ShowsScreen reports whether the command ends in `term screen`.
func (c *Command) ShowsScreen() bool { return showsScreen(c.Text) }

func showsScreen(command string) bool {
	return strings.Contains(command, "screen") && screenCommand.MatchString(command)
}

// StdoutMatcher returns a test for the stdout that the command must give, or nil if it is to give none.
func (c *Command) StdoutMatcher() func(stdout string) bool {
	if len(c.stdout) == 0 {
		return nil
	}
	return func(stdout string) bool { return matchStream(c.stdout, stdout) }
}
