package script

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	classify "github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/transcript"
)

const noun = "the transcript"

// findings are how a run differs from the script's transcript.
type findings struct {
	mismatches  []outcome.Mismatch
	orphans     []string     // a message for each block that no line accounts for
	edit        *change.Edit // nil if there is no difference
	scrubbedAll bool
}

// blocks returns what a run's commands gave, by name, as the transcript would have it.
func (tr *trial) blocks(r *run) (blocks map[string]*transcript.Case, scrubbedAll bool, err error) {
	runs := make([]transcript.Run, len(r.records))
	for i, rec := range r.records {
		if classify.Classify(0, rec.run.Stderr).Raced() {
			return nil, false, fmt.Errorf("%s:%d: the race detector reported a data race:\n%s", tr.path, rec.line.number, rec.run.Stderr)
		}
		runs[i].Exit = rec.run.Exit
		if tr.record == Output {
			runs[i] = rec.run
		}
	}
	wrote := func(run transcript.Run) bool { return run.Stdout != "" || run.Stderr != "" }
	if slices.ContainsFunc(runs, wrote) {
		n := normalize.Normalizer{Literals: literals(r.work).Replace}
		if tr.header != noHeader {
			if n.Rules, err = tr.header.Scrub.InModule(filepath.Dir(tr.suite.abs(tr.path))); err != nil {
				return nil, false, err
			}
		}
		err = n.Runs(runs)
		scrubbedAll = len(n.Rules) > 0 && !slices.ContainsFunc(runs, wrote)
	}
	blocks = make(map[string]*transcript.Case, len(runs))
	for i, rec := range r.records {
		blocks[rec.line.name] = &transcript.Case{Name: rec.line.name, Runs: runs[i : i+1]}
	}
	return blocks, scrubbedAll, err
}

// literals replaces what differs between runs and is no doing of the program's.
func literals(work string) *strings.Replacer {
	pairs := []string{work, "$WORK", command.CoverWarning, ""}
	if filepath.Separator != '/' { // as in a URL, and in JSON
		pairs = append(pairs, filepath.ToSlash(work), "$WORK", strings.ReplaceAll(work, `\`, `\\`), "$WORK")
	}
	if dir := mainDir(); dir != "" {
		pairs = append(pairs, dir+string(filepath.Separator), "")
	}
	return strings.NewReplacer(pairs...)
}

// compareTranscript compares what a run's commands gave with the transcript.
func (tr *trial) compareTranscript(r *run) (f findings, err error) {
	// Unless the suite or the header speaks of transcripts, a file of that name is not ours.
	if tr.suite.record == 0 && (tr.header == noHeader || tr.header.Record == "") {
		return f, nil
	}
	content, err := change.Read(tr.suite.abs(tr.transcript))
	if err != nil {
		return f, err
	}
	stored, err := beside.Parse(tr.transcript, content)
	if err != nil {
		return f, err
	}
	var got map[string]*transcript.Case
	var lines []*line
	if tr.record > 0 {
		if got, f.scrubbedAll, err = tr.blocks(r); err != nil {
			return f, err
		}
		lines = tr.recordedLines(r, got)
	}

	want := make(map[string]*transcript.Case, len(stored))
	for i := range stored {
		want[stored[i].Name] = &stored[i]
	}
	var after []byte
	newline := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	for _, l := range lines {
		var text string
		switch want, got := want[l.name], got[l.name]; {
		case got != nil && (want == nil || !want.Equal(got)):
			f.mismatches = append(f.mismatches, tr.mismatch(l, want, got))
			text = strings.ReplaceAll(string(transcript.Format(*got)), "\n", newline)
		case want != nil: // equal, or passed over
			// The file's last block may have been saved without its newline.
			if text = want.Text; !strings.HasSuffix(text, "\n") {
				text = strings.TrimSuffix(text, "\r") + newline
			}
		}
		after = append(after, text...)
		delete(want, l.name)
	}
	for _, block := range stored {
		if want[block.Name] != nil {
			f.orphans = append(f.orphans, fmt.Sprintf("%s:%d: orphan: the script records no command `%s`; -update removes the block", tr.transcript, block.Line, block.Name))
		}
	}
	if len(f.mismatches)+len(f.orphans) > 0 {
		f.edit = tr.wholeEdit(tr.transcript, content, after)
	}
	if content == nil && len(f.mismatches) > 0 { // say once that the file is missing
		f.mismatches = []outcome.Mismatch{{File: tr.transcript, Noun: noun, Missing: outcome.NoFile, Got: string(after)}}
	}
	return f, nil
}

// recordedLines returns the lines that have a record or may have one on another host,
// in the transcript's order.
func (tr *trial) recordedLines(r *run, got map[string]*transcript.Case) (lines []*line) {
	place := map[*line]int{}
	for i := range tr.source.lines {
		l := &tr.source.lines[i]
		if l.name == "" || slices.Contains(r.notPrograms, l.name) {
			continue
		}
		if at := tr.source.recordedAt(l); at > 0 || got[l.name] != nil {
			lines, place[l] = append(lines, l), cmp.Or(at, l.number)
		}
	}
	slices.SortStableFunc(lines, func(a, b *line) int { return place[a] - place[b] })
	return lines
}

func (tr *trial) mismatch(l *line, want, got *transcript.Case) outcome.Mismatch {
	m := outcome.Mismatch{File: tr.transcript, Noun: noun, Missing: outcome.NoPart, Got: string(transcript.Format(*got))}
	if want != nil {
		m = beside.Compare(tr.transcript, want, got)[0]
	}
	m.Title = fmt.Sprintf("%s:%d: %s", tr.path, l.number, strings.Join(l.words, " "))
	return m
}

// unstable returns how a second run's commands differ from the first's, or nil.
func (tr *trial) unstable(first, second *run) []outcome.Mismatch {
	if tr.record == 0 {
		return nil
	}
	text := func(r *run) string {
		blocks, _, err := tr.blocks(r)
		if err != nil {
			return err.Error()
		}
		var all []byte
		for _, rec := range r.records {
			all = append(all, transcript.Format(*blocks[rec.line.name])...)
		}
		return string(all)
	}
	if a, b := text(first), text(second); a != b {
		return []outcome.Mismatch{outcome.Differs(tr.transcript, noun, 1, a, b)}
	}
	return nil
}
