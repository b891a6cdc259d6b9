// Package markdown reads console cases from Markdown files, compares their
// expected output with results, and rewrites that output and nothing else.
//
// scan.go finds the fences and headings, and header.go the headers; document.go makes cases
// of them, and command.go the commands of one block. match.go compares, refit.go
// and align.go decide which wildcards stay, and editor.go edits the file. format.go is what
// the engine sees.
package markdown

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/gotest/testname"
)

// A Document is a parsed Markdown file.
type Document struct {
	Header  *Header // the file's own, or nil
	Skipped int     // blocks of commands that are only shown

	source *source
	parts  []part // nil in a file without a console block to run
}

// A Case is what runs in one work directory and one shell.
type Case struct {
	Name   string  // its heading; "" in a file that is not split
	Line   int     // of its heading, or 1
	Header *Header // the one directly below its heading, or nil
	Blocks []*Block

	end int // the line after its last
}

// A Block is a fenced block that has either files or commands.
type Block struct {
	Line     int
	Header   *Header // the one directly above it, or nil
	Files    []File
	Commands []*Command

	// Keys has its header's keys over those of its case, and OwnKeys names the former.
	// Page.Open sets them for a block with a header.
	Keys    *casefile.Case
	OwnKeys []string
}

// A File is written when its block is reached.
type File struct {
	Name    string // a slash path inside the work directory
	Content string
}

// A Header is a comment of the form <!-- #{ ... } -->.
type Header struct {
	Line int
	Text string // the whole comment, with spaces for the marks of lists and quotes
}

// An Error is a fault at a line of a Markdown file.
type Error struct {
	Path string
	Line int
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Msg) }

// A part is one of the things that matter in a document. One field is set.
type part struct {
	heading *heading
	header  *Header
	block   *Block

	adjacent bool // only empty lines lie between it and the part before
}

type heading struct {
	line, level int
	text        string
}

// Parse reads a Markdown file. An error is an *Error that is led by path. A file
// without a console block is prose: it has no cases, and no errors in its other blocks.
func Parse(path string, data []byte) (*Document, error) {
	src, err := newSource(path, data)
	if err != nil {
		return nil, err
	}
	found, err := scan(src)
	if err != nil {
		return nil, err
	}
	d := &Document{source: src, Skipped: found.skipped}
	if !found.runs {
		return d, nil
	}
	for _, item := range found.items {
		if item.fence != nil {
			if item.block, err = src.block(item.fence); err != nil {
				return nil, err
			}
		}
		d.parts = append(d.parts, item.part)
	}
	d.takeHeader(found.leads)
	return d, nil
}

// HasCommands reports whether the file has a console block to run.
func (d *Document) HasCommands() bool { return d.parts != nil }

// takeHeader finds the file's header: one that leads the file, or else stands
// above all blocks with no more than a title above it and is not a block's.
func (d *Document) takeHeader(leads bool) {
	for i, p := range d.parts {
		isTitle := i == 0 && p.heading != nil && p.heading.level == 1
		if isTitle {
			continue
		}
		if p.header != nil && (leads || !d.aboveCommands(i)) {
			d.Header = p.header
		}
		return
	}
}

// aboveCommands reports whether part i stands directly above a console block.
func (d *Document) aboveCommands(i int) bool {
	if i+1 == len(d.parts) {
		return false
	}
	next := d.parts[i+1]
	return next.adjacent && next.block != nil && next.block.Commands != nil
}

// Cases returns the file's cases in order. If split is 0 the file is one case;
// otherwise each heading of that level starts one, unless its section has no command.
func (d *Document) Cases(split int) ([]*Case, error) {
	sections, err := d.sections(split)
	if err != nil || !d.HasCommands() {
		return nil, err
	}
	if split == 0 {
		return sections, nil
	}
	shared := sections[0].Blocks
	for _, b := range shared {
		if b.Commands != nil {
			return nil, d.source.errorf(b.Line, "this block is in no case: with `split = %d`, only files may stand before the first `%s` heading",
				split, strings.Repeat("#", split))
		}
	}
	var cases []*Case
	taken := map[string]int{}
	for _, c := range sections[1:] {
		if len(c.Commands()) == 0 {
			continue
		}
		name := testname.Spell(c.Name)
		if name == "" {
			return nil, d.source.errorf(c.Line, "this heading names a case, so it cannot be empty")
		}
		if line, ok := taken[name]; ok {
			return nil, d.source.errorf(c.Line, "the heading on line %d already names a case %s: rename one", line, name)
		}
		taken[name] = c.Line
		c.Blocks = slices.Concat(shared, c.Blocks)
		cases = append(cases, c)
	}
	return cases, nil
}

// A slash would read as a subtest, and backquotes are markup.
var nameOfHeading = strings.NewReplacer("/", "-", "`", "")

// sections divides the blocks at the headings of one level, and gives each header
// to its owner. The first section is what stands before those headings.
func (d *Document) sections(level int) ([]*Case, error) {
	end := d.source.lineCount() + 1
	current := &Case{Line: 1, end: end}
	sections := []*Case{current}
	startsCase := func(p part) bool { return p.heading != nil && p.heading.level == level }
	var above *Header
	for i, p := range d.parts {
		isInnerHeader := p.header != nil && p.header != d.Header
		switch {
		case startsCase(p):
			current.end = p.heading.line
			current = &Case{Name: nameOfHeading.Replace(p.heading.text), Line: p.heading.line, end: end}
			sections = append(sections, current)
		case p.block != nil:
			block := *p.block
			block.Header, above = above, nil
			current.Blocks = append(current.Blocks, &block)
		case isInnerHeader && p.adjacent && startsCase(d.parts[i-1]):
			current.Header = p.header
		case isInnerHeader && d.aboveCommands(i):
			above = p.header
		case isInnerHeader:
			return nil, d.source.errorf(p.header.Line, "this header belongs to nothing: put it at the top of the file, "+
				"directly above a console block, or directly below a heading that starts a case")
		}
	}
	return sections, nil
}

// Commands returns the commands of all the case's blocks, in order.
func (c *Case) Commands() []*Command {
	var commands []*Command
	for _, b := range c.Blocks {
		commands = append(commands, b.Commands...)
	}
	return commands
}

// block reads a fence that is not just prose.
func (s *source) block(f *fence) (b *Block, err error) {
	b = &Block{Line: f.line}
	switch f.role {
	case console:
		b.Commands, err = s.commands(f)
	case archive:
		b.Files, err = s.archive(f)
	default:
		b.Files = []File{{Name: f.file, Content: f.text()}}
	}
	for _, file := range b.Files {
		if !filepath.IsLocal(file.Name) || strings.Contains(file.Name, `\`) {
			return nil, s.errorf(f.line, "found the file name %q, want a path inside the work directory, with / as the separator", file.Name)
		}
	}
	return b, err
}

func (s *source) archive(f *fence) ([]File, error) {
	for i, line := range f.body {
		trimmed := strings.TrimRight(line, " \t")
		// txtar would take it for content, and the file that it names would be missing.
		if trimmed != line && strings.HasPrefix(line, "-- ") && strings.HasSuffix(trimmed, " --") {
			return nil, s.errorf(f.line+1+i, "white space follows the marker %q: remove it", trimmed)
		}
	}
	var files []File
	seen := map[string]bool{}
	for _, file := range txtar.Parse([]byte(f.text())).Files {
		if seen[file.Name] {
			return nil, s.errorf(f.line, "this archive has the file %q twice", file.Name)
		}
		seen[file.Name] = true
		files = append(files, File{Name: file.Name, Content: string(file.Data)})
	}
	if files == nil {
		return nil, s.errorf(f.line, "this archive has no file: start each with a line such as `-- name --`")
	}
	return files, nil
}
