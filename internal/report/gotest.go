package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
)

// goTest parses the events of go test -json. It keeps only the packages that
// are running, and of their output only what may have to be shown.
type goTest struct {
	*tally
	running map[string]*goPackage
	started bool
}

var (
	// eventStart finds an event behind other text: the time stamp or the name
	// that a log collector adds, or output that did not end its line.
	eventStart = regexp.MustCompile(`\{\s*"(Time|Action|Package|ImportPath|Test)"\s*:`)
	// textFailure finds how go test reports a failure without -json.
	textFailure = regexp.MustCompile(`^FAIL|\sFAIL(\t|$)|--- FAIL: |(^|\s)(panic: |fatal error: |WARNING: DATA RACE)`)
)

func (g *goTest) line(text []byte) (known bool, err error) {
	var e event
	if bytes.HasPrefix(text, []byte("{")) {
		err = json.Unmarshal(text, &e)
		if err == nil {
			return true, g.event(&e)
		}
	}
	if at := eventStart.FindIndex(text); at != nil {
		err = json.Unmarshal(text[at[0]:], &e)
		if err == nil {
			return true, cmp.Or(g.text(text[:at[0]]), g.event(&e))
		}
	}
	if err != nil {
		return false, fmt.Errorf("not an event of go test -json: %w", err)
	}
	g.output.add(string(text) + "\n")
	return false, g.text(text)
}

// text checks what is no event. Most of it, such as "go: downloading", is harmless.
func (g *goTest) text(text []byte) error {
	switch {
	case bytes.HasSuffix(text, []byte(" [build failed]")), bytes.HasSuffix(text, []byte(" [setup failed]")):
		// The go command prints some build failures as text even under -json.
		g.block("build failed: " + strings.TrimPrefix(string(text), "FAIL\t"))
	case textFailure.Match(text):
		return fmt.Errorf("found %.60q, want the events of go test -json", text)
	}
	return nil
}

func (g *goTest) event(e *event) error {
	p := g.running[e.Package]
	switch {
	case e.Action == "":
		return errors.New("not an event of go test -json: it has no Action")
	case e.Action == "build-output":
		g.output.add(e.Output)
	case e.Action == "build-fail":
		g.block("build failed: " + e.ImportPath)
	case e.Action == "start":
		if p != nil {
			p.judge(g.tally)
		}
		g.running[e.Package], g.started = newGoPackage(e.Package), true
	case p == nil:
		return fmt.Errorf("%q event for package %s, which is not running", e.Action, e.Package)
	case e.Test == "" && isEnd(e.Action):
		if e.FailedBuild != "" {
			g.block("build failed: " + e.FailedBuild)
		}
		p.root.action = e.Action
		p.judge(g.tally)
		delete(g.running, e.Package)
	default:
		return p.event(e)
	}
	return nil
}

func isEnd(action string) bool { return action == "pass" || action == "fail" || action == "skip" }

func (g *goTest) end() {
	if !g.started {
		g.fault("the report has no events of go test -json")
	}
	for _, name := range slices.Sorted(maps.Keys(g.running)) {
		g.running[name].judge(g.tally)
	}
}

// A goPackage is one run of one package's tests.
type goPackage struct {
	name     string
	root     goNode
	nodes    []*goNode          // in the order of starting
	latest   map[string]*goNode // by name; under -count a name has several runs
	crash    string             // a line that shows that the binary did not just report a failure
	narrowed bool               // -run entered tests, but matched none of their subtests
	cached   bool               // go test repeated an earlier pass, and ran nothing
	glued    bool               // the line that ends a test is in the middle of a line of output
}

// gluedEnd finds the end of a test that test2json took for output. That happens
// to a binary run with -test.v, whose own lines have no marker.
var gluedEnd = regexp.MustCompile(`\S.*--- (PASS|FAIL|SKIP): \S+ \(\d`)

func newGoPackage(name string) *goPackage {
	p := &goPackage{name: name, root: newGoNode("")}
	p.latest = map[string]*goNode{"": &p.root}
	return p
}

func (p *goPackage) event(e *event) error {
	n := p.latest[e.Test]
	switch {
	case e.Action == "run" && e.Test != "":
		node := newGoNode(e.Test)
		node.parent = p.ancestor(e.Test, true)
		p.nodes, p.latest[e.Test] = append(p.nodes, &node), &node
	case e.Action == "output":
		p.output(cmp.Or(n, &p.root), e.Output)
	case e.Action == "attr" && n != nil:
		return n.attr(e.Key, e.Value)
	case e.Action == "attr", isEnd(e.Action) && (n == nil || n.action != ""):
		return fmt.Errorf("%q event for test %s, which is not running", e.Action, e.Test)
	case isEnd(e.Action):
		n.end(e)
	}
	return nil
}

func (p *goPackage) output(n *goNode, text string) {
	switch line := strings.TrimSpace(text); {
	case startsWithAny(text, "=== ", "--- PASS: ", "--- FAIL: ", "--- SKIP: "), line == "FAIL", line == "exit status 1":
		return // the events say as much
	case verdict.IsSuiteLine(line):
		return // an annotation belongs in the case's own file
	case n == &p.root && strings.HasPrefix(text, "testing: warning: no tests to run"):
		p.narrowed = true
	case n == &p.root && strings.HasPrefix(text, "ok  \t") && strings.Contains(text, "\t(cached)"):
		p.cached = true
	case strings.Contains(text, "--- ") && gluedEnd.MatchString(text):
		p.glued = true
	case p.crash == "" && isCrash(text):
		p.crash = line
	}
	n.output.add(text)
}

// isCrash reports whether a line of output is the runtime's or the go
// command's word for a bad end. What tests log is indented.
func isCrash(line string) bool {
	return startsWithAny(line, "panic: ", "fatal error: ", "WARNING: DATA RACE", "exit status ", "signal: ", "*** Test killed")
}

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// ancestor returns the nearest test above name, if asked only among those still
// running. It need not be one level up, as a subtest's own name may contain slashes.
func (p *goPackage) ancestor(name string, running bool) *goNode {
	for i := strings.LastIndexByte(name, '/'); i > 0; i = strings.LastIndexByte(name[:i], '/') {
		if n := p.latest[name[:i]]; n != nil && (!running || n.action == "") {
			return n
		}
	}
	return nil
}
