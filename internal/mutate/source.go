package mutate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/literal"
)

// A Source is the file that mutants are made of, as it was read.
type Source struct {
	Path   string // as the user gave it
	Abs    string
	Info   fs.FileInfo
	Text   string
	digest string
	lines  []int // the offset at which each starts
}

func open(path string) (*Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	o := NewSource(path, string(data))
	o.Info = info
	o.Abs, err = filepath.Abs(path)
	return o, err
}

// NewSource returns a source that is in no file.
func NewSource(path, source string) *Source {
	o := &Source{Path: path, Text: source, digest: digest([]byte(source))}
	text := strings.TrimPrefix(source, literal.BOM)
	offset := len(source) - len(text)
	for line := range strings.Lines(text) {
		o.lines = append(o.lines, offset)
		offset += len(line)
	}
	return o
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// changed reports whether the file is no longer what was read.
func (o *Source) changed() bool {
	data, err := os.ReadFile(o.Abs)
	return err != nil || digest(data) != o.digest
}

// LineAt returns the number, from 1, of the line that holds offset.
func (o *Source) LineAt(offset int) int {
	after, _ := slices.BinarySearch(o.lines, offset+1)
	return after
}

// line returns where line n starts and ends, without its line ending.
func (o *Source) line(n int) (start, end int) {
	start = o.lines[n-1]
	text, _, _ := strings.Cut(o.Text[start:], "\n")
	return start, start + len(strings.TrimSuffix(text, "\r"))
}

// A Mutant is one change to a file.
type Mutant struct {
	Line     int    `json:"line"`
	Column   int    `json:"column"`             // in characters, from 1
	Operator string `json:"operator,omitempty"` // the kind of change, if Spec made it
	Function string `json:"function,omitempty"`
	// Before and After are the lines that it touches, without the last line ending.
	Before string `json:"before"`
	After  string `json:"after"`

	// Text replaces the bytes from Start to End.
	Start int    `json:"-"`
	End   int    `json:"-"`
	Text  string `json:"-"`
	// Anchor is the offset of the statement that it is part of, or NoAnchor.
	Anchor int `json:"-"`
}

// NoAnchor is the anchor of code that is in no statement.
const NoAnchor = -1

// mutant returns the mutant in which text replaces source[start:end].
func (o *Source) mutant(start, end int, text string) Mutant {
	line := o.LineAt(start)
	first, _ := o.line(line)
	_, last := o.line(o.LineAt(end - 1))
	lead, rest := o.Text[first:start], o.Text[end:max(end, last)]
	return Mutant{
		Line: line, Column: utf8.RuneCountInString(lead) + 1,
		Before: strings.ReplaceAll(lead+o.Text[start:end]+rest, "\r\n", "\n"),
		After:  strings.ReplaceAll(lead+text+rest, "\r\n", "\n"),
		Start:  start, End: end, Text: text, Anchor: NoAnchor,
	}
}

// With returns the source with m's change.
func (o *Source) With(m *Mutant) string { return o.Text[:m.Start] + m.Text + o.Text[m.End:] }

// Above returns the nearest directory at or above dir that has a file of this name, or "".
func Above(dir, name string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}
