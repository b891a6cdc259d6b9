package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/result/verdict"
)

// A Writer writes the events of go test -json, such that Read finds the
// verdicts that it was given. It is safe for concurrent use, and each call's
// events stay together. After an error it writes no more, and End returns it.
type Writer struct {
	mu      sync.Mutex
	out     *bufio.Writer
	encoder *json.Encoder
	running map[string]map[string]bool // by package and name, each test that has started
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &Writer{out: out, encoder: encoder, running: map[string]map[string]bool{}}
}

// Start begins a package. It comes before any other call for that package.
func (w *Writer) Start(pkg string) {
	defer w.begin()()
	w.running[pkg] = map[string]bool{}
	w.emit(event{Action: "start", Package: pkg}, nil)
}

// Test writes a finished test. Its subtests are those whose names continue its
// own after a slash, and may come before or after it. The output of a hold
// should have a line "HOLD: cause".
func (w *Writer) Test(pkg, name string, v verdict.Verdict, elapsed time.Duration, output string) {
	w.finish(event{Package: pkg, Test: name, Key: VerdictAttr, Value: v.String()}, endAction(v), elapsed, output)
}

// Skip writes a case that is a counted skip, of the kind SkipOnly or SkipKnown.
func (w *Writer) Skip(pkg, name, kind string, elapsed time.Duration, output string) {
	w.finish(event{Package: pkg, Test: name, Key: SkipAttr, Value: kind}, "skip", elapsed, output)
}

// finish writes the output of the test that attr names, then attr, then the test's end.
func (w *Writer) finish(attr event, action string, elapsed time.Duration, output string) {
	defer w.begin()()
	pkg, name := attr.Package, attr.Test
	if !w.running[pkg][name] {
		w.run(pkg, name)
	}
	w.running[pkg][name] = false
	for line := range strings.Lines(output) {
		w.print(pkg, name, "    "+strings.TrimSuffix(line, "\n")+"\n")
	}
	attr.Action = "attr"
	w.emit(attr, nil)
	w.print(pkg, name, fmt.Sprintf("--- %s: %s (%.2fs)\n", strings.ToUpper(action), name, elapsed.Seconds()))
	w.emit(event{Action: action, Package: pkg, Test: name}, &elapsed)
}

// Attr gives an attribute to a test, or to the package if name is "". A test
// that was not yet written is started, and a later call of Test must end it.
func (w *Writer) Attr(pkg, name, key, value string) {
	defer w.begin()()
	if _, started := w.running[pkg][name]; !started && name != "" {
		w.run(pkg, name)
	}
	w.emit(event{Action: "attr", Package: pkg, Test: name, Key: key, Value: value}, nil)
}

// Blocked writes a build failure of what, with the compiler's output. It makes
// the report a fail that is Blocked.
func (w *Writer) Blocked(what, output string) {
	defer w.begin()()
	for line := range strings.Lines(output) {
		w.emit(event{Action: "build-output", ImportPath: what, Output: line}, nil)
	}
	w.emit(event{Action: "build-fail", ImportPath: what}, nil)
}

// End ends a package with its verdict, and returns the first error of any write.
func (w *Writer) End(pkg string, v verdict.Verdict, elapsed time.Duration) error {
	defer w.begin()()
	delete(w.running, pkg)
	word := "ok  "
	if v != verdict.Pass {
		word = "FAIL"
		w.emit(event{Action: "attr", Package: pkg, Key: VerdictAttr, Value: v.String()}, nil)
	}
	w.print(pkg, "", fmt.Sprintf("%s\t%s\t%.3fs\n", word, pkg, elapsed.Seconds()))
	w.emit(event{Action: endAction(v), Package: pkg}, &elapsed)
	return w.out.Flush()
}

func endAction(v verdict.Verdict) string {
	if v == verdict.Pass {
		return "pass"
	}
	return "fail"
}

// begin takes the Writer for one call, until done is called.
func (w *Writer) begin() (done func()) {
	w.mu.Lock()
	return func() {
		_ = w.out.Flush() // the buffer keeps an error for End
		w.mu.Unlock()
	}
}

func (w *Writer) run(pkg, name string) {
	w.running[pkg][name] = true
	w.emit(event{Action: "run", Package: pkg, Test: name}, nil)
	w.print(pkg, name, "=== RUN   "+name+"\n")
}

// print writes a line of output, a long one in pieces, as readers bound their lines.
func (w *Writer) print(pkg, name, line string) {
	const piece = 8 << 10
	for line != "" {
		size := min(piece, len(line))
		for size < min(len(line), piece+utf8.UTFMax) && !utf8.RuneStart(line[size]) {
			size++
		}
		w.emit(event{Action: "output", Package: pkg, Test: name, Output: line[:size]}, nil)
		line = line[size:]
	}
}

func (w *Writer) emit(e event, elapsed *time.Duration) {
	line := struct {
		Time time.Time
		event
	}{Time: time.Now(), event: e}
	if elapsed != nil {
		seconds := float64(elapsed.Milliseconds()) / 1000
		line.Elapsed = &seconds
	}
	_ = w.encoder.Encode(line) // the buffer keeps an error for End
}
