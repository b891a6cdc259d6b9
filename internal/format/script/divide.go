package script

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

// The Formats of a script's edits. change.WholeFile applies both.
const (
	TranscriptName = "script transcript"
	SectionsName   = "script sections"
)

// parseBlocks reads a script's transcript.
func parseBlocks(path string, content []byte) ([]*block, error) {
	cases, err := beside.Parse(path, content)
	blocks := make([]*block, len(cases))
	for i, c := range cases {
		blocks[i] = &block{labelOf(c.Name), c}
	}
	return blocks, err
}

// compare returns the mismatch of two blocks that differ. Either may be nil.
func compare(file string, want, got *block) outcome.Mismatch {
	if want == nil {
		return beside.Missing(file, &got.Case)
	}
	if got == nil {
		m := outcome.Differs(file, noun, want.Line, string(transcript.Format(want.Case)), "")
		m.Units = []outcome.Unit{{Want: want.Name + "\n"}} // which says more than the lines of its output
		return m
	}
	m := beside.Compare(file, &want.Case, &got.Case)[0]
	m.Runs, m.Flips = nil, nil // no status can flip unseen, since the line's own ! declares it
	return m
}

// stored returns the block's bytes, with a last newline even if the file was saved without.
func (b *block) stored(newline string) string {
	if strings.HasSuffix(b.Text, "\n") {
		return b.Text
	}
	return strings.TrimSuffix(b.Text, "\r") + newline
}

func newlineOf(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// DivideTranscript is the outcome.Divider of a script's transcript, whose pieces are its blocks.
func DivideTranscript(file string, _ int, old, now string) (pieces []outcome.Piece) {
	before, errBefore := parseBlocks(file, []byte(old))
	after, errAfter := parseBlocks(file, []byte(now))
	if errBefore != nil || errAfter != nil || before == nil {
		return nil
	}
	newline := newlineOf([]byte(old))
	add := func(want, got *block) {
		var piece outcome.Piece
		if want != nil {
			piece.Old = want.stored(newline)
		}
		if got != nil {
			piece.New = got.stored(newline)
		}
		if want == nil || got == nil || !want.Equal(&got.Case) {
			m := compare(file, want, got)
			m.Title, piece.Mismatch = cmp.Or(got, want).command, &m
		}
		pieces = append(pieces, piece)
	}
	index, stays := map[string]int{}, map[string]bool{}
	for i, b := range before {
		index[b.id()] = i
	}
	for _, b := range after {
		stays[b.id()] = true
	}
	if len(index) < len(before) || len(stays) < len(after) { // a mix of the two might name one block twice
		return nil
	}
	// A block that goes is given its place, since its order may say whose it is.
	next := 0
	addOrphans := func(end int) {
		for ; next < end; next++ {
			if !stays[before[next].id()] {
				add(before[next], nil)
			}
		}
	}
	for _, got := range after {
		i, wasThere := index[got.id()]
		if !wasThere {
			add(nil, got)
			continue
		}
		addOrphans(i)
		add(before[i], got)
	}
	addOrphans(len(before))
	return pieces
}

// DivideSections is the outcome.Divider of a script, whose pieces are its sections.
func DivideSections(file string, line int, old, now string) (pieces []outcome.Piece) {
	if brokenMarker.MatchString(old) || brokenMarker.MatchString(now) {
		return nil
	}
	before, after := cutAtSections(old), cutAtSections(now)
	if len(before) != len(after) || before[0] != after[0] {
		return nil
	}
	for i := range before {
		piece := outcome.Piece{Old: before[i], New: after[i]}
		if piece.Old != piece.New {
			marker, want, _ := strings.Cut(piece.Old, "\n")
			sameMarker, got, _ := strings.Cut(piece.New, "\n")
			if marker != sameMarker {
				return nil
			}
			m := outcome.Differs(file, "", line+1, want, got)
			m.Title, piece.Mismatch = strings.TrimSpace(marker), &m
			m.Units = unquoted(before[0], want, got)
		}
		pieces, line = append(pieces, piece), line+strings.Count(piece.Old, "\n")
	}
	return pieces
}

// unquoted returns the Unit of a section as the cmp sees it, if the script's commands unquote it.
func unquoted(commands, want, got string) []outcome.Unit {
	plainWant, errWant := txtar.Unquote([]byte(want))
	plainGot, errGot := txtar.Unquote([]byte(got))
	if errWant != nil || errGot != nil || !strings.Contains(commands, "unquote") {
		return nil
	}
	return []outcome.Unit{{Want: string(plainWant), Got: string(plainGot)}}
}

// cutAtSections returns a script's commands, and then each section with its marker.
func cutAtSections(script string) (texts []string) {
	start, at := 0, 0
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, "-- ") && len(txtar.Parse([]byte(line)).Files) > 0 {
			texts, start = append(texts, script[start:at]), at
		}
		at += len(line)
	}
	return append(texts, script[start:])
}
