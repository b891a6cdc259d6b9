package markdown

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/transcript"
)

// Format is the format in which a Markdown file has both the commands and their output.
// The runtime that runs the commands makes it a format.Format, with a Read that calls ours.
type Format struct{}

// Glob implements format.Format.
func (Format) Glob() string { return "**/*.{md,markdown,mdx}" }

// Role implements format.Format: wherever it lies, a Markdown file is compared.
func (Format) Role(*runner.File) runner.Role { return runner.Compared }

// Sift implements format.Format. There are no orphans, since a case and its expectation are one file.
func (Format) Sift(s *format.Suite, dirs []format.Directory) (entries []format.Entry) {
	for _, name := range s.Matching(dirs) {
		if s.Selects(name) {
			entries = append(entries, format.Entry{Path: name, HasExpectation: true})
		}
	}
	return entries
}

// Read reads a file, and finds its header. A #{ in a code block is an example, not a header.
func Read(source *runner.File) (_ *Page, _ header.Header, err error) {
	source.Source, err = disk.Read(source.Abs, source.Path, format.MaxCaseFile)
	if err != nil {
		return nil, header.Header{}, err
	}
	doc, err := Parse(source.Path, source.Source)
	if err != nil {
		return nil, header.Header{}, err
	}
	found := doc.Header.read(source.Path)
	if doc.Header != nil && found.Value == nil && len(found.Errs) == 0 {
		return nil, found, doc.Header.unreadable(source.Path)
	}
	return &Page{Document: doc, file: source}, found, nil
}

func (h *Header) unreadable(path string) error {
	return &Error{Path: path, Line: h.Line, Msg: "this comment starts like a header, but is none: write <!-- #{ key = value } -->"}
}

func (h *Header) read(path string) header.Header {
	if h == nil {
		return header.Header{Source: keys.Source{Path: path}}
	}
	return header.InComment(path, []byte(h.Text), h.Line)
}

// inside returns the keys of a case's or a block's header over those around it, and the names of the former.
func (h *Header) inside(path string, outer *casefile.Case, level keys.Level) (*casefile.Case, []string, error) {
	if h == nil {
		return outer, nil, nil
	}
	found := h.read(path)
	c, err := found.Inside(outer, level)
	if err != nil {
		return nil, nil, err
	}
	if found.Value == nil {
		return nil, nil, h.unreadable(path)
	}
	var own []string
	for _, field := range found.Value.Fields {
		own = append(own, field.Name)
	}
	return c, own, nil
}

// A Page is a Document as the engine sees it.
type Page struct {
	*Document
	file   *runner.File
	split  int
	keys   []*casefile.Case
	byName map[string]*Case
	// preambleOnce spares the digest unless there is an edit.
	preambleOnce func() string
}

var _ format.Recorder = (*Page)(nil)

// CaseOf returns the blocks of one of the cases, once the page is open.
func (f *Page) CaseOf(c *casefile.Case) *Case { return f.byName[c.Name] }

// FirstFileBlock returns the line of the first block that would write a file, or 0.
func (f *Page) FirstFileBlock() int {
	for _, p := range f.parts {
		if p.block != nil && p.block.Files != nil {
			return p.block.Line
		}
	}
	return 0
}

// Open is the page's format.Opener.
func (f *Page) Open(*format.Entry) (format.Document, error) {
	source := f.file
	fileKeys := source.Header.Case(0)
	if source.Header.Named {
		return nil, fileKeys.Errorf("cases", "`cases` cannot be honoured in Markdown: name the cases by headings, with `split = 2`")
	}
	f.split = fileKeys.Split
	cases, err := f.Cases(f.split)
	if err != nil {
		return nil, err
	}
	if len(cases) == 0 && source.Named {
		return nil, fmt.Errorf("%s has no command to run: a console block starts with a line ```console, and each command in it with `$ `", source.Path)
	}
	f.byName = make(map[string]*Case, len(cases))
	for _, c := range cases {
		keys, caseErr := declare(source.Path, c, fileKeys)
		if caseErr == nil {
			f.keys, f.byName[keys.Name] = append(f.keys, keys), c
		}
		err = errors.Join(err, caseErr)
	}
	f.preambleOnce = sync.OnceValue(func() string { return f.preamble(f.split) })
	// A command that could read the file would see its own expected output.
	source.IsExpectation = func(name string) bool { return name == source.ID }
	return f, err
}

// declare reads the headers of a case and its blocks, and returns the case's keys.
func declare(path string, c *Case, fileKeys *casefile.Case) (*casefile.Case, error) {
	caseKeys, _, err := c.Header.inside(path, fileKeys, keys.InSection)
	if err != nil {
		return nil, err
	}
	for _, b := range c.Blocks {
		if b.Header == nil {
			continue
		}
		b.Keys, b.OwnKeys, err = b.Header.inside(path, caseKeys, keys.InBlock)
		if err != nil {
			return nil, err
		}
	}
	if err := checkKnown(path, c, caseKeys); err != nil {
		return nil, err
	}
	named := *caseKeys
	if c.Name != "" {
		named.Name = c.Name
	}
	return &named, nil
}

// Len implements format.Document.
func (f *Page) Len() int { return len(f.keys) }

// Case implements format.Document.
func (f *Page) Case(i int) *casefile.Case { return f.keys[i] }

// Named implements format.Document.
func (f *Page) Named() bool { return f.split != 0 }

// Load has nothing left to read.
func (*Page) Load() error { return nil }

// Explains is true of every run, since a report names each command at its line.
func (*Page) Explains(*outcome.Command, *runner.Result) bool { return true }

// Editor implements format.Recorder.
func (*Page) Editor() change.Editor { return Editor{} }

// Orphans returns none, since a case and its expectation are one text.
func (*Page) Orphans() []format.Orphan { return nil }

// NotRun implements format.Partial.
func (f *Page) NotRun() outcome.NotRun {
	if f.Len() == 0 {
		return outcome.NotRun{Files: 1, Blocks: f.Skipped}
	}
	return outcome.NotRun{Blocks: f.Skipped}
}

// Locate implements format.Recorder.
func (f *Page) Locate(c *casefile.Case) (path, part string) {
	return f.file.Abs, partName(f.split, f.byName[c.Name])
}

// Judge implements format.Document.
func (f *Page) Judge(c *casefile.Case, runs []transcript.Run, _ []runner.Result, extent format.Extent) outcome.Outcome {
	commands := f.byName[c.Name].Commands()
	if extent != format.Whole {
		commands = commands[:min(len(commands), len(runs))]
	}
	out := outcome.Compared(compare(f.source.path, 0, commands, runs))
	for _, m := range out.Mismatches {
		for _, i := range m.Runs {
			out.Notes = append(out.Notes, f.source.trycmdNotes(commands[i])...)
		}
	}
	return out
}

// compare returns a mismatch for each command that differs. shift is how far into the file their document starts.
func compare(path string, shift int, commands []*Command, runs []transcript.Run) (mismatches []outcome.Mismatch) {
	for i, command := range commands {
		if i >= len(runs) {
			want := margin{}.before(command.stored)
			m := outcome.Differs(path, noun, shift+command.first, want, "[the command did not run]\n")
			m.Title = command.String()
			return append(mismatches, m)
		}
		if command.Matches(runs[i]) {
			continue
		}
		// What an update would write differs from the old lines only where the result does.
		lines := command.Lines(runs[i])
		want, got := margin{}.before(command.stored), margin{}.before(lines)
		m := outcome.Differs(path, noun, shift+command.first, want, got)
		m.Diff.Line = min(m.Diff.Line, shift+command.end-1) // added lines are not the next command's fault
		m.Title, m.Runs, m.Units = command.String(), []int{i}, command.units(lines, runs[i].Exit)
		if !command.exitUnknown && (command.exit == 0) != (runs[i].Exit == 0) {
			m.Flips = []outcome.Flip{{Run: i, Was: command.exit, Now: runs[i].Exit}}
		}
		mismatches = append(mismatches, m)
	}
	return mismatches
}

// noun is what a report calls the expectation.
const noun = "the expected output"

// Recheck implements format.Recorder.
func (f *Page) Recheck(c *casefile.Case, first, second []transcript.Run) []outcome.Mismatch {
	own := f.byName[c.Name]
	recorded, err := f.record(own, first)
	if err != nil { // Edit has reported it
		return compare(f.source.path, 0, own.Commands(), second)
	}
	return compare(f.source.path, own.Line-1, recorded.commands(), second)
}

// Edit implements format.Recorder.
func (f *Page) Edit(c *casefile.Case, runs []transcript.Run) (change.Edit, error) {
	own := f.byName[c.Name]
	recorded, err := f.record(own, runs)
	if err != nil {
		return change.Edit{}, err
	}
	// The file is not among the sources: accepting one case's change must not make the others' stale.
	return change.Edit{
		Path: f.file.Abs, Format: Name, Part: partName(f.split, own),
		Old: f.part(own, f.preambleOnce()).Digest(), New: recorded.source.stored,
	}, nil
}

// Names reports whether a path is that of a Markdown file.
func Names(path string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(filepath.Ext(path)))
}
