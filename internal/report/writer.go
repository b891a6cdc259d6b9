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

// A Writer writes the events of one package of go test -json, such that Read finds
// the verdicts that it was given. It is safe for concurrent use, and each call's
// events stay together. After an error it writes no more, and End returns it.
type Writer struct {
	pkg     string
	mu      sync.Mutex
	out     *bufio.Writer
	encoder *json.Encoder
}

// NewWriter starts the package pkg.
func NewWriter(to io.Writer, pkg string) *Writer {
	out := bufio.NewWriter(to)
	w := &Writer{pkg: pkg, out: out, encoder: json.NewEncoder(out)}
	w.encoder.SetEscapeHTML(false)
	defer w.begin()()
	w.emit(event{Action: "start", Package: pkg})
	return w
}

// Test writes a finished test. Its subtests are those whose names continue its
// own after a slash, and may come before or after it. The output of a hold
// should have a line "HOLD: cause".
func (w *Writer) Test(name string, v verdict.Verdict, elapsed time.Duration, output string) {
	w.finish(event{Test: name, Key: VerdictAttr, Value: v.String()}, endAction(v), elapsed, output)
}

// Skip writes a case that is a counted skip, of the kind SkipOnly or SkipKnown.
func (w *Writer) Skip(name, kind string, elapsed time.Duration, output string) {
	w.finish(event{Test: name, Key: SkipAttr, Value: kind}, "skip", elapsed, output)
}

// finish writes the start and the output of the test that attr names, then attr, then the test's end.
func (w *Writer) finish(attr event, action string, elapsed time.Duration, output string) {
	defer w.begin()()
	name := attr.Test
	w.emit(event{Action: "run", Package: w.pkg, Test: name})
	w.print(name, "=== RUN   "+name+"\n")
	for line := range strings.Lines(output) {
		w.print(name, "    "+strings.TrimSuffix(line, "\n")+"\n")
	}
	attr.Action, attr.Package = "attr", w.pkg
	w.emit(attr)
	w.print(name, fmt.Sprintf("--- %s: %s (%.2fs)\n", strings.ToUpper(action), name, elapsed.Seconds()))
	w.emit(event{Action: action, Package: w.pkg, Test: name, Elapsed: inSeconds(elapsed)})
}

// Count gives the package the attribute CasesAttr or VacuousAttr.
func (w *Writer) Count(attr string, n int64) {
	defer w.begin()()
	w.emit(event{Action: "attr", Package: w.pkg, Key: attr, Value: fmt.Sprint(n)})
}

// Blocked writes a build failure of what, with the compiler's output. It makes
// the report a fail that is Blocked.
func (w *Writer) Blocked(what, output string) {
	defer w.begin()()
	for line := range strings.Lines(output) {
		w.emit(event{Action: "build-output", ImportPath: what, Output: line})
	}
	w.emit(event{Action: "build-fail", ImportPath: what})
}

// End ends the package with its verdict, and returns the first error of any write.
func (w *Writer) End(v verdict.Verdict, elapsed time.Duration) error {
	defer w.begin()()
	word := "ok  "
	if v != verdict.Pass {
		word = "FAIL"
		w.emit(event{Action: "attr", Package: w.pkg, Key: VerdictAttr, Value: v.String()})
	}
	w.print("", fmt.Sprintf("%s\t%s\t%.3fs\n", word, w.pkg, elapsed.Seconds()))
	w.emit(event{Action: endAction(v), Package: w.pkg, Elapsed: inSeconds(elapsed)})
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

// print writes a line of output, a long one in pieces, as readers bound their lines.
func (w *Writer) print(name, line string) {
	const piece = 8 << 10
	for line != "" {
		size := min(piece, len(line))
		for size < min(len(line), piece+utf8.UTFMax) && !utf8.RuneStart(line[size]) {
			size++
		}
		w.emit(event{Action: "output", Package: w.pkg, Test: name, Output: line[:size]})
		line = line[size:]
	}
}

func (w *Writer) emit(e event) {
	line := struct {
		Time time.Time
		event
	}{time.Now(), e}
	_ = w.encoder.Encode(line) // the buffer keeps an error for End
}

func inSeconds(elapsed time.Duration) *float64 {
	seconds := float64(elapsed.Milliseconds()) / 1000
	return &seconds
}
