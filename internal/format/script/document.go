package script

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

const noun = "the transcript"

// A Document is a script and its transcript. A run of the script has one transcript.Run
// for each command that is recorded, whose Title is the Name of its line.
type Document struct {
	Source *Source
	Name   string // of its subtest
	Record string // what the key record comes to, or "" if nothing speaks of a transcript

	file       *runner.File
	abs, shown string // the transcript's path
	content    []byte // nil if it does not exist
	blocks     []transcript.Case
	stored     map[string]*transcript.Case // the blocks by name

	notPrograms []string // the names of lines that ran, and turned out to start no program
}

// Len implements format.Document.
func (*Document) Len() int { return 1 }

// Case implements format.Document.
func (d *Document) Case(i int) *casefile.Case { return d.file.Header.Case(i) }

// Named implements format.Document.
func (*Document) Named() bool { return false }

// Explains implements format.Document: the log and each mismatch name their line.
func (*Document) Explains(*outcome.Command, *runner.Result) bool { return true }

// Records reports whether the script's commands have blocks in a transcript.
func (d *Document) Records() bool { return d.Record != "" && d.Record != RecordNone }

// Load implements format.Document.
func (d *Document) Load() (err error) {
	if d.Record == "" && isTranscript(d.abs) {
		return fmt.Errorf("%s: orphan: nothing checks this transcript: give script.Run the option script.Output "+
			"or script.Statuses, or delete it", d.shown)
	}
	if d.Record == "" {
		return nil
	}
	d.content, err = change.Read(d.abs)
	if err != nil {
		return err
	}
	d.blocks, err = beside.Parse(d.shown, d.content)
	d.stored = make(map[string]*transcript.Case, len(d.blocks))
	for i := range d.blocks {
		block := &d.blocks[i]
		d.stored[block.Name] = block
		// A transcript may give the signal that ended a program as a negative status. On
		// Windows, which has no signals, such a status is the program's own.
		const signalsFrom, lastSignal = 128, 64
		for j, run := range block.Runs {
			if isSignal := run.Exit < 0 && run.Exit >= -lastSignal; isSignal && runtime.GOOS != "windows" {
				block.Runs[j].Exit = signalsFrom - run.Exit
			}
		}
	}
	return err
}

// isTranscript reports whether a file is one that a script could have recorded.
func isTranscript(path string) bool {
	content, _ := change.Read(path) // what cannot be read is not known to be ours
	blocks, _ := beside.Parse(path, content)
	return len(blocks) > 0 && blocks[0].Name != ""
}

// HasStatus reports whether the transcript has that status for a line.
func (d *Document) HasStatus(l *Line, status int) bool {
	block := d.stored[l.Name]
	return d.Records() && block != nil && len(block.Runs) == 1 && block.Runs[0].Exit == status
}

// NoteNoProgram says that the command of a line, which was a variable, starts no program.
// A block for that line is then an orphan, and not one that was passed over.
func (d *Document) NoteNoProgram(l *Line) { d.notPrograms = append(d.notPrograms, l.Name) }

// blocksOf returns what the commands gave, by name.
func blocksOf(runs []transcript.Run) map[string]*transcript.Case {
	blocks := make(map[string]*transcript.Case, len(runs))
	for _, run := range runs {
		if name := run.Title; name != "" {
			run.Title = ""
			blocks[name] = &transcript.Case{Name: name, Runs: []transcript.Run{run}}
		}
	}
	return blocks
}

// Judge implements format.Document.
func (d *Document) Judge(
	_ *casefile.Case, runs []transcript.Run, _ []runner.Result, extent format.Extent,
) outcome.Outcome {
	got := blocksOf(runs)
	lines := d.recordedLines(got)
	var mismatches []outcome.Mismatch
	for _, l := range lines {
		want, got := d.stored[l.Name], got[l.Name]
		passedOver, isNew := got == nil, want == nil
		// Of a script that did not end, a missing block would be beside the point.
		if passedOver || (isNew && extent != format.Whole) || (!isNew && want.Equal(got)) {
			continue
		}
		m := outcome.Mismatch{File: d.shown, Noun: noun, Missing: outcome.NoPart, Got: string(transcript.Format(*got))}
		if !isNew {
			m = beside.Compare(d.shown, want, got)[0]
		}
		// No status can flip unseen, since the line's own ! declares it.
		m.Runs, m.Flips = nil, nil
		m.Title = fmt.Sprintf("%s:%d: %s", d.file.Path, l.Number, strings.Join(l.words, " "))
		mismatches = append(mismatches, m)
	}
	if extent != format.Whole {
		return outcome.Compared(mismatches)
	}
	if d.content == nil && mismatches != nil { // say once that the file is missing
		whole := string(d.text(got))
		mismatches = []outcome.Mismatch{{File: d.shown, Noun: noun, Missing: outcome.NoFile, Got: whole}}
	}
	return outcome.Compared(append(mismatches, d.orphans(lines)...))
}

// orphans returns a mismatch for each block that none of the lines accounts for.
func (d *Document) orphans(lines []*Line) (mismatches []outcome.Mismatch) {
	accounted := make(map[string]bool, len(lines))
	for _, l := range lines {
		accounted[l.Name] = true
	}
	for _, block := range d.blocks {
		if !accounted[block.Name] {
			m := outcome.Differs(d.shown, noun, block.Line, string(transcript.Format(block)), "")
			m.Title = fmt.Sprintf("%s:%d: orphan: the script records no command `%s`", d.shown, block.Line, block.Name)
			mismatches = append(mismatches, m)
		}
	}
	return mismatches
}

// recordedLines returns the lines that have a block or may have one on another host,
// in the transcript's order.
func (d *Document) recordedLines(got map[string]*transcript.Case) (lines []*Line) {
	if !d.Records() {
		return nil
	}
	place := map[*Line]int{}
	for i := range d.Source.Lines {
		l := &d.Source.Lines[i]
		if l.Name == "" || slices.Contains(d.notPrograms, l.Name) {
			continue
		}
		if at := d.Source.recordedAt(l); at > 0 || got[l.Name] != nil {
			lines, place[l] = append(lines, l), cmp.Or(at, l.Number)
		}
	}
	slices.SortStableFunc(lines, func(a, b *Line) int { return place[a] - place[b] })
	return lines
}

// text returns the transcript of what the commands gave, or nil if it has no block. One
// that is equal, or whose line was passed over, keeps its bytes.
func (d *Document) text(got map[string]*transcript.Case) (text []byte) {
	newline := "\n"
	if bytes.Contains(d.content, []byte("\r\n")) {
		newline = "\r\n"
	}
	for _, l := range d.recordedLines(got) {
		want, got := d.stored[l.Name], got[l.Name]
		switch {
		case got != nil && (want == nil || !want.Equal(got)):
			text = append(text, strings.ReplaceAll(string(transcript.Format(*got)), "\n", newline)...)
		case want != nil && strings.HasSuffix(want.Text, "\n"):
			text = append(text, want.Text...)
		case want != nil: // the file's last block, saved without its newline
			text = append(text, strings.TrimSuffix(want.Text, "\r")+newline...)
		}
	}
	return text
}

// Recheck implements format.Recorder.
func (d *Document) Recheck(_ *casefile.Case, first, second []transcript.Run) []outcome.Mismatch {
	spell := func(runs []transcript.Run) (text string) {
		blocks := blocksOf(runs)
		for _, l := range d.recordedLines(blocks) {
			if block := blocks[l.Name]; block != nil {
				text += string(transcript.Format(*block))
			}
		}
		return text
	}
	if a, b := spell(first), spell(second); a != b {
		return []outcome.Mismatch{outcome.Differs(d.shown, noun, 1, a, b)}
	}
	return nil
}

// Locate implements format.Recorder.
func (d *Document) Locate(*casefile.Case) (path, part string) { return d.abs, "" }

// Edit implements format.Recorder. It replaces the whole transcript, as the blocks of
// one run belong together.
func (d *Document) Edit(_ *casefile.Case, runs []transcript.Run) (change.Edit, error) {
	edit := change.WholeEdit(d.abs, d.content, d.text(blocksOf(runs)))
	edit.Sources = []change.Source{{Path: d.file.Abs, Digest: change.SourceDigest(d.file.Source)}}
	return edit, nil
}

// Editor implements format.Recorder.
func (*Document) Editor() change.Editor { return change.WholeFile{} }

// Orphans implements format.Recorder. Only a run shows which blocks are orphans, so
// Judge reports them.
func (*Document) Orphans() []format.Orphan { return nil }
