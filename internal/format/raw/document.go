package raw

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/transcript"
)

const noun = "the golden file"

// A document is a case file and its golden files.
type document struct {
	file    *runner.File
	goldens []golden // for each stream that has a pattern
	status  int      // as stored
}

type golden struct {
	of         stream
	abs, shown string
	content    []byte // nil if it does not exist
}

var (
	_ format.Recorder = (*document)(nil)
	_ format.Spread   = (*document)(nil)
)

func (*document) Len() int                                       { return 1 }
func (d *document) Case(int) *casefile.Case                      { return d.file.Header.Case(0) }
func (*document) Named() bool                                    { return false }
func (*document) Explains(*outcome.Command, *runner.Result) bool { return false }
func (d *document) Locate(*casefile.Case) (path, part string)    { return d.goldens[0].abs, "" }
func (*document) Editor() change.Editor                          { return change.WholeFile{} }
func (*document) Orphans() []format.Orphan                       { return nil }

func (d *document) Files() (paths []string) {
	for _, g := range d.goldens {
		paths = append(paths, g.abs)
	}
	return paths
}

func (d *document) Load() (err error) {
	for i := range d.goldens {
		g := &d.goldens[i]
		g.content, err = change.Read(g.abs)
		if err != nil {
			return err
		}
		if g.of != exit || g.content == nil {
			continue
		}
		d.status, err = strconv.Atoi(plainStatus(string(g.content)))
		if err != nil {
			return fmt.Errorf("%s:1: found %.40q, want an exit status such as 1", g.shown, g.content)
		}
	}
	return nil
}

// text returns what the golden file of a stream has for a run.
func (s stream) text(run *transcript.Run) string {
	return [...]string{run.Stdout, run.Stderr, strconv.Itoa(run.Exit) + "\n"}[s]
}

func (d *document) isNew() bool {
	return !slices.ContainsFunc(d.goldens, func(g golden) bool { return g.content != nil })
}

// differing returns the golden files that would change for a run. A missing one stands for no output,
// or for the status 0. Without any, nothing shows that the case was ever checked, so it gets its first.
func (d *document) differing(run *transcript.Run) []golden {
	differing := slices.DeleteFunc(slices.Clone(d.goldens), func(g golden) bool {
		if g.of == exit {
			return run.Exit == d.status
		}
		return g.of.text(run) == string(g.content)
	})
	if len(differing) == 0 && d.isNew() {
		return d.goldens[:1]
	}
	return differing
}

// unstorable returns an error for each stream that gave something, and has no file for that.
func (d *document) unstorable(c *casefile.Case, run *transcript.Run) (err error) {
	for of := range streams {
		if slices.ContainsFunc(d.goldens, func(g golden) bool { return g.of == of }) {
			continue
		}
		var found string
		switch {
		case of != exit && of.text(run) != "":
			found = "the case wrote to " + [...]string{"stdout", "stderr"}[of]
		case of == exit && run.Exit != 0 && c.Kind == "": // the engine checks the status of a kind
			found = fmt.Sprintf("the status is %d", run.Exit)
		default:
			continue
		}
		err = errors.Join(err, fmt.Errorf("%s: %s, but %s names no file for that", d.file.Path, found, of.field()))
	}
	return err
}

func (d *document) Judge(
	c *casefile.Case, runs []transcript.Run, _ []runner.Result, extent format.Extent,
) outcome.Outcome {
	if extent == format.Start { // of one run, that is nothing
		return outcome.Compared(nil)
	}
	run := runs[0]
	if extent == format.OutputOnly {
		run.Exit = d.status
	}
	var notes []string
	for _, g := range d.differing(&run) {
		if g.content != nil && strings.ReplaceAll(string(g.content), "\r\n", "\n") == g.of.text(&run) {
			notes = append(notes, g.shown+" has CRLF where the result has LF, and is otherwise equal: git has "+
				"probably converted it on checkout; give such files the attribute -text in .gitattributes")
		}
	}
	out := outcome.Compared(d.mismatches(&run))
	if err := d.unstorable(c, &run); err != nil {
		out = outcome.Failure(err)
		out.Output = &run
	}
	out.Notes = notes
	return out
}

// mismatches returns how the golden files differ from a run.
func (d *document) mismatches(run *transcript.Run) (found []outcome.Mismatch) {
	differing := d.differing(run)
	if d.isNew() { // it is shown, and grouped, as a transcript would have it
		shown := transcript.Run{Exit: run.Exit, Stdout: readable(stdout.text(run)), Stderr: readable(stderr.text(run))}
		got := string(transcript.Format(transcript.Case{Runs: []transcript.Run{shown}}))
		return []outcome.Mismatch{{File: differing[0].shown, Noun: noun, Missing: outcome.NoFile, Got: got, Runs: []int{0}}}
	}
	for _, g := range differing {
		m := outcome.Differs(g.shown, noun, 1, string(g.content), g.of.text(run))
		if g.of == exit {
			m = statusMismatch(g.shown, strconv.Itoa(d.status), strconv.Itoa(run.Exit))
		}
		if g.of == exit && (d.status == 0) != (run.Exit == 0) {
			m.Flips = []outcome.Flip{{Was: d.status, Now: run.Exit}}
		}
		m.Runs = []int{0}
		found = append(found, m)
	}
	return found
}

func readable(content string) string {
	if diff.IsBinary(content) {
		return diff.Describe(content)
	}
	return content
}

func statusMismatch(file, was, now string) outcome.Mismatch {
	m := outcome.Differs(file, noun, 1, was+"\n", now+"\n")
	m.Units = []outcome.Unit{{Statuses: []outcome.StatusChange{{Was: was, Now: now}}}}
	return m
}

// DivideStatus is the outcome.Divider of a file that contains a status, which is one piece.
func DivideStatus(file string, _ int, was, now string) []outcome.Piece {
	m := statusMismatch(file, plainStatus(was), plainStatus(now))
	return []outcome.Piece{{Old: was, New: now, Mismatch: &m}}
}

func plainStatus(content string) string {
	return strings.TrimSpace(strings.TrimPrefix(content, "\uFEFF"))
}

func (d *document) Recheck(_ *casefile.Case, first, second []transcript.Run) (mismatches []outcome.Mismatch) {
	for of := range streams {
		if was, now := of.text(&first[0]), of.text(&second[0]); was != now {
			mismatches = append(mismatches, outcome.Differs(d.file.Path, noun, 1, was, now))
		}
	}
	return mismatches
}

func (d *document) Edit(_ *casefile.Case, runs []transcript.Run) (change.Edit, error) {
	edits := d.edits(&runs[0])
	if len(edits) == 0 {
		return change.Edit{}, errors.New("no golden file of the case would change")
	}
	for _, edit := range edits {
		if target, err := disk.Real(edit.Path); err == nil && target == d.realPath() {
			return change.Edit{}, fmt.Errorf("an update does not record this: a golden file is a link to %s, "+
				"which is the case's input", d.file.Path)
		}
	}
	return edits[0], nil
}

func (d *document) realPath() string {
	path, _ := disk.Real(d.file.Abs) // it has just been read
	return path
}

func (d *document) FurtherEdits(runs []transcript.Run) []change.Edit { return d.edits(&runs[0])[1:] }

// edits removes no file, since a removal cannot wait for review: one of a stream that has gone quiet is emptied.
func (d *document) edits(run *transcript.Run) (edits []change.Edit) {
	source := change.Source{Path: d.file.Abs, Digest: change.SourceDigest(d.file.Source)}
	for _, g := range d.differing(run) {
		edit := change.WholeEdit(g.abs, g.content, append([]byte{}, g.of.text(run)...))
		if g.of == exit {
			edit.Format = change.StatusFormat
		}
		edit.Sources = []change.Source{source}
		edits = append(edits, edit)
	}
	return edits
}
