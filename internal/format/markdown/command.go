package markdown

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/escape"
)

// The marks of a console block.
const (
	prompt       = "$"
	continuation = ">"
	stderrMark   = "!"
	statusStart  = "[exit "
	anyText      = "[..]"
	anyLines     = "..."
)

// A Command is a command with all that it must give.
type Command struct {
	Line int    // of its prompt
	Text string // for the shell; its continuations follow on lines of their own

	stdout, stderr []pattern
	exit           int
	exitUnknown    bool   // [exit ?]
	status         string // its status line, if it has one

	// The expected output is on the lines from first up to, but not including, end.
	first, end int
	stored     []string // those lines
	margin     margin
}

// A margin is what the lists and quotes around a block put before each line.
type margin struct {
	text string
	// loose says that Markdown would count white space after the margin as part of it.
	loose bool
	// screen says that the output is a screen, in which `> ` continues no command.
	screen bool
}

// String returns the command as a block shows it.
func (c *Command) String() string {
	return prompt + " " + strings.ReplaceAll(c.Text, "\n", "\n"+continuation+" ")
}

// before returns lines of a block's body as the file has them.
func (m margin) before(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		if line == "" {
			text.WriteString(strings.TrimRight(m.text, " \t") + "\n")
		} else {
			text.WriteString(m.text + line + "\n")
		}
	}
	return text.String()
}

// cutMark removes a mark and its space. An editor may have trimmed the space of a mark that stands alone.
func cutMark(line, mark string) (rest string, found bool) {
	rest, found = strings.CutPrefix(line, mark)
	if !found || rest == "" {
		return rest, found
	}
	return strings.CutPrefix(rest, " ")
}

func hasMark(line, mark string) bool {
	_, found := cutMark(line, mark)
	return found
}

// endsInBackslash reports whether a line's last character is a backslash that no other one quotes.
func endsInBackslash(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }

// commands reads a console block:
//
//	block   = { comment | command | empty line } .
//	command = "$ " text { "> " text | text after a backslash } { stdout | "! " stderr } [ "[exit N]" ] .
func (s *source) commands(f *fence) ([]*Command, error) {
	var commands []*Command
	for i := 0; i < len(f.body); {
		text, isPrompt := cutMark(f.body[i], prompt)
		trimmed := strings.TrimLeft(text, " \t")
		switch {
		case isBlank(f.body[i]), isPrompt && (trimmed == "" || trimmed[0] == '#'):
			i++
		case isPrompt:
			c, err := s.command(f, i)
			if err != nil {
				return nil, err
			}
			commands = append(commands, c)
			i = c.end - (f.line + 1)
		case advice(f.body[i], true) != "":
			return nil, s.errorf(f.line+1+i, "found %.80q, which is the output of no command, and looks like %s",
				f.body[i], advice(f.body[i], true))
		default:
			return nil, s.errorf(f.line+1+i, "found %.80q, which is the output of no command: "+
				"start a command with `$ `, or mark the block `console skip`", f.body[i])
		}
	}
	if commands == nil {
		return nil, s.errorf(f.line, "this console block has no command: add one after `$ `, or mark the block `console skip`")
	}
	return commands, nil
}

// command reads the command whose prompt is line i of the block's body.
func (s *source) command(f *fence, i int) (*Command, error) {
	c := &Command{Line: f.line + 1 + i, margin: s.margin(f, i)}
	text, _ := cutMark(f.body[i], prompt)
	// Nothing can continue such a line, so below it `> ` is output: that is how most menus mark their choice.
	c.margin.screen = showsScreen(text)
	lines := []string{text}
	rest := f.body[i+1:]
	for !c.margin.screen {
		isMarked := len(rest) > 0 && hasMark(rest[0], continuation)
		if !isMarked && !endsInBackslash(text) {
			break
		}
		if !isMarked && (len(rest) == 0 || isBlank(rest[0]) || hasMark(rest[0], prompt)) {
			return nil, s.errorf(c.Line+len(lines)-1, "this line ends in a backslash, but the command does not go on")
		}
		text = rest[0]
		if isMarked {
			text, _ = cutMark(text, continuation)
		}
		lines, rest = append(lines, text), rest[1:]
	}
	c.Text = strings.Join(lines, "\n")

	// Empty lines before the next prompt or the closing fence are layout.
	for j := 0; j < len(rest) && !hasMark(rest[j], prompt); j++ {
		if !isBlank(rest[j]) {
			c.stored = rest[:j+1]
		}
	}
	c.first = c.Line + len(lines)
	c.end = c.first + len(c.stored)
	for j, line := range c.stored {
		if err := c.expect(j, line); err != nil {
			return nil, s.errorf(c.first+j, "%v", err)
		}
	}
	return c, nil
}

func (s *source) margin(f *fence, i int) margin {
	m := margin{text: s.before(f.node.Lines().At(i).Start)}
	// Markdown removes as much indent from each line as the opening fence has, a
	// space after each >, and any part of a tab.
	opening := strings.IndexAny(string(s.line(f.line)), "`~")
	m.loose = len(m.text) != opening || strings.HasSuffix(m.text, ">") ||
		strings.Contains(m.text, "\t") || strings.Contains(string(s.line(f.line)[:opening]), "\t")
	return m
}

// expect adds one line of expected output.
func (c *Command) expect(index int, line string) error {
	switch {
	case c.status != "" && advice(line, true) != "":
		return fmt.Errorf("found output after %s, which looks like %s", c.status, advice(line, true))
	case c.status != "":
		return fmt.Errorf("found output after %s, which must be the command's last line", c.status)
	case hasMark(line, continuation) && !c.margin.screen:
		return fmt.Errorf("a line with `> ` must directly follow the command that it continues; as output, write it as %s", escape.Line(line+"\n"))
	case escape.IsConflict(line):
		return fmt.Errorf("found %.80q: resolve the merge conflict; as output, write the line as %s", line, escape.Line(line+"\n"))
	case strings.HasPrefix(line, statusStart):
		return c.expectStatus(line)
	}
	stream := &c.stdout
	if rest, isStderr := cutMark(line, stderrMark); isStderr {
		stream, line = &c.stderr, rest
	}
	if n := len(*stream); n > 0 && (*stream)[n-1].unended() {
		return errors.New(`the escaped line before this one has no \n, so it must be the last of its stream`)
	}
	p, err := parsePattern(line)
	p.index = index
	*stream = append(*stream, p)
	return err
}

func (c *Command) expectStatus(line string) error {
	c.status = strings.TrimRight(line, " \t")
	value, closed := strings.CutSuffix(c.status[len(statusStart):], "]")
	exit, err := strconv.Atoi(value)
	c.exit, c.exitUnknown = exit, value == "?"
	if !closed || err != nil && !c.exitUnknown {
		return fmt.Errorf("found %.80q, want a status such as [exit 1], or [exit ?] for an update to fill in; as output, write it as %s",
			line, escape.Line(line+"\n"))
	}
	return nil
}

// spell returns a line of output, given with its newline, as a block stores it
// after any stream mark.
func (m margin) spell(line string, isStderr bool) string {
	body, ended := strings.CutSuffix(line, "\n")
	ambiguous := !ended || escape.Needed(body) || body == anyLines || strings.Contains(body, anyText)
	// Its mark protects a line of stderr from being misread.
	if ambiguous || !isStderr && m.misreads(body) {
		return escape.Line(line)
	}
	return body
}

// misreads reports whether a line of stdout would be read back as something else.
func (m margin) misreads(body string) bool {
	unindented := strings.TrimLeft(body, " \t")
	isFence := strings.HasPrefix(unindented, "```") || strings.HasPrefix(unindented, "~~~")
	isMarked := hasMark(body, prompt) || hasMark(body, continuation) && !m.screen || hasMark(body, stderrMark)
	losesIndent := m.loose && unindented != body
	return isFence || isMarked || losesIndent || strings.HasPrefix(body, statusStart) || advice(body, false) != ""
}
