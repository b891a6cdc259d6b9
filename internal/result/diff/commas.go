package diff

import (
	"regexp"
	"strings"
)

// A line that is added or removed is told without its comma, which depends on where it stands.
// So the commas of JSON are checked apart, or a line with a wrong one would pass for the others.

// What is wrong with a comma, as the New of a WordEdit.
const missingComma, strayComma = "missing", "stray"

var (
	startsMember = regexp.MustCompile(`^"([^"\\]|\\.)*" ?:`)
	startsValue  = regexp.MustCompile(`^(["{\[]|-?\d|(true|false|null)$)`)
)

// tellCommas gives found each kind of wrong comma that after has, at its first line. If before
// has that kind too, it is the style of the text, as a comma after the last element is in Go.
func tellCommas(before, after string, found func(WordEdit, *change)) {
	now := wrongCommas(after)
	if len(now) == 0 {
		return
	}
	was := wrongCommas(before)
	for kind, number := range now {
		if was[kind] == 0 {
			found(WordEdit{Kind: Comma, New: kind}, &change{new: new(row), newLine: number})
		}
	}
}

// wrongCommas returns the first line with each kind of wrong comma, between brackets that span lines.
func wrongCommas(text string) map[string]int {
	first := map[string]int{}
	var open []byte // the brackets around the line
	var last row
	number := 0
	for line := range strings.Lines(text) {
		r := rowOf(line)
		if len(open) > 0 {
			kind := wrongComma(open[len(open)-1], &last, &r)
			if kind != "" && first[kind] == 0 {
				first[kind] = number
			}
			if r.closes() {
				open = open[:len(open)-1]
			}
		}
		if r.opens() {
			open = append(open, r.body[len(r.body)-1])
		}
		last, number = r, number+1
	}
	return first
}

// wrongComma says what is wrong between a row and the next inside a bracket, or returns "".
func wrongComma(bracket byte, r, next *row) string {
	starts := startsValue
	if bracket == '{' {
		starts = startsMember
	}
	// 1. The last element has no comma, and each other has one.
	isStray := r.separator == "," && next.closes()
	isMissing := r.separator == "" && r.indent == next.indent && !r.opens() && starts.MatchString(next.body)
	if !isStray && !isMissing {
		return ""
	}
	// 2. What is not JSON has rules of its own.
	if !r.closes() && !starts.MatchString(r.body) {
		return ""
	}
	if isStray {
		return strayComma
	}
	return missingComma
}

func (r *row) opens() bool { return strings.HasSuffix(r.body, "{") || strings.HasSuffix(r.body, "[") }

func (r *row) closes() bool { return strings.HasPrefix(r.body, "}") || strings.HasPrefix(r.body, "]") }
