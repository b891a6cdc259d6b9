package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
)

// A Result is what a report says.
type Result struct {
	Verdict verdict.Verdict
	Cause   string // one line on why it is no pass; "" for a pass
	Blocked bool   // a build failed, or the report says BLOCKED
	Faulty  bool   // the report itself is cut short, or at odds with itself
	Cached  bool   // go test answered for a package from its cache
	// Tests has each run of each test that the report names, package by
	// package in the order of starting. A t27 report may leave passes unnamed.
	Tests  []Test
	Totals Totals
	Output string // the end of what builds and failed packages printed outside any test, and of text between events

	failedByHold bool   // a hold made go test fail
	unrun        []Test // a stand-in for each package or file that was skipped whole, without naming its tests
}

// A Test is one run of one test.
type Test struct {
	Package     string // the import path, or what another format groups its tests by
	Name        string // with its parents', as in TestGate/a.tri/case
	Verdict     verdict.Verdict
	Skipped     bool   // it did not run, and is no hold; its Verdict is Pass, but it is no evidence
	Known       bool   // it is Skipped as a known bug
	Reason      string // why it is Skipped, in whole lines
	HasSubtests bool
	Inherited   bool   // it is no pass, and one of its subtests is as bad
	Output      string // the end of what it printed, unless it passed
	Elapsed     time.Duration
	File        string // where it went wrong, if that is known; see [Locate]
	Line        int
}

// Title returns the test's name, after that of its package.
func (t Test) Title() string {
	if t.Package == t.Name { // as in Jest's reports
		return t.Name
	}
	return strings.TrimSpace(t.Package + " " + t.Name)
}

// counts reports whether t is a test by itself, and not just the sum of its subtests.
func (t Test) counts() bool {
	return !t.Inherited && (!t.HasSubtests || t.Verdict != verdict.Pass)
}

func (t Test) passed() bool { return t.Verdict == verdict.Pass && !t.Skipped }

// skip marks t as not run. A reason with "HOLD: cause" makes it a hold, which
// is how a tool without attributes can ask for one.
func (t *Test) skip(reason string) {
	if verdict.HoldCause(reason) != "" {
		t.Verdict, t.Output = verdict.Hold, reason+"\n"
	} else {
		t.Verdict, t.Skipped = verdict.Pass, true
		t.Reason = strings.TrimPrefix(reason+"\n", "\n")
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Totals counts tests. One with subtests counts only if it went wrong by itself.
type Totals struct {
	Pass    int `json:"pass"`
	Fail    int `json:"fail"`
	Hold    int `json:"hold"`
	Skip    int `json:"skip"`
	Known   int `json:"known,omitempty"`   // known bugs, which are not among the skips
	Vacuous int `json:"vacuous,omitempty"` // those of the passes that asserted nothing
}

// String returns the totals as "tests: 4, pass: 3, fail: 1", and then the other
// counts that are not zero. Skips and known bugs are not among the tests.
func (t Totals) String() string {
	s := fmt.Sprintf("tests: %d, pass: %d, fail: %d", t.Pass+t.Fail+t.Hold, t.Pass, t.Fail)
	optional := func(name string, count int) {
		if count > 0 {
			s += fmt.Sprintf(", %s: %d", name, count)
		}
	}
	optional("hold", t.Hold)
	optional("skip", t.Skip)
	optional("known", t.Known)
	optional("vacuous", t.Vacuous)
	return s
}

// Culprits returns the tests that ended in v by themselves, and not through a subtest.
func (r *Result) Culprits(v verdict.Verdict) []Test {
	var tests []Test
	for _, t := range r.Tests {
		if t.Verdict == v && !t.Inherited {
			tests = append(tests, t)
		}
	}
	return tests
}

// Details returns what the tests that did not pass printed, each under its
// name and the failures last, and then Output.
func (r *Result) Details() string {
	var b strings.Builder
	for _, v := range []verdict.Verdict{verdict.Hold, verdict.Fail} {
		for _, t := range r.Culprits(v) {
			fmt.Fprintf(&b, "--- %s: %s\n%s", strings.ToUpper(v.String()), t.Title(), t.Output)
			if t.Output != "" && !strings.HasSuffix(t.Output, "\n") {
				b.WriteByte('\n')
			}
		}
	}
	return b.String() + r.Output
}

// Brief returns about that many lines of Details. It names the first few tests that
// failed, or if none did those that held, and gives each its share of the lines.
func (r *Result) Brief(lines int) (brief []string) {
	const mostTests, leastLines = 10, 4
	tests := r.Culprits(verdict.Fail)
	if len(tests) == 0 {
		tests = r.Culprits(verdict.Hold)
	}
	shown := tests[:min(mostTests, len(tests))]
	for _, t := range shown {
		if t.Package == noPackage {
			t.Package = ""
		}
		brief = append(brief, fmt.Sprintf("--- %s: %s", strings.ToUpper(t.Verdict.String()), t.Title()))
		brief = append(brief, bothEnds(t.Output, max(leastLines, lines/len(shown)))...)
	}
	if more := len(tests) - len(shown); more > 0 {
		brief = append(brief, fmt.Sprintf("--- and %d more", more))
	}
	return brief
}

// bothEnds returns the first and the last lines of text: a panic says what
// happened at its start, and a test that logs its steps at its end.
func bothEnds(text string, most int) (lines []string) {
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	if len(lines) <= most+1 {
		return lines
	}
	return slices.Concat(lines[:most/2], []string{"..."}, lines[len(lines)-most/2:])
}

// WithExit returns the verdict of the report and of its command's exit status
// together. That is the worse of the two, except that go test, which has no
// status for a hold, may exit 1 when every failure traces to one.
func (r *Result) WithExit(status int) (v verdict.Verdict, cause string) {
	byExit := verdict.FromExit(status)
	if r.Verdict <= byExit || status == 1 && r.failedByHold {
		return r.Verdict, r.Cause
	}
	return byExit, fmt.Sprintf("exit status %d, though the report is a %s", status, r.Verdict)
}

// A tally is a Result in the making.
type tally struct {
	Result
	blockage, firstFault string
	output               Tail
	source               string // what a fault starts with: the file, where a report has several
}

// fault fails the report for a reason that is no single test's.
func (t *tally) fault(format string, args ...any) {
	if t.firstFault == "" {
		t.firstFault = t.source + fmt.Sprintf(format, args...)
	}
}

// block fails the report because its tests could not be built.
func (t *tally) block(cause string) {
	t.Blocked, t.blockage = true, cmp.Or(t.blockage, cause)
}

func (t *tally) add(test Test) {
	t.Tests = append(t.Tests, test)
	if !test.counts() {
		return
	}
	switch {
	case test.Known:
		t.Totals.Known++
	case test.Skipped:
		t.Totals.Skip++
	case test.Verdict == verdict.Pass:
		t.Totals.Pass++
	case test.Verdict == verdict.Hold:
		t.Totals.Hold++
	default:
		t.Totals.Fail++
	}
}

func (t *tally) result() *Result {
	r := &t.Result
	r.Output, r.Faulty = t.output.String(), t.firstFault != ""
	switch fault := cmp.Or(t.blockage, t.firstFault); {
	case fault != "" && r.Totals.Fail > 0:
		r.Cause = fault + "; tests failed: " + names(r.Culprits(verdict.Fail))
	case fault != "":
		r.Cause = fault
	case r.Totals.Fail > 0:
		r.Cause = "tests failed: " + names(r.Culprits(verdict.Fail))
	case r.Totals.Hold > 0:
		r.Verdict, r.Cause = verdict.Hold, "tests held: "+names(r.Culprits(verdict.Hold))
	case r.Totals.Pass > 0:
		r.Verdict = verdict.Pass
	case r.Totals.Skip+r.Totals.Known > 0:
		r.Cause = "no test ran: all were skipped"
	default:
		r.Cause = "no test ran"
	}
	return r
}

// names lists the first few tests, each hold with its cause.
func names(tests []Test) string {
	const most = 5
	var list []string
	for _, t := range tests[:min(most, len(tests))] {
		name := cmp.Or(t.Name, t.Package)
		if cause := verdict.HoldCause(t.Output); cause != "" && t.Verdict == verdict.Hold {
			name += " (" + cause + ")"
		}
		list = append(list, name)
	}
	if more := len(tests) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(list, ", "), more)
	}
	return strings.Join(list, ", ")
}

// A Tail keeps the last lines of a text of any length.
type Tail struct {
	text []byte
	cut  bool
}

const tailSize = 16 << 10

func (t *Tail) add(text string) {
	t.text = append(t.text, text...)
	if len(t.text) > 2*tailSize {
		t.text, t.cut = append([]byte(nil), t.text[len(t.text)-tailSize:]...), true
	}
}

// Write implements io.Writer.
func (t *Tail) Write(data []byte) (int, error) {
	t.add(string(data))
	return len(data), nil
}

func (t *Tail) String() string {
	if !t.cut {
		return string(t.text)
	}
	_, whole, _ := strings.Cut(string(t.text), "\n")
	return "...\n" + whole
}
