package outcome

import "github.com/trigate/trigate/internal/result/diff"

// A Mismatch is one place where a result differs from its expectation.
type Mismatch struct {
	File string // as the user would open it
	Noun string // what a report calls that file, such as "the transcript"
	// Title is what ran at this place, if the file has several things that run.
	Title string

	Missing   Missing
	Want, Got string    // as the file spells them; Want is empty if it is missing
	Diff      diff.Diff // with the file's line numbers
	Units     []Unit    // what it is grouped by, if that is not Want and Got
	Flips     []Flip
	Runs      []int              // the indexes of the runs that differ, where Title does not say
	Binary    []BinaryDifference // of contents for which Want and Got have only a line
}

// A BinaryDifference is where two contents that are not text first differ.
type BinaryDifference struct {
	Name   string // such as "stdout"; "" for a whole file
	Offset int
}

// Missing says whether there is an expectation to compare with.
type Missing uint8

// The values of Missing.
const (
	Present Missing = iota
	NoFile
	NoPart // the file has nothing for this case
)

// A Flip is a status that went from zero to another, or back.
type Flip struct {
	Run      int // the index among the case's runs
	Was, Now int
}

// Differs returns the mismatch of two texts, of which want starts at that line of the file.
func Differs(file, noun string, line int, want, got string) Mismatch {
	m := Mismatch{File: file, Noun: noun, Want: want, Got: got}
	if diff.IsBinary(want) || diff.IsBinary(got) {
		m.Want, m.Got = diff.Describe(want), diff.Describe(got)
		m.Binary = []BinaryDifference{{Offset: diff.CommonPrefix(want, got)}}
	}
	m.Diff = diff.Compare(m.Want, m.Got)
	m.Diff.MoveTo(m.Diff.Line + line - 1)
	return m
}
