package screen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Size is that of a terminal.
type Size struct {
	Columns int `json:"columns,omitempty"`
	Rows    int `json:"rows,omitempty"`
}

// DefaultSize is that of a terminal unless a case says otherwise.
var DefaultSize = Size{Columns: 80, Rows: 24}

const (
	fewestColumns = 2 // a wide character needs them
	largestSide   = 1000
)

// ParseSize reads a size such as 80x24.
func ParseSize(text string) (Size, error) {
	across, down, _ := strings.Cut(text, "x")
	columns, _ := strconv.Atoi(across) // out of range if it is no number
	rows, _ := strconv.Atoi(down)
	if columns < fewestColumns || rows < 1 || max(columns, rows) > largestSide {
		const want = "found %q, want columns and rows, from %dx1 to %dx%[3]d, as in 80x24"
		return Size{}, fmt.Errorf(want, text, fewestColumns, largestSide)
	}
	return Size{columns, rows}, nil
}

// A Frame is what a terminal shows at one time. Rows and columns count from 1.
type Frame struct {
	Lines []string `json:"lines"` // one for each row, with its trailing blanks
	Spans []struct {
		Row   int    `json:"row"`
		First int    `json:"first"`
		Last  int    `json:"last"`
		Style string `json:"style"`
	} `json:"spans"`
	Cursor *struct {
		Row    int `json:"row"`
		Column int `json:"column"`
	} `json:"cursor"` // nil if it is hidden
	ApplicationKeys bool `json:"applicationKeys"`
}

// Text returns the rows without trailing blanks, and without the empty ones at the end.
func (f *Frame) Text() string {
	var text strings.Builder
	for _, line := range f.Lines {
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if body := strings.TrimRight(text.String(), "\n"); body != "" {
		return body + "\n"
	}
	return ""
}

// Styles returns the lines that tell of the styles and the cursor. They stand apart from
// the text, where a mark would hide a word from a scrub or from the mask of secrets.
func (f *Frame) Styles() string {
	var text strings.Builder
	text.WriteString("-- styles --\n")
	for _, s := range f.Spans {
		columns := fmt.Sprintf("columns %d-%d", s.First, s.Last)
		if s.First == s.Last {
			columns = fmt.Sprintf("column %d", s.First)
		}
		fmt.Fprintf(&text, "row %d, %s: %s\n", s.Row, columns, s.Style)
	}
	if f.Cursor == nil {
		return text.String() + "cursor: hidden\n"
	}
	return text.String() + fmt.Sprintf("cursor: row %d, column %d\n", f.Cursor.Row, f.Cursor.Column)
}

// find returns the first match within a row and its groups, or nil.
func (f *Frame) find(pattern *regexp.Regexp) []string {
	for _, line := range f.Lines {
		// $ is the end of the text, and yet a prompt may end in a blank.
		text := strings.TrimRight(line, " ")
		for _, row := range []string{text, line[:min(len(text)+1, len(line))], line} {
			if match := pattern.FindStringSubmatch(row); match != nil {
				return match
			}
		}
	}
	return nil
}
