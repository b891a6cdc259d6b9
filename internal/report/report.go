package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A Format names a kind of report.
type Format string

// The formats that Read knows.
const (
	GoTestJSON Format = "go-test-json"
	JUnit      Format = "junit"
	TAP        Format = "tap"
	T27        Format = "t27"
)

// Formats lists them, for help and errors.
const Formats = "go-test-json, junit, tap or t27"

// maxLine bounds the memory that one line of a report may take.
const maxLine = 16 << 20

const bom = "\uFEFF"

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	if !slices.Contains([]Format{GoTestJSON, JUnit, TAP, T27}, Format(name)) {
		return "", fmt.Errorf("unknown report format %q: want %s", name, Formats)
	}
	return Format(name), nil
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
	t.read(format, r)
	return t.result()
}

// ReadFrom judges the report that write produces, as it comes, and returns write's error too.
func ReadFrom(format Format, write func(io.Writer) error) (*Result, error) {
	from, to := io.Pipe()
	result := make(chan *Result)
	go func() { result <- Read(format, from) }()
	err := write(to)
	_ = to.Close() // never fails
	return <-result, err
}

// ReadFiles judges a report that is spread over files, named from dir. Each
// must be whole, but one without a passing test is no fail by itself.
func ReadFiles(format Format, dir string, names []string) *Result {
	t := new(tally)
	for _, name := range names {
		t.source = name + ": "
		name = disk.From(dir, name)
		f, err := os.Open(name)
		if err != nil {
			t.fault("%v", errors.Unwrap(err))
			continue
		}
		t.read(format, f)
		_ = f.Close() // only read
	}
	return t.result()
}

func (t *tally) read(format Format, r io.Reader) {
	in := bufio.NewReader(r)
	defer io.Copy(io.Discard, in) //nolint:errcheck // the verdict is settled
	start, err := in.Peek(len(bom))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		t.fault("the report cannot be read: %v", err)
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		t.fault("the report cannot be read: it is UTF-16: save it as UTF-8")
	case format == JUnit:
		readJUnit(t, in)
	case format == TAP:
		t.readLines(&tap{tally: t}, in)
	case format == T27:
		t.readLines(&t27{tally: t}, in)
	default:
		t.readLines(&goTest{tally: t, running: map[string]*goPackage{}}, in)
	}
}

func (t *tally) readLines(p parser, r io.Reader) {
	if err := feed(p, t, r); err != nil {
		t.fault("the report cannot be read: %v", err)
	}
	p.end()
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
		text := bytes.TrimPrefix(lines.Bytes(), []byte(bom))
		if bytes.IndexByte(text, '\x1b') >= 0 { // colour must not hide a failure
			text = colourCode.ReplaceAll(text, nil)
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
