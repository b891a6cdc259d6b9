package beside

import (
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

// Compare returns the one mismatch of two blocks, or none if they are equal.
func Compare(file string, want, got *transcript.Case) []outcome.Mismatch {
	if want.Equal(got) {
		return nil
	}
	m := outcome.Differs(file, noun, 1, text(want), text(got))
	// A block that was edited by hand may have other lines than it is shown with.
	line, _ := transcript.Diff(want, got)
	m.Diff.MoveTo(line)
	m.Units = units(want, got)
	for i, old := range counterparts(want.Runs, got.Runs) {
		if old < 0 {
			m.Runs = append(m.Runs, i)
			continue
		}
		was, now := &want.Runs[old], &got.Runs[i]
		if !(&transcript.Case{Runs: want.Runs[old : old+1]}).Equal(&transcript.Case{Runs: got.Runs[i : i+1]}) {
			m.Runs, m.Binary = append(m.Runs, i), append(m.Binary, binaryDifferences(was, now)...)
		}
		if (was.Exit == 0) != (now.Exit == 0) {
			m.Flips = append(m.Flips, outcome.Flip{Run: i, Was: was.Exit, Now: now.Exit})
		}
	}
	return []outcome.Mismatch{m}
}

// Missing returns the mismatch of a block that a transcript lacks.
func Missing(file string, got *transcript.Case) outcome.Mismatch {
	m := outcome.Mismatch{File: file, Noun: noun, Missing: outcome.NoPart, Got: text(got)}
	m.Diff = diff.Compare("", m.Got)
	return m
}

// counterparts returns for each run of got the index of its record in want, or -1.
// A step with a title is known by that, wherever it has moved.
func counterparts(want, got []transcript.Run) []int {
	found := make([]int, len(got))
	taken := make([]bool, len(want))
	for i, run := range got {
		hasItsTitle := func(old transcript.Run) bool { return old.Title != "" && old.Title == run.Title }
		found[i] = slices.IndexFunc(want, hasItsTitle)
		if found[i] >= 0 {
			taken[found[i]] = true
		}
	}
	// The others pair up in their order. With as many steps as before, some may just have a new title.
	mayPair := func(run transcript.Run) bool { return run.Title == "" || len(want) == len(got) }
	next := 0
	for i, run := range got {
		for next < len(want) && (taken[next] || !mayPair(want[next])) {
			next++
		}
		if found[i] < 0 && mayPair(run) && next < len(want) {
			found[i], taken[next] = next, true
		}
	}
	return found
}

func binaryDifferences(was, now *transcript.Run) (found []outcome.BinaryDifference) {
	add := func(name, a, b string) {
		if a != b && (diff.IsBinary(a) || diff.IsBinary(b)) {
			found = append(found, outcome.BinaryDifference{Name: name, Offset: diff.CommonPrefix(a, b)})
		}
	}
	add("stderr", was.Stderr, now.Stderr)
	add("stdout", was.Stdout, now.Stdout)
	for _, file := range now.Files {
		if i := slices.IndexFunc(was.Files, func(old transcript.File) bool { return old.Name == file.Name }); i >= 0 {
			add(file.Name, was.Files[i].Content, file.Content)
		}
	}
	return found
}

// text returns a block as a report shows it: with a size and a digest in place of
// content that is not text.
func text(block *transcript.Case) string {
	readable := func(content string) string {
		if diff.IsBinary(content) {
			return diff.Describe(content)
		}
		return content
	}
	shown := *block
	shown.Runs = slices.Clone(block.Runs)
	for i := range shown.Runs {
		run := &shown.Runs[i]
		run.Stderr, run.Stdout, run.Files = readable(run.Stderr), readable(run.Stdout), slices.Clone(run.Files)
		for j := range run.Files {
			run.Files[j].Content = readable(run.Files[j].Content)
		}
	}
	return string(transcript.Format(shown))
}

func part(block *transcript.Case) change.Part {
	p := change.Part{Text: text(block), Line: block.Line}
	if exact := transcript.Format(*block); string(exact) != p.Text {
		p.Exact = string(exact)
	}
	return p
}
