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

// An original is the file that mutants are made of, as it was read.
type original struct {
	path   string // as the user gave it
	abs    string
	info   fs.FileInfo
	source string
	digest string
	lines  []int // the offset at which each starts
}

func open(path string) (*original, error) {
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
	o := newOriginal(path, string(data))
	o.info = info
	o.abs, err = filepath.Abs(path)
	return o, err
}

func newOriginal(path, source string) *original {
	o := &original{path: path, source: source, digest: digest([]byte(source))}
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
func (o *original) changed() bool {
	data, err := os.ReadFile(o.abs)
	return err != nil || digest(data) != o.digest
}

func (o *original) isGo() bool  { return filepath.Ext(o.path) == ".go" }
func (o *original) isTri() bool { return filepath.Ext(o.path) == ".tri" }

// lineAt returns the number, from 1, of the line that holds offset.
func (o *original) lineAt(offset int) int {
	after, _ := slices.BinarySearch(o.lines, offset+1)
	return after
}

// line returns where line n starts and ends, without its line ending.
func (o *original) line(n int) (start, end int) {
	start = o.lines[n-1]
	text, _, _ := strings.Cut(o.source[start:], "\n")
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

	start, end int // the bytes that text replaces
	text       string
	anchor     int // the offset of the statement that it is part of, or noAnchor
}

// noAnchor is the anchor of code that is in no statement.
const noAnchor = -1

// mutant returns the mutant in which text replaces source[start:end].
func (o *original) mutant(start, end int, text string) Mutant {
	line := o.lineAt(start)
	first, _ := o.line(line)
	_, last := o.line(o.lineAt(end - 1))
	lead, rest := o.source[first:start], o.source[end:max(end, last)]
	return Mutant{
		Line: line, Column: utf8.RuneCountInString(lead) + 1,
		Before: strings.ReplaceAll(lead+o.source[start:end]+rest, "\r\n", "\n"),
		After:  strings.ReplaceAll(lead+text+rest, "\r\n", "\n"),
		start:  start, end: end, text: text, anchor: noAnchor,
	}
}

// with returns the source with m's change.
func (o *original) with(m *Mutant) string { return o.source[:m.start] + m.text + o.source[m.end:] }
