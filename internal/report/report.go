// Package report reads test reports to a verdict, and writes the events of
// go test -json. The readers fail closed: what they cannot account for is a
// fail. Of our packages it imports only verdict.
package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A Format names a kind of report.
type Format string

// The formats that Read knows.
const (
	GoTestJSON Format = "go-test-json"
	T27        Format = "t27"
)

// maxLine bounds the memory that one line of a report may take.
const maxLine = 16 << 20

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	if f := Format(name); f == GoTestJSON || f == T27 {
		return f, nil
	}
	return "", fmt.Errorf("unknown report format %q: want %s or %s", name, GoTestJSON, T27)
}

// A parser takes a report a line at a time, and fills in a tally.
type parser interface {
	// line takes a line without its end, and reports whether it is a whole
	// line of the format. An error is a fault of the report.
	line(text []byte) (known bool, err error)
	// end is called once, after the last line.
	end()
}

// Read judges the report that r streams. It reads r to its end whatever it
// finds, so that the writer of a pipe never blocks.
func Read(format Format, r io.Reader) *Result {
	t := new(tally)
	var p parser = &goTest{tally: t, running: map[string]*goPackage{}}
	if format == T27 {
		p = &t27{tally: t}
	}
	if err := feed(p, t, r); err != nil {
		t.fault("the report cannot be read: %v", err)
		_, _ = io.Copy(io.Discard, r) // the verdict is settled
	}
	p.end()
	return t.result()
}

func feed(p parser, t *tally, r io.Reader) error {
	var ended bool // whether the last line had its newline
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine+1)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		ended = n > 0 && data[n-1] == '\n'
		return n, line, err
	})
	for n := 1; lines.Scan(); n++ {
		text := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
		if n == 1 && (bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff"))) {
			return errors.New("it is UTF-16: save it as UTF-8")
		}
		switch known, err := p.line(text); {
		case !ended && !known:
			t.fault("line %d: the report is cut short", n)
		case err != nil:
			t.fault("line %d: %v", n, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is longer than the limit of %d MiB", maxLine>>20)
	}
	return lines.Err()
}

// holdLine finds what a verdict.HoldError prints, but not the end of THRESHOLD.
var holdLine = regexp.MustCompile(`(?:^|[^A-Z_])HOLD: (.*)`)

// HoldCause returns the cause that the last "HOLD: cause" in output gives, or "".
func HoldCause(output string) string {
	var cause string
	for _, match := range holdLine.FindAllStringSubmatch(output, -1) {
		cause = strings.TrimSpace(match[1])
	}
	return cause
}
