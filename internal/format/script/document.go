package script

import (
	"bytes"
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
	blocks     []*block
	beforeRun  *match // by the names alone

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
	d.blocks, err = parseBlocks(d.shown, d.content)
	for _, block := range d.blocks {
		// A transcript may give the signal that ended a program as a negative status. On
		// Windows, which has no signals, such a status is the program's own.
		const signalsFrom, lastSignal = 128, 64
		for j, run := range block.Runs {
			if isSignal := run.Exit < 0 && run.Exit >= -lastSignal; isSignal && runtime.GOOS != "windows" {
				block.Runs[j].Exit = signalsFrom - run.Exit
			}
		}
	}
	d.beforeRun = d.match(nil)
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
	return d.beforeRun != nil && slices.ContainsFunc(d.beforeRun.entries, func(e *entry) bool {
		return e.line == l && e.want != nil && len(e.want.Runs) == 1 && e.want.Runs[0].Exit == status
	})
}

// NoteNoProgram says that the command of a line, which was a variable, starts no program.
// A block for that line is then an orphan, and not one that was passed over.
func (d *Document) NoteNoProgram(l *Line) { d.notPrograms = append(d.notPrograms, l.Name) }

// Judge implements format.Document.
func (d *Document) Judge(
	_ *casefile.Case, runs []transcript.Run, endings []runner.Result, extent format.Extent,
) outcome.Outcome {
	m := d.match(runs)
	m.noteCrashes(endings)
	results := m.results()
	var mismatches []outcome.Mismatch
	for i, e := range m.entries {
		passedOver, isNew := e.ran == nil, e.want == nil
		// Of a script that did not end, a missing block would be beside the point.
		if passedOver || (isNew && extent != format.Whole) {
			continue
		}
		got := results[i]
		if !isNew {
			got = m.result(e) // under its stored tag, even if an update gives it another
		}
		if isNew || !e.want.Equal(&got.Case) {
			mismatch := compare(d.shown, e.want, got)
			mismatch.Title = fmt.Sprintf("%s:%d: %s", d.file.Path, e.line.Number, e.own.command)
			mismatches = append(mismatches, mismatch)
		}
	}
	if extent != format.Whole {
		return outcome.Compared(mismatches)
	}
	if d.content == nil && mismatches != nil { // say once that the file is missing
		mismatches = []outcome.Mismatch{{File: d.shown, Noun: noun, Missing: outcome.NoFile, Got: string(m.text())}}
	}
	for _, orphan := range m.orphans {
		mismatch := compare(d.shown, orphan, nil)
		mismatch.Title = fmt.Sprintf("%s:%d: orphan: the script records no command `%s`",
			d.shown, orphan.Line, orphan.id())
		mismatches = append(mismatches, mismatch)
	}
	out := outcome.Compared(mismatches)
	out.Varying = m.varying(results)
	return out
}

// text returns the transcript of what the commands gave, or nil if it has no block. One
// that is equal, or whose line was passed over, keeps its bytes.
func (m *match) text() (text []byte) {
	newline := newlineOf(m.doc.content)
	for i, b := range m.results() {
		if b == nil {
			continue
		}
		if want := m.entries[i].want; want != nil && want.Equal(&b.Case) {
			text = append(text, want.stored(newline)...)
		} else {
			text = append(text, strings.ReplaceAll(string(transcript.Format(b.Case)), "\n", newline)...)
		}
	}
	return text
}

// Recheck implements format.Recorder.
func (d *Document) Recheck(_ *casefile.Case, first, second []transcript.Run) []outcome.Mismatch {
	m := d.match(first)
	// Both go by the first's match, which is what would be stored.
	spell := func(runs []transcript.Run) (text []byte) {
		ran := blocksOf(runs)
		for _, e := range m.entries {
			again := *e
			again.ran = ran[e.line.Name]
			if again.ran != nil {
				text = append(text, transcript.Format(m.result(&again).Case)...)
			}
		}
		return text
	}
	if a, b := spell(first), spell(second); !bytes.Equal(a, b) {
		return []outcome.Mismatch{outcome.Differs(d.shown, noun, 1, string(a), string(b))}
	}
	return nil
}

// Locate implements format.Recorder.
func (d *Document) Locate(*casefile.Case) (path, part string) { return d.abs, "" }

// Edit implements format.Recorder. It replaces the whole transcript, which a review divides.
func (d *Document) Edit(_ *casefile.Case, runs []transcript.Run) (change.Edit, error) {
	edit := change.WholeEdit(d.abs, d.content, d.match(runs).text())
	edit.Format = TranscriptName
	edit.Sources = []change.Source{{Path: d.file.Abs, Digest: change.SourceDigest(d.file.Source)}}
	return edit, nil
}

// Editor implements format.Recorder.
func (*Document) Editor() change.Editor { return change.WholeFile{} }

// Orphans implements format.Recorder. Only a run shows which blocks are orphans, so
// Judge reports them.
func (*Document) Orphans() []format.Orphan { return nil }
