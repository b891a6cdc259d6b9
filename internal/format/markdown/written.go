package markdown

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
)

// Whatever follows a command is read as its output, also a line that its author meant otherwise.
var (
	promptLike = regexp.MustCompile(`^` + space + `*(` + strings.Join([]string{
		`\$([a-z.]|[/~]\S*/|[A-Z_]+=\S* \S)`,                      // "$ls", "$/bin/ls" and "$CC=cc make", not "$WORK/file"
		`[$＄❯➜]` + space + `+\S`,                                  // " $ ls"
		`(\S+[@:]\S*|[~/]\S*|(ba)?sh-[\d.]+)[$#]` + space + `+\S`, // "me@host:~$ ls", "~# ls" and "bash-5.2$ ls"
		`(\(\S+\)|\[.+@.+\]|~\S*) ?[$#]` + space + `+\S`,          // "(venv) $ ls", "[me@host src]$ ls" and "~/src $ ls"
		`(\S+@\S+ (\S+ )?)?% [a-z.]`,                              // zsh's "% ls" and "me@host src % ls"
	}, "|") + `)`)
	commentLike = regexp.MustCompile(`^` + space + `*#+([\s\pZ]|$)`)

	// These tell that the first line below a command was meant as a part of it.
	continuationLike = regexp.MustCompile(`^(` + space + `+>` + space + `|>` + space + `+\S)`)
	operatorLike     = regexp.MustCompile(`^` + space + `*(&&|\|\||\|) [a-z].*[^|\s]$`) // no row of a table
	spoiltBackslash  = regexp.MustCompile(`\\[\t\pZ\p{Cf}]+(#.*)?$`)
	doubtfulEnd      = regexp.MustCompile(`\\\\$|\\\n(.*\s)?#.*$`) // two backslashes, or a comment among arguments
)

// space matches a character that nobody sees.
const space = `[\s\pZ\p{Cf}]`

// advice says what to write for a line of stdout that looks like a prompt or a comment. For any other it is "".
// Directly before the next command, a # needs no space after it.
func advice(line string, isLast bool) string {
	switch {
	case !strings.ContainsAny(line, "$#%＄❯➜"):
		return ""
	case promptLike.MatchString(line):
		return "a command: start its line with `$` and one plain space"
	case commentLike.MatchString(line), isLast && strings.HasPrefix(line, "#"):
		return "a comment: write it as `$ # text`, before or after a command with its output"
	}
	return ""
}

// adviceBelow says what to write for a first line of stdout that looks like the rest of the command.
// For any other it is "".
func (c *Command) adviceBelow(line string) string {
	const rest = "the rest of the command: "
	switch isIndented := strings.IndexAny(line, " \t") == 0; {
	case c.margin.screen, isBlank(line), escape.Is(line):
		return ""
	case spoiltBackslash.MatchString(c.Text):
		return rest + "remove the comment or the white space after the backslash above it"
	case isIndented && doubtfulEnd.MatchString(c.Text):
		return rest + "end the line above it in one backslash, and move any comment out of the command"
	case continuationLike.MatchString(line):
		return rest + "start its line with `>` and one plain space"
	case operatorLike.MatchString(line):
		return rest + "end the line above it in a backslash"
	}
	return ""
}

// checkKept returns an error if new lines of expected output lack one that a person may have written
// for another purpose. An update escapes output that looks like such a line, so it can replace its own.
func (s *source) checkKept(c *Command, lines []string) error {
	var kept map[string]int
	for i, p := range c.stdout {
		looksLike := advice(p.stored, i == len(c.stdout)-1)
		if i == 0 {
			looksLike = cmp.Or(looksLike, c.adviceBelow(p.stored))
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
