package markdown

import (
	"fmt"
	"slices"
	"strings"
)

const bom = "\uFEFF"

// A source is a file's text, as it is stored and as it is parsed. Both have the
// same lines, which count from 1.
type source struct {
	path   string
	stored string
	clean  []byte // without a BOM, and with every line ended by LF
	starts []int  // of each line in clean, and of its end
}

func newSource(path string, data []byte) (*source, error) {
	s := &source{path: path, stored: string(data)}
	s.clean = make([]byte, 0, len(data)+1)
	s.starts = make([]int, 1, strings.Count(s.stored, "\n")+2)
	for line := range strings.Lines(strings.TrimPrefix(s.stored, bom)) {
		line = trimEnd(line)
		// In either form no fence would be found, and the file would pass for prose.
		if strings.Contains(line, "\r```") || strings.Contains(line, "\r~~~") {
			return nil, s.errorf(len(s.starts), "a line ends in CR alone: save the file with LF or CRLF line ends")
		}
		if strings.Contains(line, "`\x00`\x00`") || strings.Contains(line, "~\x00~\x00~") {
			return nil, s.errorf(1, "the file is in UTF-16: save it as UTF-8")
		}
		s.clean = append(append(s.clean, line...), '\n')
		s.starts = append(s.starts, len(s.clean))
	}
	return s, nil
}

func trimEnd(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

func (s *source) lineCount() int { return len(s.starts) - 1 }

// line returns line n without its end.
func (s *source) line(n int) []byte { return s.clean[s.starts[n-1] : s.starts[n]-1] }

// lines returns the clean text from line first up to, but not including, line end.
func (s *source) lines(first, end int) string {
	return string(s.clean[s.starts[first-1]:s.starts[end-1]])
}

// lineAt returns the number of the line that contains an offset in clean.
func (s *source) lineAt(offset int) int {
	n, _ := slices.BinarySearch(s.starts, offset+1)
	return n
}

// before returns what stands on its line before an offset in clean.
func (s *source) before(offset int) string {
	return string(s.clean[s.starts[s.lineAt(offset)-1]:offset])
}

func (s *source) errorf(line int, format string, args ...any) error {
	return &Error{Path: s.path, Line: line, Msg: fmt.Sprintf(format, args...)}
}
