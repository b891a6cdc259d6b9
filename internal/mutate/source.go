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

	"github.com/trigate/trigate/internal/lang/literal"
)

// A Source is a file that mutants are made of, as it was read.
type Source struct {
	Path     string // as the user gave it, or would
	Abs      string
	Resolved string // Abs, with no link on the way
	Info     fs.FileInfo
	Text     string
	digest   string
	lines    []int // the offset at which each starts
}

// Open reads the file at path.
func Open(path string) (*Source, error) {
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
	s := NewSource(path, string(data))
	s.Info = info
	s.Abs, err = filepath.Abs(path)
	if err == nil {
		s.Resolved, err = filepath.EvalSymlinks(s.Abs)
	}
	return s, err
}

// NewSource returns a source that is in no file.
func NewSource(path, source string) *Source {
	s := &Source{Path: path, Text: source, digest: digest([]byte(source))}
	text := strings.TrimPrefix(source, literal.BOM)
	offset := len(source) - len(text)
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, offset)
		offset += len(line)
	}
	return s
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Name returns the file's path as reports give it.
func (s *Source) Name() string { return filepath.ToSlash(s.Path) }

// changed reports whether the file is no longer what was read.
func (s *Source) changed() bool {
	data, err := os.ReadFile(s.Abs)
	return err != nil || digest(data) != s.digest
}

// LineAt returns the number, from 1, of the line that contains offset.
func (s *Source) LineAt(offset int) int {
	after, _ := slices.BinarySearch(s.lines, offset+1)
	return after
}

// Line returns where line n starts and ends, without its line ending.
func (s *Source) Line(n int) (start, end int) {
	start = s.lines[n-1]
	text, _, _ := strings.Cut(s.Text[start:], "\n")
	return start, start + len(strings.TrimSuffix(text, "\r"))
}

// A Mutant is one change to a file.
type Mutant struct {
	Line     int    `json:"line"`
	Column   int    `json:"column"`             // in characters, from 1
	Operator string `json:"operator,omitempty"` // the kind of change, unless it was planted
	Function string `json:"function,omitempty"`
	// Before and After are the lines that it touches, without the last line ending.
	Before string `json:"before"`
	After  string `json:"after"`

	Source *Source `json:"-"`
	// Shown is the change as people read it, and Edit as it is compiled. An edit may
	// have more to it, so that no line moves and no name goes unused.
	Shown Edit `json:"-"`
	Edit  `json:"-"`
	// Anchor is the offset of the statement that it is part of, or NoAnchor.
	Anchor int `json:"-"`
	// Table is the offset at which the table or constant that it is part of ends, or 0.
	Table int `json:"-"`

	order int // among the mutants of a campaign
}

// An Edit replaces the bytes from Start to End by Text.
type Edit struct {
	Start, End int
	Text       string
}

// NoAnchor is the anchor of code that is in no statement.
const NoAnchor = -1

// mutant returns the mutant in which text replaces the bytes from start to end.
func (s *Source) mutant(start, end int, text string) *Mutant {
	line := s.LineAt(start)
	first, _ := s.Line(line)
	_, last := s.Line(s.LineAt(end - 1))
	lead, rest := s.Text[first:start], s.Text[end:max(end, last)]
	edit := Edit{start, end, text}
	return &Mutant{
		Line: line, Column: utf8.RuneCountInString(lead) + 1,
		Before: strings.ReplaceAll(lead+s.Text[start:end]+rest, "\r\n", "\n"),
		After:  strings.ReplaceAll(lead+text+rest, "\r\n", "\n"),
		Source: s, Shown: edit, Edit: edit, Anchor: NoAnchor,
	}
}

// What names the kind of change, and the function that it is in.
func (m *Mutant) What() string { return strings.TrimSuffix(m.Operator+" in "+m.Function, " in ") }

// LastLine returns the number of the last line that m touches.
func (m *Mutant) LastLine() int { return m.Source.LineAt(m.Shown.End - 1) }

// Within returns the bytes of the file from start to end, with m's change.
func (m *Mutant) Within(start, end int) string {
	return m.Source.Text[start:m.Start] + m.Text + m.Source.Text[m.End:end]
}

// Whole returns the file with m's change.
func (m *Mutant) Whole() string { return m.Within(0, len(m.Source.Text)) }
