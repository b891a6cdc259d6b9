package script

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A Comparison is a cmp line whose second file is a section of the script.
type Comparison struct {
	line    int
	files   []string // as the cmp names them
	section string
	got     string // the first file
	want    string // the second
	quoted  bool   // the script has unquoted the section
}

// Differs reports whether the cmp would fail.
func (c *Comparison) Differs() bool { return c.got != c.want }

// Compare returns the Comparison of a cmp with these two files, or nil if the second,
// which is at wantPath, is no expectation of the script's. got reads the first.
func (s *Source) Compare(l *Line, files []string, work, wantPath string, got func() string) *Comparison {
	section := s.sectionAt(work, wantPath)
	if section == nil {
		return nil
	}
	want, err := os.ReadFile(wantPath)
	if err != nil {
		return nil
	}
	c := &Comparison{line: l.Number, files: files, section: section.Name, got: got(), want: string(want)}
	if unquoted, err := txtar.Unquote(section.Data); err == nil && len(section.Data) > 0 {
		c.quoted = bytes.Equal(unquoted, want)
	}
	// If the script has written something else there, the section is an input, as in
	// "cmp want formatted-in-place". Rewriting that would leave nothing to test.
	if !c.quoted && withoutLineEnds(c.want) != withoutLineEnds(string(section.Data)) {
		return nil
	}
	return c
}

// withoutLineEnds drops what scripts change in an expectation because a section cannot say it.
func withoutLineEnds(text string) string {
	return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// sectionAt returns the section that testscript unpacks to a path, or nil. Of two, the last wins.
func (s *Source) sectionAt(work, path string) (section *txtar.File) {
	for i, f := range s.archive.Files {
		name := os.Expand(f.Name, func(string) string { return "" }) // no variable is set by then
		if name == path || filepath.Join(work, name) == path {
			section = &s.archive.Files[i]
		}
	}
	return section
}

// Rewrite returns how the script has to change for the comparisons to pass, or nil if
// they do. The advice names what a section cannot store as it is.
// readAt has the line of a command that reads a section, by the section's name.
func (s *Source) Rewrite(comparisons []*Comparison, readAt map[string]int) (_ *runner.Rewrite, advice []string) {
	rewrite := runner.Rewrite{Format: SectionsName}
	sections := map[string]string{}
	for _, c := range comparisons {
		if !c.Differs() {
			continue
		}
		m := outcome.Differs(s.Path, "the section "+c.section, c.line, c.want, c.got)
		m.Title = fmt.Sprintf("FAIL: %s:%d: %s and %s differ", s.Path, c.line, c.files[0], c.files[1])
		content, err := s.contentFor(c, comparisons)
		if line := readAt[c.section]; line > 0 {
			err = s.InputError(c.section, line)
		}
		rewrite.Mismatches, rewrite.Err = append(rewrite.Mismatches, m), cmp.Or(rewrite.Err, err)
		sections[c.section], advice = content, append(advice, c.advice()...)
	}
	if rewrite.Mismatches == nil {
		return nil, nil
	}
	rewrite.Source = s.withSections(sections)
	return &rewrite, advice
}

// InputError is the refusal to rewrite a section that the command on a line reads.
func (s *Source) InputError(section string, line int) error {
	return fmt.Errorf("%s:%d: an update does not record this: the section %s is an input of this command, "+
		"and is never rewritten; fix the program, or edit the section by hand", s.Path, line, section)
}

// SectionAt returns the name of the section that testscript unpacks to a path, or "".
func (s *Source) SectionAt(work, path string) string {
	if section := s.sectionAt(work, path); section != nil {
		return section.Name
	}
	return ""
}

// Changed returns the paths in work of the sections that differ in a rewritten script, by their names.
func (s *Source) Changed(rewritten *Source, work string) map[string]string {
	paths := map[string]string{}
	for i, f := range rewritten.archive.Files {
		if i < len(s.archive.Files) && !bytes.Equal(f.Data, s.archive.Files[i].Data) {
			paths[f.Name] = filepath.Join(work, os.Expand(f.Name, func(string) string { return "" }))
		}
	}
	return paths
}

// contentFor returns what c's section must contain for c to pass, if that fails no other.
func (s *Source) contentFor(c *Comparison, all []*Comparison) (string, error) {
	for _, other := range all {
		if other.section == c.section && other.got != c.got {
			return "", fmt.Errorf("%s:%d: this cmp and the one on line %d want different content in %s; "+
				"give each its own section", s.Path, c.line, other.line, c.section)
		}
	}
	if !c.quoted && !needsQuote(c.got) {
		return c.got, nil
	}
	quoted, err := txtar.Quote([]byte(c.got))
	if err != nil {
		return "", fmt.Errorf("%s:%d: %s cannot be quoted for its section: %w", s.Path, c.line, c.section, err)
	}
	return string(quoted), nil
}

func (c *Comparison) advice() []string {
	if c.got != "" && !strings.HasSuffix(c.got, "\n") && strings.HasSuffix(c.want, "\n") {
		return []string{"what " + c.section + " is compared with lacks its last newline, and a section cannot"}
	}
	if needsQuote(c.got) && !c.quoted {
		const remedy = "%s has to be quoted: add the line `unquote %[1]s` before the cmp, and empty the section"
		return []string{fmt.Sprintf(remedy, c.section)}
	}
	return nil
}

// withSections returns the script's text with new content in some sections. Unlike
// txtar.Format, it leaves every other byte as it is.
func (s *Source) withSections(sections map[string]string) []byte {
	var out []byte
	replaced := false
	for text := range strings.Lines(string(s.text)) {
		files := txtar.Parse([]byte(text)).Files
		if len(files) == 0 {
			if !replaced {
				out = append(out, text...)
			}
			continue
		}
		out = append(out, text...)
		var content string
		content, replaced = sections[files[0].Name]
		if content != "" {
			out = append(endLine(out), endLine([]byte(content))...)
		}
	}
	return out
}

func endLine(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(text, '\n')
}

// needsQuote reports whether content has a line that txtar would take for a marker. It
// asks with more newlines, as txtar overlooks one in the last line.
func needsQuote(content string) bool {
	return brokenMarker.MatchString(content) || txtar.NeedsQuote([]byte(content+"\n\n"))
}
