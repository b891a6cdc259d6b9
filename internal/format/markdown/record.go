package markdown

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trigate/trigate/transcript"
)

// Record returns the file with new expected output for some of its cases, given
// by name with one run for each command. split is as for Cases. Nothing else
// changes, whatever the runs contain: the result is read back to make sure.
func (d *Document) Record(split int, results map[string][]transcript.Run) ([]byte, error) {
	cases, err := d.Cases(split)
	if err != nil {
		return nil, err
	}
	var mismatches []Mismatch
	missing := maps.Clone(results)
	for _, c := range cases {
		runs, given := results[c.Name]
		if commands := len(c.Commands()); given && len(runs) != commands {
			return nil, d.source.errorf(c.Line, "the case has %d commands, but there are results for %d", commands, len(runs))
		}
		mismatches = append(mismatches, c.Match(runs)...)
		delete(missing, c.Name)
	}
	if len(missing) > 0 {
		return nil, d.source.errorf(1, "the file has no case %q", slices.Min(slices.Collect(maps.Keys(missing))))
	}
	edited := d.source.splice(mismatches)
	if err := d.checkEdit(edited, split, results); err != nil {
		return nil, fmt.Errorf("%s is left alone, since the recorded output would not read back: %w", d.source.path, err)
	}
	return edited, nil
}

// splice returns the stored text with the expected output of some commands, which are in file order, replaced.
func (s *source) splice(mismatches []Mismatch) []byte {
	edited := make([]byte, 0, len(s.stored))
	number := 0
	for line := range strings.Lines(s.stored) {
		number++
		if len(mismatches) > 0 && number >= mismatches[0].Command.end {
			mismatches = mismatches[1:]
		}
		if len(mismatches) == 0 || number < mismatches[0].First {
			edited = append(edited, line...)
		}
		// After the command's own last line comes its output, with the same line end.
		if len(mismatches) > 0 && number == mismatches[0].First-1 {
			edited = mismatches[0].appendGot(edited, line[len(trimEnd(line)):])
		}
	}
	return edited
}

func (m *Mismatch) appendGot(b []byte, lineEnd string) []byte {
	for _, line := range m.Got {
		margin := m.Command.margin.text
		if line == "" {
			margin = strings.TrimRight(margin, " \t")
		}
		b = append(append(append(b, margin...), line...), lineEnd...)
	}
	return b
}

// checkEdit makes sure that the edited file expects the results, and is the old one in all else.
func (d *Document) checkEdit(edited []byte, split int, results map[string][]transcript.Run) error {
	again, err := Parse(d.source.path, edited)
	if err != nil {
		return err
	}
	cases, err := again.Cases(split)
	if err != nil {
		return err
	}
	if again.withoutOutput() != d.withoutOutput() {
		return errors.New("more than expected output would change")
	}
	for _, c := range cases {
		if left := c.Match(results[c.Name]); len(left) > 0 {
			return fmt.Errorf("the command %.80q would still differ", left[0].Command.Text)
		}
	}
	return nil
}

// withoutOutput returns the stored text with no expected output in it.
func (d *Document) withoutOutput() string {
	var all []Mismatch
	for _, p := range d.parts {
		if p.block != nil {
			for _, c := range p.block.Commands {
				all = append(all, Mismatch{Command: c, First: c.first})
			}
		}
	}
	return string(d.source.splice(all))
}
