package markdown

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/transcript"
)

// Name is the Format of the edits that Editor applies.
const Name = "markdown"

// An Editor edits the expected output in a Markdown file. A part is the text of
// one case, and an edit's New is that text with other expected output.
type Editor struct{}

// partName says at which level the file is split, since a suite may have set that from outside.
func partName(split int, c *Case) string {
	if split == 0 {
		return ""
	}
	return strings.Repeat("#", split) + " " + c.Name
}

const maxHeadingLevel = 6

// divisions returns the cases of each way in which the file could be split, by their part's name.
func (d *Document) divisions() (map[string]*Case, map[string]change.Part) {
	cases, parts := map[string]*Case{}, map[string]change.Part{}
	for split := range maxHeadingLevel + 1 {
		found, _ := d.Cases(split) // a level that gives an error is not the file's
		preamble := d.preamble(split)
		for _, c := range found {
			cases[partName(split, c)], parts[partName(split, c)] = c, d.part(c, preamble)
		}
	}
	return cases, parts
}

// preamble returns a digest of what stands before the first case: the header, and the files that each case gets.
func (d *Document) preamble(split int) string {
	for _, p := range d.parts {
		if p.heading != nil && p.heading.level == split {
			return change.SourceDigest([]byte(d.source.lines(1, p.heading.line)))
		}
	}
	return ""
}

func (d *Document) part(c *Case, preamble string) change.Part {
	return change.Part{Text: d.source.lines(c.Line, c.end), Line: c.Line, Context: preamble}
}

// Parts implements change.Editor.
func (Editor) Parts(path string, content []byte) (map[string]change.Part, error) {
	d, err := Parse(path, content)
	if err != nil {
		return nil, err
	}
	_, parts := d.divisions()
	return parts, nil
}

// Write implements change.Editor. It takes nothing from an edit but the lines of
// expected output, and reads the result back to make sure that they are no more than that.
func (Editor) Write(path string, content []byte, edits []change.Edit) ([]byte, error) {
	d, err := Parse(path, content)
	if err != nil {
		return nil, err
	}
	cases, _ := d.divisions()
	outputs := map[int]string{}
	for _, edit := range edits {
		c := cases[edit.Part]
		if c == nil || edit.Delete {
			return nil, change.ErrStale
		}
		if err := d.takeOutputs(c, edit.New, outputs); err != nil {
			return nil, err
		}
	}
	edited := d.splice(outputs)
	again, err := Parse(path, edited)
	if err != nil {
		return nil, fmt.Errorf("the recorded output would not read back: %w", err)
	}
	if again.withoutOutput() != d.withoutOutput() {
		return nil, errMoreThanOutput
	}
	return edited, nil
}

var errMoreThanOutput = errors.New("the change is to more than expected output")

// takeOutputs enters, by the line of its command, each expected output that a new text of c changes.
func (d *Document) takeOutputs(c *Case, text string, outputs map[int]string) error {
	before, err := Parse(d.source.path, []byte(d.source.lines(c.Line, c.end)))
	if err != nil {
		return err
	}
	after, err := Parse("the change", []byte(text))
	if err != nil {
		return err
	}
	old, proposed := c.Commands(), after.commands()
	if after.withoutOutput() != before.withoutOutput() || len(proposed) != len(old) {
		// An edit is made for the case as it was. If the two differ in more, it does not matter which was changed.
		return fmt.Errorf("%w, or %w", errMoreThanOutput, change.ErrStale)
	}
	for i, command := range proposed {
		if output := after.output(command); output != d.output(old[i]) {
			if err := d.source.checkKept(old[i], command.stored); err != nil {
				return err
			}
			outputs[old[i].Line] = output
		}
	}
	return nil
}

// commands returns all the commands of the file.
func (d *Document) commands() []*Command {
	var all []*Command
	for _, p := range d.parts {
		if p.block != nil {
			all = append(all, p.block.Commands...)
		}
	}
	return all
}

// output returns a command's expected output as the file has it, with its margin.
func (d *Document) output(c *Command) string { return d.source.lines(c.first, c.end) }

// splice returns the stored text with other expected output for the commands on some lines.
func (d *Document) splice(outputs map[int]string) []byte {
	commands := slices.DeleteFunc(d.commands(), func(c *Command) bool {
		_, replaced := outputs[c.Line]
		return !replaced
	})
	edited := make([]byte, 0, len(d.source.stored))
	number := 0
	for line := range strings.Lines(d.source.stored) {
		number++
		if len(commands) > 0 && number >= commands[0].end {
			commands = commands[1:]
		}
		if len(commands) == 0 || number < commands[0].first {
			edited = append(edited, line...)
		}
		// After the command's own last line comes its output, with the same line end.
		if len(commands) > 0 && number == commands[0].first-1 {
			edited = append(edited, strings.ReplaceAll(outputs[commands[0].Line], "\n", line[len(trimEnd(line)):])...)
		}
	}
	return edited
}

// withoutOutput returns the stored text with no expected output in it.
func (d *Document) withoutOutput() string {
	none := map[int]string{}
	for _, c := range d.commands() {
		none[c.Line] = ""
	}
	return string(d.splice(none))
}

// record returns a document that is c's text alone, with expected output that the runs match.
func (d *Document) record(c *Case, runs []transcript.Run) (*Document, error) {
	commands := c.Commands()
	if len(runs) != len(commands) {
		return nil, d.source.errorf(c.Line, "the case has %d commands, but there are results for %d", len(commands), len(runs))
	}
	var text strings.Builder
	next := c.Line
	for i, command := range commands {
		if !command.Matches(runs[i]) {
			text.WriteString(d.source.lines(next, command.first))
			lines := command.fit(runs[i])
			if err := d.source.checkKept(command, texts(lines)); err != nil {
				return nil, err
			}
			for _, line := range lines {
				if line.kept { // with its own margin too
					text.WriteString(d.source.lines(command.first+line.index, command.first+line.index+1))
				} else {
					text.WriteString(command.margin.before([]string{line.text}))
				}
			}
			next = command.end
		}
	}
	text.WriteString(d.source.lines(next, c.end))

	recorded, err := Parse(d.source.path, []byte(text.String()))
	if err != nil {
		return nil, fmt.Errorf("the recorded output would not read back: %w", err)
	}
	if !slices.EqualFunc(recorded.commands(), runs, (*Command).Matches) {
		return nil, d.source.errorf(c.Line, "the recorded output would not read back as the result")
	}
	return recorded, nil
}
