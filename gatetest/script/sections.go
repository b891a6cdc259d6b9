package script

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/internal/result/outcome"
)

// A comparison is a cmp line whose second file is a section of the script.
type comparison struct {
	line    int
	section string
	got     string // the first file
	want    string // the second
	quoted  bool   // the script has unquoted the section
}

// compare notes a cmp with a section, and reports whether the script may go on
// without running it, as under UpdateScripts.
func (r *run) compare(ts *testscript.TestScript, l *line, args []string) (done bool) {
	if len(args) != 2 || args[0] == args[1] {
		return false
	}
	name := ts.MkAbs(args[1])
	section := r.source.sectionAt(r.work, name)
	if section == nil {
		return false
	}
	want, err := os.ReadFile(name)
	if err != nil {
		return false
	}
	c := comparison{line: l.number, section: section.Name, got: ts.ReadFile(args[0]), want: string(want)}
	if unquoted, err := txtar.Unquote(section.Data); err == nil && len(section.Data) > 0 {
		c.quoted = bytes.Equal(unquoted, want)
	}
	// If the script has written something else there, the section is an input, as in
	// "cmp want formatted-in-place". Rewriting that would leave nothing to test.
	if !c.quoted && withoutLineEnds(c.want) != withoutLineEnds(string(section.Data)) {
		return false
	}
	r.comparisons = append(r.comparisons, c)
	return c.got == c.want || r.lenient
}

// withoutLineEnds drops what scripts change in an expectation because a section cannot say it.
func withoutLineEnds(text string) string {
	return strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// sectionAt returns the section that testscript unpacks to a path, or nil. Of two, the last wins.
func (s *source) sectionAt(work, path string) (section *txtar.File) {
	for i, f := range s.archive.Files {
		name := os.Expand(f.Name, func(string) string { return "" }) // no variable is set by then
		if name == path || filepath.Join(work, name) == path {
			section = &s.archive.Files[i]
		}
	}
	return section
}

// mismatches returns the comparisons that differ.
func (s *source) mismatches(comparisons []comparison) (all []outcome.Mismatch) {
	for _, c := range comparisons {
		if c.got != c.want {
			all = append(all, outcome.Differs(s.path, "the section "+c.section, c.line, c.want, c.got))
		}
	}
	return all
}

// newSections returns the content that each section needs for the comparisons to pass,
// if it is not what the section has.
func (s *source) newSections(comparisons []comparison) (map[string]string, error) {
	sections := map[string]string{}
	for _, c := range comparisons {
		if c.got == c.want {
			continue
		}
		for _, other := range comparisons {
			if other.section == c.section && other.got != c.got {
				return nil, fmt.Errorf("%s:%d: this cmp and the one on line %d want different content in %s; give each its own section",
					s.path, c.line, other.line, c.section)
			}
		}
		data := []byte(c.got)

		if c.quoted || needsQuote(c.got) {
			var err error
			if data, err = txtar.Quote(data); err != nil {
				return nil, fmt.Errorf("%s:%d: %s cannot be quoted for its section: %w", s.path, c.line, c.section, err)
			}
		}
		sections[c.section] = string(data)
	}
	return sections, nil
}

// withSections returns the script's text with new content in some sections. Unlike
// txtar.Format, it leaves every other byte as it is.
func (s *source) withSections(sections map[string]string) []byte {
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
		if content, replaced = sections[files[0].Name]; replaced && content != "" {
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

// needsQuote asks with more newlines, as txtar overlooks a marker in the last line.
func needsQuote(content string) bool { return txtar.NeedsQuote([]byte(content + "\n\n")) }
