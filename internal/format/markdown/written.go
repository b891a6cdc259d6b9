package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Whatever follows a command is read as its output, also a line that its author meant otherwise.
var (
	// " $ ls", "$ls", "me@host:~$ ls" and "(venv) $ ls", but not "$WORK/file".
	promptLike  = regexp.MustCompile(`^[\s\pZ\p{Cf}]*(\$[a-z.]|([$＄❯]|\S+[@:]\S*\$|\(\S+\) \$)[\s\pZ\p{Cf}]+\S)`)
	commentLike = regexp.MustCompile(`^[\s\pZ\p{Cf}]*#+([\s\pZ]|$)`)
)

// advice says what to write for a line of stdout that looks like a prompt or a comment. For any other it is "".
// Directly before the next command, a # needs no space after it.
func advice(line string, isLast bool) string {
	switch {
	case !strings.ContainsAny(line, "$#＄❯"):
		return ""
	case promptLike.MatchString(line):
		return "a command: start its line with `$` and one plain space"
	case commentLike.MatchString(line), isLast && strings.HasPrefix(line, "#"):
		return "a comment: write it as `$ # text`, before or after a command with its output"
	}
	return ""
}

// checkKept returns an error if new lines of expected output lack one that a person may have written
// for another purpose. An update escapes output that looks like such a line, so it can replace its own.
func (s *source) checkKept(c *Command, lines []string) error {
	var kept map[string]int
	for i, p := range c.stdout {
		looksLike := advice(p.stored, i == len(c.stdout)-1)
		if i == 0 && strings.HasSuffix(strings.TrimRight(c.Text, " \t"), `\`) && !strings.HasSuffix(c.Text, `\`) {
			looksLike = "the rest of the command: remove the white space after the backslash above it"
		}
		if looksLike == "" {
			continue
		}
		if kept == nil {
			kept = map[string]int{}
			for _, line := range lines {
				kept[line]++
			}
		}
		kept[p.stored]--
		if kept[p.stored] < 0 {
			return s.errorf(c.first+p.index, "no update removes %.80q, which is read as output but looks like %s. "+
				"If it is output that is gone, delete it yourself", p.stored, looksLike)
		}
	}
	return nil
}

var trycmdStatus = regexp.MustCompile(`^\? (failed|success|interrupted|skipped|-?\d+)\s*$`)

// trycmdNotes say what to write for the marks of Rust's trycmd, whose files look much like ours.
func (s *source) trycmdNotes(c *Command) (notes []string) {
	note := func(i int, text string) {
		notes = append(notes, fmt.Sprintf("%s:%d: %s", s.path, c.first+i, text))
	}
	if i := slices.IndexFunc(c.stored, trycmdStatus.MatchString); i >= 0 {
		note(i, "`"+c.stored[i]+"` is read as output: write the status last, as `[exit 1]`, or as `[exit ?]` for "+
			"an update to fill in, and start each line of stderr with `! `")
	}
	for _, mark := range [][2]string{{"[EXE]", "[..]"}, {"[CWD]", "$WORK"}, {"[ROOT]", "$WORK"}} {
		if i := slices.IndexFunc(c.stored, func(line string) bool { return strings.Contains(line, mark[0]) }); i >= 0 {
			note(i, "`"+mark[0]+"` is read as text: write `"+mark[1]+"`")
		}
	}
	return notes
}
