package transcript

import (
	"strings"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/escape"
)

// Diff compares a case as it is expected with the case as it ran. It returns the
// line of want's file where they first differ, and a unified diff of at most 200
// lines in which - is expected and + is actual. For equal cases it returns 0, "".
func Diff(want, got *Case) (line int, unified string) {
	if want.Equal(got) {
		return 0, ""
	}
	a, b := string(Format(*want)), string(Format(*got))
	lineStart := strings.LastIndexByte(a[:diff.CommonPrefix(a, b)], '\n') + 1
	d := diff.Compare(a, b)
	d.MoveTo(storedLine(want, a, lineStart))
	return d.Line, diff.Sides + d.Unified()
}

// storedLine returns the line of c's file that has the line at offset in c's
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
	line = trimEnd(line)
	if isMarker(line) {
		*p = place{markers: p.markers + 1}
		return
	}
	content, _ := escape.Decode(line) // Parse or Format has vouched for it
	p.bytes += len(content)
}
