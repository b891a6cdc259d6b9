package tri

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// Coverage records which lines of .tri modules ran. Many cases, and many Tri
// values, may share one.
type Coverage struct {
	mu    sync.Mutex
	files map[string]map[int]*atomic.Bool // by absolute path, then by line
}

// NewCoverage returns a Coverage of no files.
func NewCoverage() *Coverage { return &Coverage{files: map[string]map[int]*atomic.Bool{}} }

// Add counts the module at an absolute path, even if no case loads it.
func (c *Coverage) Add(path string) error {
	source, err := readModule(path)
	if err != nil {
		return fmt.Errorf("the module %s cannot be read: %w", path, err)
	}
	c.count(path, parse(path, "", source))
	return nil
}

// count enters a module, and returns the flags of its lines.
func (c *Coverage) count(path string, file *syntax.File) map[int]*atomic.Bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files[path] == nil { // from then on the map is only read
		c.files[path] = map[int]*atomic.Bool{}
		for _, line := range file.CodeLines() {
			c.files[path][line] = new(atomic.Bool)
		}
	}
	return c.files[path]
}

// A FileCoverage is the result for one module.
type FileCoverage struct {
	Path  string         // absolute
	Lines []LineCoverage // the lines that have code, in order
}

// A LineCoverage says whether one line ran.
type LineCoverage struct {
	Line int
	Hit  bool
}

// Files returns the result so far, sorted by path. A module without code is left out.
func (c *Coverage) Files() []FileCoverage {
	c.mu.Lock()
	defer c.mu.Unlock()
	var files []FileCoverage
	for _, path := range slices.Sorted(maps.Keys(c.files)) {
		file := FileCoverage{Path: path}
		for _, line := range slices.Sorted(maps.Keys(c.files[path])) {
			file.Lines = append(file.Lines, LineCoverage{line, c.files[path][line].Load()})
		}
		if len(file.Lines) > 0 {
			files = append(files, file)
		}
	}
	return files
}

// WriteSummary writes the total, then each module's share and the lines that it
// misses. Modules are named from the absolute directory base.
func (c *Coverage) WriteSummary(w io.Writer, base string) error {
	var rows bytes.Buffer
	var hits, lines int
	for _, f := range c.Files() {
		hit := f.hits()
		hits, lines = hits+hit, lines+len(f.Lines)
		fmt.Fprintf(&rows, "%12s %8s  %s\n", share(hit, len(f.Lines)), fmt.Sprintf("%d/%d", hit, len(f.Lines)), f.name(base))
		if hit < len(f.Lines) {
			fmt.Fprintf(&rows, "%14smissing %s\n", "", f.missing())
		}
	}
	total := "coverage: no module has a line of code"
	if lines > 0 {
		total = fmt.Sprintf("coverage: %s of %s", share(hits, lines), diag.Counted(lines, "line"))
	}
	_, err := fmt.Fprintf(w, "%s\n%s", total, &rows)
	return err
}

// WriteLCOV writes an LCOV tracefile, with counts of 0 or 1. Modules are named
// from the absolute directory base.
func (c *Coverage) WriteLCOV(w io.Writer, base string) error {
	var out bytes.Buffer
	for _, f := range c.Files() {
		fmt.Fprintf(&out, "TN:tri\nSF:%s\n", f.name(base))
		for _, l := range f.Lines {
			count := 0
			if l.Hit {
				count = 1
			}
			fmt.Fprintf(&out, "DA:%d,%d\n", l.Line, count)
		}
		fmt.Fprintf(&out, "LF:%d\nLH:%d\nend_of_record\n", len(f.Lines), f.hits())
	}
	_, err := out.WriteTo(w)
	return err
}

func (f *FileCoverage) hits() (n int) {
	for _, l := range f.Lines {
		if l.Hit {
			n++
		}
	}
	return n
}

// name is f's path from base, quoted if it would break its line.
func (f *FileCoverage) name(base string) string {
	name := f.Path
	if rel, err := filepath.Rel(base, f.Path); err == nil {
		name = rel
	}
	name = filepath.ToSlash(name)
	if strings.ContainsAny(name, "\r\n") {
		return strconv.Quote(name)
	}
	return name
}

// missing lists the lines that did not run. A range runs over lines without code.
func (f *FileCoverage) missing() string {
	var ranges []string
	for i := 0; i < len(f.Lines); i++ {
		if f.Lines[i].Hit {
			continue
		}
		first := f.Lines[i].Line
		for i+1 < len(f.Lines) && !f.Lines[i+1].Hit {
			i++
		}
		span := strconv.Itoa(first)
		if last := f.Lines[i].Line; last > first {
			span += "-" + strconv.Itoa(last)
		}
		ranges = append(ranges, span)
	}
	return strings.Join(ranges, ", ")
}

// share rounds down, so that only a whole reads as 100.0%.
func share(part, whole int) string {
	tenths := part * 1000 / whole
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}
