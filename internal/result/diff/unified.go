package diff

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The bounds on a diff in a report.
const (
	maxLines     = 198 // so that it has 200 with the two lines that name its sides
	maxSameOp    = 80  // so that a long removal leaves room for what was added
	maxLineBytes = 400
)

// Sides is the two lines that lead a diff in a report.
const Sides = "--- expected\n+++ actual\n"

const noNewline = "\\ No newline at end of file\n"

// Head returns the line that starts h in a unified diff.
func (h Hunk) Head() string {
	oldCount, newCount := 0, 0
	for _, line := range h.Lines {
		if line.Op != Added {
			oldCount++
		}
		if line.Op != Removed {
			newCount++
		}
	}
	// An empty side is numbered by the line before it.
	return fmt.Sprintf("@@ -%d,%d +%d,%d @@\n", h.Old-1+min(oldCount, 1), oldCount, h.New-1+min(newCount, 1), newCount)
}

// String returns l as a unified diff has it.
func (l Line) String() string {
	if !strings.HasSuffix(l.Text, "\n") {
		return string(l.Op) + l.Text + "\n" + noNewline
	}
	return string(l.Op) + l.Text
}

// Unified returns the hunks of d as text, within the bounds of a report.
func (d Diff) Unified() string { return d.unified(maxSameOp, maxLines) }

func (d Diff) unified(mostSameOp, mostLines int) string {
	var out []string
	for _, h := range d.Hunks {
		out = append(out, h.Head())
		for rest := h.Lines; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Op == rest[0].Op {
				n++
			}
			for _, line := range rest[:min(n, mostSameOp)] {
				out = append(out, d.Shorten(line).String())
			}
			if n > mostSameOp {
				out = append(out, fmt.Sprintf("... more %c lines\n", rest[0].Op))
			}
			rest = rest[n:]
		}
	}
	if d.Cut || len(out) > mostLines {
		out = append(out[:min(len(out), mostLines-1)], "... the diff is cut here: more lines differ\n")
	}
	return strings.Join(out, "")
}

// Shorten returns the part of a long line that lies around d's first difference.
func (d Diff) Shorten(line Line) Line {
	text := strings.TrimSuffix(line.Text, "\n")
	if len(text) <= maxLineBytes {
		return line
	}
	lead, end := "", line.Text[len(text):]
	if skip := min(d.Column, len(text)) - maxLineBytes/2; skip > 0 {
		lead, text = "...", text[runeStart(text, skip):]
	}
	if len(text) > maxLineBytes {
		text = text[:runeStart(text, maxLineBytes)] + "..."
	}
	return Line{line.Op, lead + text + end}
}

func runeStart(text string, i int) int {
	for i > 0 && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
