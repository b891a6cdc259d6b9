package golang

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// frame starts each line that the testing package prints under -test.v=test2json.
const frame = "\x16"

// Since Go 1.27 the testing package also puts 0x0f and 0x0e around an error, and an
// escape before any of its marks that is part of a test's own text.
var unmark = strings.NewReplacer(
	"\x0f", "", "\x0e", "",
	"\x1b\x1b", "\x1b", "\x1b\x0f", "", "\x1b\x0e", "", "\x1b"+frame, "",
)

// An output keeps what a test binary prints. Beyond a limit it keeps only the testing
// package's own lines, since a mutant may print without end.
type output struct {
	text    []byte
	inFrame bool
	passed  func() // if set, is called as each test passes
}

const outputLimit = 8 << 20

func (o *output) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		_, framed, hasFrame := bytes.Cut(piece, []byte(frame))
		if o.passed != nil && bytes.HasPrefix(framed, []byte("--- PASS")) {
			o.passed()
		}
		switch {
		case len(o.text) < outputLimit, o.inFrame && len(o.text) < 16*outputLimit:
			o.text = append(o.text, piece...)
		case hasFrame && len(o.text) < 16*outputLimit:
			o.text = append(append(o.text, frame...), framed...)
		}
		o.inFrame = (o.inFrame || hasFrame) && !bytes.HasSuffix(piece, []byte("\n"))
	}
	return len(data), nil
}

// A result is one run of a test binary.
type result struct {
	pkg       string
	output    output
	failed    bool          // its exit status was not 0
	hung      *mutate.Trial // set if it crossed a bound
	crowded   bool          // another run went on meanwhile
	spun      bool          // it crossed the bound on CPU time
	wall, cpu time.Duration
}

func (r *result) timedOut() bool { return r.hung != nil && r.hung.TimedOut }

// plainlyPassed spares most runs the cost of reading their output.
func (r *result) plainlyPassed() bool {
	return r.hung == nil && !r.failed && !bytes.Contains(r.output.text, []byte(frame+"--- FAIL"))
}

func (r *result) overflowed() bool {
	return bytes.Contains(r.output.text, []byte("goroutine stack exceeds"))
}

// An event is a line of go test -json.
type event struct {
	Action, Package          string
	Test, Output, Key, Value string `json:",omitempty"`
}

// events returns the run as go test -json would tell it. Starting the go command's
// own converter would cost more than the tests do.
func (r *result) events() []event {
	events := []event{{Action: "start"}}
	current := ""
	for line := range strings.Lines(string(r.output.text)) {
		// A frame follows at once if the tests' own output has not ended its line.
		printed, framed, _ := strings.Cut(unmark.Replace(line), frame)
		if printed != "" {
			events = append(events, event{Action: "output", Test: current, Output: printed})
		}
		words := strings.Fields(framed)
		if len(words) < 2 {
			continue
		}
		words = append(words, "", "", "")
		switch name := words[2]; words[0] + " " + words[1] {
		case "=== RUN":
			events, current = append(events, event{Action: "run", Test: name}), name
		case "=== PAUSE":
			events = append(events, event{Action: "pause", Test: name})
		case "=== CONT":
			events, current = append(events, event{Action: "cont", Test: name}), name
		case "=== NAME":
			current = name
		case "=== ATTR":
			events = append(events, event{Action: "attr", Test: name, Key: words[3], Value: words[4]})
		case "--- PASS:", "--- FAIL:", "--- SKIP:":
			events, current = append(events, event{Action: strings.ToLower(strings.TrimSuffix(words[1], ":")), Test: name}), ""
		}
	}
	if r.failed {
		return append(events, event{Action: "fail"})
	}
	return append(events, event{Action: "pass"})
}

// trialOf judges runs of different packages together.
func trialOf(results ...*result) *mutate.Trial {
	var stream bytes.Buffer
	encoder := json.NewEncoder(&stream)
	var failed []string
	overran := map[[2]string]bool{}
	for _, r := range results {
		if r.hung != nil {
			return r.hung
		}
		if r.failed {
			failed = append(failed, r.pkg)
		}
		for _, e := range r.events() {
			e.Package = r.pkg
			if e.Key == reach.OverranAttr {
				overran[[2]string{e.Package, e.Test}] = true
			}
			_ = encoder.Encode(e) // text cannot fail
		}
	}
	t := mutate.NewTrial(report.Read(report.GoTestJSON, &stream), min(len(failed), 1))
	for i, each := range t.Tests {
		t.Tests[i].Overran = overran[[2]string{each.Package, each.Name}]
	}
	if t.Verdict != verdict.Fail || len(t.Killers()) > 0 {
		return t
	}
	// No test is to blame, as when an init function panics.
	for _, pkg := range failed {
		if !slices.ContainsFunc(t.Tests, func(each mutate.Test) bool { return each.Package == pkg && each.Verdict == verdict.Hold }) {
			t.Tests = append(t.Tests, mutate.Test{Name: pkg, Verdict: verdict.Fail, Parent: true})
		}
	}
	return t
}

// topLevelTests returns the names of the tests that r started, subtests aside.
func (r *result) topLevelTests() (names []string) {
	for _, e := range r.events() {
		if e.Action == "run" && !strings.Contains(e.Test, "/") {
			names = append(names, e.Test)
		}
	}
	return distinct(names)
}

// caseCounts returns how many cases of suites each top-level test of r has run.
func (r *result) caseCounts() map[string]int {
	counts := map[string]int{}
	for _, e := range r.events() {
		if n, err := strconv.Atoi(e.Value); err == nil && e.Key == report.CasesAttr {
			counts[mutate.Test{Name: e.Test}.Top()] += n
		}
	}
	return counts
}
