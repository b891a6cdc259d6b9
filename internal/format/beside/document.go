package beside

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/transcript"
)

// noun is what a report calls the file.
const noun = "the transcript"

// A document is a case file and its transcript.
type document struct {
	file       *runner.File
	abs, shown string // the transcript's path
	exists     bool

	stored []transcript.Case // nil if there is none
	byName map[string]*transcript.Case

	digestOnce sync.Once // a file may be large and have many cases
	digest     string
}

var _ format.Recorder = (*document)(nil)

func (d *document) Len() int                  { return d.file.Header.Len() }
func (d *document) Case(i int) *casefile.Case { return d.file.Header.Case(i) }
func (d *document) Named() bool               { return d.file.Header.Named }

func (d *document) Load() (err error) {
	if !d.exists {
		return nil
	}
	d.stored, err = read(d.abs, d.shown)
	if len(d.stored) > 1 { // most files have one block, and need no map
		d.byName = make(map[string]*transcript.Case, len(d.stored))
		for i := range d.stored {
			d.byName[d.stored[i].Name] = &d.stored[i]
		}
	}
	return err
}

// read returns a transcript's blocks. A missing or empty file has none.
func read(abs, shown string) ([]transcript.Case, error) {
	data, err := disk.Read(abs, shown, transcript.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Parse(shown, data)
}

// storedBlock returns the stored block of that name, or nil.
func (d *document) storedBlock(name string) *transcript.Case {
	if len(d.stored) == 1 && d.stored[0].Name == name {
		return &d.stored[0]
	}
	return d.byName[name]
}

func (d *document) Locate(c *casefile.Case) (path, part string) {
	if d.Named() {
		part = c.Name
	}
	return d.abs, part
}

// block returns a result as the transcript would have it.
func (d *document) block(c *casefile.Case, runs []transcript.Run) *transcript.Case {
	_, name := d.Locate(c)
	if steps := c.Steps; slices.ContainsFunc(steps, func(s casefile.Step) bool { return s.Title != "" }) {
		runs = slices.Clone(runs)
		for i := range runs {
			runs[i].Title = steps[i].Title
		}
	}
	return &transcript.Case{Name: name, Stepped: len(c.Steps) > 0, Runs: runs}
}

func (d *document) Judge(c *casefile.Case, runs []transcript.Run, _ []runner.Result, extent format.Extent) outcome.Outcome {
	return outcome.Compared(d.match(c, runs, extent))
}

func (*document) Explains(*outcome.Command, *runner.Result) bool { return false }

func (d *document) match(c *casefile.Case, runs []transcript.Run, extent format.Extent) []outcome.Mismatch {
	got := d.block(c, runs)
	want := d.storedBlock(got.Name)
	switch extent {
	case format.Start:
		if want == nil || len(want.Runs) <= len(runs) {
			return nil
		}
		start := *want
		start.Runs = start.Runs[:len(runs)]
		want = &start
	case format.OutputOnly:
		if want == nil || len(want.Runs) != len(runs) {
			return nil
		}
		got.Runs = slices.Clone(got.Runs)
		for i := range runs {
			got.Runs[i].Exit = want.Runs[i].Exit
		}
	}
	if want != nil {
		return Compare(d.shown, want, got)
	}
	missing := outcome.Mismatch{File: d.shown, Noun: noun, Missing: outcome.NoFile, Got: text(got), Runs: []int{0}}
	if d.stored != nil {
		missing.Missing = outcome.NoPart
	}
	return []outcome.Mismatch{missing}
}

func (d *document) Recheck(c *casefile.Case, first, second []transcript.Run) []outcome.Mismatch {
	return Compare(d.shown, d.block(c, first), d.block(c, second))
}

func (d *document) Edit(c *casefile.Case, runs []transcript.Run) (change.Edit, error) {
	if d.lostItsHeader() {
		return change.Edit{}, fmt.Errorf("an update does not record this: %s has named cases, but no header is found in %s; "+
			"fix the header, or delete the transcript", d.shown, d.file.Path)
	}
	got := d.block(c, runs)
	edit := d.edit(got.Name)
	edit.New = string(transcript.Format(*got))
	return edit, nil
}

// lostItsHeader reports whether all of the transcript's blocks are orphans because the
// file has no header, which is likelier to be damaged than to be gone on purpose.
func (d *document) lostItsHeader() bool {
	return !d.file.Header.HasHeader && !d.Named() && len(d.stored) > 0 && d.stored[0].Name != ""
}

// edit returns an edit of the block of that name, which has yet to say what it does.
func (d *document) edit(name string) change.Edit {
	d.digestOnce.Do(func() { d.digest = change.SourceDigest(d.file.Source) })
	edit := change.Edit{Path: d.abs, Format: Name, Part: name, Sources: []change.Source{{Path: d.file.Abs, Digest: d.digest}}}
	if old := d.storedBlock(name); old != nil {
		edit.Old = part(old).Digest()
	}
	return edit
}

func (d *document) Editor() change.Editor { return Editor{header: d.file.Header} }

func (d *document) Orphans() (gone []format.Orphan) {
	if d.lostItsHeader() { // the file's one case says so
		return nil
	}
	names := blockNames(d.file.Header)
	known := 0
	for _, name := range names {
		if d.storedBlock(name) != nil {
			known++
		}
	}
	if known == len(d.stored) { // as nearly always, which spares the map
		return nil
	}
	declared := map[string]bool{}
	for _, name := range names {
		declared[name] = true
	}
	for i := range d.stored {
		if block := &d.stored[i]; !declared[block.Name] {
			gone = append(gone, d.orphan(block))
		}
	}
	return gone
}

func (d *document) orphan(block *transcript.Case) format.Orphan {
	what := fmt.Sprintf("the header has no case %q", block.Name)
	if block.Name == "" {
		what = "the header now names its cases, and this block has no name"
	}
	remove := d.edit(block.Name)
	remove.Delete = true
	return format.Orphan{
		Name: block.Name, Remove: &remove,
		Err: fmt.Errorf("%s:%d: orphan: %s; bring the case back, or remove the block with -gate.prune", d.shown, block.Line, what),
	}
}

// blockNames returns the name of each case's block, in the header's order.
func blockNames(header *casefile.File) []string {
	names := make([]string, header.Len())
	for i := 0; header.Named && i < len(names); i++ {
		names[i] = header.Name(i)
	}
	return names
}
