package transcript

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
)

// The bounds on a diff. diff.Diff anchors on unique lines, so on repetitive text
// it can return nearly all of its input: it gets a window, and its result is cut.
const (
	maxDiffLines = 200
	maxSameSign  = 80   // so that a long removal leaves room for what was added
	window       = 1000 // lines compared, from the first difference on
	contextLines = 3
	maxLineBytes = 400
)

// Diff compares a case as it is expected with the case as it ran. It returns the
// line of want's file where they first differ, and a unified diff of at most 200
// lines in which - is expected and + is actual. For equal cases it returns 0, "".
func Diff(want, got *Case) (line int, unified string) {
	if want.Equal(got) {
		return 0, ""
	}
	a, b := string(Format(*want)), string(Format(*got))
	same := commonPrefix(a, b)
	first := strings.LastIndexByte(a[:same], '\n') + 1
	from := first
	for i := 0; i < contextLines && from > 0; i++ {
		from = strings.LastIndexByte(a[:from-1], '\n') + 1
	}
	line = storedLine(want, a, first)

	wantPart, wantRest := cutLines(a[from:], window)
	gotPart, gotRest := cutLines(b[from:], window)
	hunks := slices.Collect(strings.Lines(string(diff.Diff("", []byte(wantPart), "", []byte(gotPart)))))
	hunks = hunks[max(slices.IndexFunc(hunks, isHunkHead), 0):]
	out := report{shift: line - strings.Count(a[from:first], "\n") - 1, column: same - first}
	if wantRest != gotRest {
		hunks, out.cut = withoutEdge(hunks), true
	}
	return line, out.render(hunks)
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func cutLines(text string, n int) (head, rest string) {
	for rest = text; n > 0 && rest != ""; n-- {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return text[:len(text)-len(rest)], rest
}

func isHunkHead(line string) bool { return strings.HasPrefix(line, "@@") }

// withoutEdge drops a last hunk that runs into the window's end, since there the
// two sides may differ only in where they were cut. The first hunk always stays.
func withoutEdge(hunks []string) []string {
	if len(hunks) == 0 || hunks[len(hunks)-1][0] == ' ' {
		return hunks
	}
	for i := len(hunks) - 1; i > 0; i-- {
		if isHunkHead(hunks[i]) {
			return hunks[:i]
		}
	}
	return hunks
}

// storedLine returns the line of c's file that holds the line at offset in c's
// formatted text. The two differ where the file was not written by Format.
func storedLine(c *Case, formatted string, offset int) int {
	if c.Text == "" {
		return max(c.Line, 1) + strings.Count(formatted[:offset], "\n")
	}
	var target place
	for line := range strings.Lines(formatted[:offset]) {
		target.pass(line)
	}
	next, _, _ := strings.Cut(formatted[offset:], "\n")
	if isMarker(next) {
		target.pass(next)
	}
	var at place
	number := c.Line
	for line := range strings.Lines(c.Text) {
		at.pass(line)
		if at.markers > target.markers || at.markers == target.markers && (isMarker(next) || at.bytes > target.bytes) {
			break
		}
		number++
	}
	return number
}

// A place is a position in a case that does not depend on how it is stored.
type place struct{ markers, bytes int }

func (p *place) pass(line string) {
	if line = trimEnd(line); isMarker(line) {
		*p = place{markers: p.markers + 1}
		return
	}
	content, _ := decodeLine(line) // Parse or Format has vouched for it
	p.bytes += len(content)
}

// A report renders hunks within the bounds.
type report struct {
	shift  int  // from the window's line numbers to the file's
	column int  // of the first difference in its line, in bytes
	cut    bool // something differs that the hunks do not show
}

func (r report) render(hunks []string) string {
	lines := []string{"--- expected\n", "+++ actual\n"}
	for len(hunks) > 0 {
		n := 1
		for n < len(hunks) && hunks[n][0] == hunks[0][0] {
			n++
		}
		for _, line := range hunks[:min(n, maxSameSign)] {
			lines = append(lines, r.line(line))
		}
		if n > maxSameSign {
			lines = append(lines, fmt.Sprintf("... more %c lines\n", hunks[0][0]))
		}
		hunks = hunks[n:]
	}
	if r.cut || len(lines) > maxDiffLines {
		lines = append(lines[:min(len(lines), maxDiffLines-1)], "... the diff is cut here: more lines differ\n")
	}
	return strings.Join(lines, "")
}

func (r report) line(line string) string {
	if isHunkHead(line) {
		var from, removed, to, added int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &from, &removed, &to, &added); err == nil {
			return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", from+r.shift, removed, to+r.shift, added)
		}
	}
	sign, text := line[:1], line[1:len(line)-1]
	if len(text) <= maxLineBytes {
		return line
	}
	// Show the part of a long line around the first difference.
	if skip := min(r.column, len(text)) - maxLineBytes/2; skip > 0 {
		sign, text = sign+"...", text[runeStart(text, skip):]
	}
	if len(text) > maxLineBytes {
		text = text[:runeStart(text, maxLineBytes)] + "..."
	}
	return sign + text + "\n"
}

func runeStart(text string, i int) int {
	for !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
