package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
)

// A goNode is one run of a test, or the package above the tests.
type goNode struct {
	name    string
	parent  *goNode
	action  string // how it ended; "" while it runs
	output  Tail
	elapsed time.Duration
	skip    string // its gate.skip

	marked, counted bool            // it has gate.verdict; it has gate.cases
	mark            verdict.Verdict // the worst gate.verdict, else Pass
	cases, vacuous  int

	below   subtests
	verdict verdict.Verdict
}

// subtests sums up the judged tests directly below a node.
type subtests struct {
	count, marked, markedPass int
	markedSkip                int // the cases that did not run, and are no hold
	worst                     verdict.Verdict
	failed                    bool // one has the action "fail", which go test hands up
}

func newGoNode(name string) goNode {
	return goNode{name: name, mark: verdict.Pass, below: subtests{worst: verdict.Pass}}
}

func (n *goNode) attr(key, value string) error {
	switch key {
	case VerdictAttr:
		var v verdict.Verdict
		err := v.UnmarshalText([]byte(value))
		n.marked, n.mark = true, verdict.Worse(n.mark, v)
		return err
	case SkipAttr:
		if value != SkipOnly && value != SkipKnown {
			return fmt.Errorf("%s is %q, want %s or %s", key, value, SkipOnly, SkipKnown)
		}
		n.marked, n.skip = true, value
	case CasesAttr, VacuousAttr:
		count, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return fmt.Errorf("%s is %q, want a count", key, value)
		}
		if key == VacuousAttr {
			n.vacuous += int(count)
		} else {
			n.counted, n.cases = true, n.cases+int(count)
		}
	}
	return nil
}

func (n *goNode) end(e *event) {
	n.action = e.Action
	if e.Elapsed != nil {
		n.elapsed = seconds(*e.Elapsed)
	}
	if n.action == "pass" && n.mark == verdict.Pass {
		n.output = Tail{} // it will not be shown
	}
}

// skipped reports whether n is no evidence, though nothing went wrong in it.
func (n *goNode) skipped() bool {
	return n.verdict == verdict.Pass && (n.action == "skip" || n.skip != "")
}

// judge settles n's verdict, once those of its subtests are settled.
func (n *goNode) judge(t *tally, label string) {
	heldFailure := n.mark == verdict.Hold || !n.marked && n.below.failed
	t.Totals.Vacuous += n.vacuous
	switch {
	case n.action == "":
		t.fault("%s started and never ended", label)
	case n.action == "fail" && !heldFailure:
		n.verdict = verdict.Fail
	case n.action == "fail":
		n.verdict = verdict.Worse(verdict.Hold, n.below.worst)
	default:
		n.verdict = verdict.Worse(n.mark, n.below.worst)
	}
	if n.counted && n.verdict != verdict.Fail && (n.below.marked < n.cases || n.below.markedPass > n.cases) {
		t.fault("%s counts %d cases but names %d", label, n.cases, n.below.marked)
	}
	// Other tests that pass say nothing about this suite's cases.
	if n.cases > 0 && n.verdict == verdict.Pass && n.below.markedSkip == n.below.marked {
		t.fault("%s: no case ran: all are skips or known bugs", label)
	}
}

func (s *subtests) add(n *goNode) {
	s.count++
	s.worst = verdict.Worse(s.worst, n.verdict)
	s.failed = s.failed || n.action == "fail"
	if n.marked {
		s.marked++
	}
	if n.marked && n.action == "pass" {
		s.markedPass++
	}
	if n.marked && n.skipped() {
		s.markedSkip++
	}
}

func (n *goNode) inherited() bool { return n.verdict != verdict.Pass && n.verdict == n.below.worst }

// wholePackage names the skip of a package whose TestMain ran no test.
const wholePackage = "TestMain"

// judge adds the package, which has ended or never will, to the tally.
func (p *goPackage) judge(t *tally) {
	label := strings.TrimSpace("package " + p.name)
	if p.crash != "" && (p.root.action == "fail" || p.root.action == "") {
		t.fault("%s: %s", label, p.crash)
	}
	startedAny := len(p.nodes) > 0
	// A benchmark that goes well has no event for its end, and is no test.
	p.nodes = slices.DeleteFunc(p.nodes, func(n *goNode) bool {
		return n.action == "" && strings.HasPrefix(n.name, "Benchmark")
	})
	if p.glued && slices.ContainsFunc(p.nodes, func(n *goNode) bool { return n.action == "" }) {
		t.fault("%s: output without a final newline hides the end of a test: use go test -json, or -test.v=test2json", label)
	}
	t.Cached = t.Cached || p.cached
	subtestsFirst := slices.Clone(p.nodes)
	slices.SortStableFunc(subtestsFirst, func(a, b *goNode) int { return len(b.name) - len(a.name) })
	for _, n := range subtestsFirst {
		n.judge(t, n.name)
		if n.parent == nil {
			n.parent = cmp.Or(p.ancestor(n.name, false), &p.root)
		}
		n.parent.below.add(n)
	}
	for _, n := range p.nodes {
		t.add(p.test(n))
	}

	root := &p.root
	root.judge(t, label)
	switch {
	case root.verdict == verdict.Fail:
		t.output.add(root.output.String())
		if !root.inherited() {
			t.fault("%s failed outside its tests", label)
		}
	case root.verdict == verdict.Hold && !root.inherited():
		t.add(p.test(root))
	}
	// Where no test matches, the testing package says so. Silence means that it was never called.
	if root.action == "pass" && !startedAny && !p.narrowed && !root.counted {
		t.unrun = append(t.unrun, Test{Package: p.name, Name: wholePackage, Reason: root.output.String()})
	}
	t.failedByHold = t.failedByHold || root.verdict == verdict.Hold && root.action == "fail"
}

func (p *goPackage) test(n *goNode) Test {
	test := Test{Package: p.name, Name: n.name, Verdict: n.verdict, HasSubtests: n.below.count > 0, Inherited: n.inherited(), Elapsed: n.elapsed}
	if n.verdict == verdict.Pass {
		test.Skipped = n.skipped() || p.narrowed || n.counted && n.cases == 0
		test.Known, test.Reason = n.skip == SkipKnown, n.output.String()
	} else {
		test.Output = n.output.String()
	}
	return test
}
