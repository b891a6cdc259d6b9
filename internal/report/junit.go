package report

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/trigate/trigate/internal/result/verdict"
)

// junit parses JUnit XML. The format has no standard, so it takes what pytest,
// Node, cargo, bats, gotestsum and their like write.
type junit struct {
	*tally
	open   []junitElement
	tests  []Test
	totals nodeTotals
	rooted bool // the latest document has its top element

	test   *junitCase // the open testcase
	counts junitCounts
}

// junitCounts counts the elements that have ended.
type junitCounts struct{ all, bad, skipped int }

type junitElement struct {
	xml.StartElement
	before junitCounts // when it started
}

type junitCase struct {
	Test
	output                Tail
	reason                string // of a skip
	failed, held, skipped bool
	todo                  bool
}

// holdType is the type of the error element that stands for a hold.
const holdType = "hold"

func readJUnit(t *tally, r io.Reader) {
	p := junit{tally: t}
	if err := p.parse(r); err != nil {
		t.fault("%v", err)
	} else if !p.rooted {
		t.fault("the report has no testsuite")
	}
	p.totals.addTests(t, p.tests)
}

func (p *junit) parse(r io.Reader) error {
	// The decoder keeps a whole token in memory, so each gets an allowance.
	limited := &io.LimitedReader{R: r}
	decoder := xml.NewDecoder(limited)
	decoder.CharsetReader = decode
	for {
		limited.N = maxLine
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return fmt.Errorf("the report has a text longer than the limit of %d MiB", maxLine>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the report is cut short, or is not XML: %w", err)
		}
		if err := p.token(token); err != nil {
			line, _ := decoder.InputPos()
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// decode reads a report in the encoding that it declares.
func decode(name string, r io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, errors.New("save it as UTF-8")
	}
	return encoding.NewDecoder().Reader(r), nil
}

func (p *junit) token(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		e := junitElement{token.Copy(), p.counts}
		err := p.start(e)
		p.open = append(p.open, e)
		return err
	case xml.EndElement:
		e := p.open[len(p.open)-1] // the decoder matches the tags
		p.open = p.open[:len(p.open)-1]
		return p.end(e)
	case xml.ProcInst:
		p.rooted = p.rooted && token.Target != "xml" // cargo test prints several documents
	case xml.Comment:
		p.totals.comment(string(token))
	case xml.CharData:
		text := strings.Trim(string(token), " \t\r\n"+bom)
		if text == "" {
			return nil
		}
		if len(p.open) == 0 {
			return fmt.Errorf("found %.60q outside the XML: have the tool write its report to a file", text)
		}
		if p.test != nil {
			p.test.output.add(strings.Trim(string(token), "\n") + "\n")
		}
	}
	return nil
}

func (e junitElement) attr(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e junitElement) isSuite() bool {
	return e.Name.Local == "testsuite" || e.Name.Local == "testsuites"
}

// countsAssertions reports whether a suite's total of tests is one of assertions,
// as with doctest, and with Catch2, which is known by the name that it gives every host.
func (e junitElement) countsAssertions() bool {
	return e.attr("doctest_version") != "" || e.attr("hostname") == "tbd"
}

func (p *junit) start(e junitElement) error {
	name := e.Name.Local
	switch {
	case len(p.open) == 0 && !e.isSuite():
		return fmt.Errorf("found <%s>, want <testsuites> or <testsuite>", name)
	case len(p.open) == 0:
		p.rooted = true
	case name == "testcase" && p.test != nil:
		return errors.New("a testcase is inside another")
	case name == "testcase":
		p.startCase(e)
	case p.test != nil:
		p.test.note(e)
	case name == "failure", name == "error":
		p.fault("%s failed outside its tests: %s", cmp.Or(p.suiteName(), "a suite"), e.attr("message"))
	}
	return nil
}

// suiteName returns the names of the open suites, separated by slashes.
func (p *junit) suiteName() string {
	var names []string
	for _, e := range p.open {
		if e.Name.Local == "testsuite" {
			names = append(names, e.attr("name"))
		}
	}
	return strings.Join(names, "/")
}

func (p *junit) startCase(e junitElement) {
	c := &junitCase{Test: Test{Package: strings.TrimSpace(e.attr("classname")), Name: strings.TrimSpace(e.attr("name")), File: e.attr("file")}}
	if c.Package == "" || c.Package == "test" { // Node gives every test that class
		c.Package = p.suiteName()
	}
	c.Line, _ = strconv.Atoi(e.attr("line")) // neither is needed for the verdict
	elapsed, _ := strconv.ParseFloat(e.attr("time"), 64)
	c.Elapsed = seconds(elapsed)
	// CTest and GoogleTest say in attributes what the others say in elements.
	for _, word := range []string{e.attr("status"), e.attr("result")} {
		word = strings.ToLower(word)
		c.failed = c.failed || slices.Contains([]string{"fail", "failed", "failure", "error"}, word)
		c.skipped = c.skipped || slices.Contains([]string{"notrun", "disabled", "skipped", "suppressed"}, word)
	}
	p.test = c
}

// note takes an element inside the testcase.
func (c *junitCase) note(e junitElement) {
	message := e.attr("message")
	switch e.Name.Local {
	case "failure", "error":
		isHold := e.attr("type") == holdType
		c.held, c.failed = c.held || isHold, c.failed || !isHold
		c.reason = message
	case "skipped":
		c.skipped, c.todo = true, e.attr("type") == "todo"
		c.Known = c.todo || e.attr("type") == "pytest.xfail" || e.attr("type") == SkipKnown
		c.reason = cmp.Or(c.reason, message)
	}
}

func (p *junit) end(e junitElement) error {
	switch {
	case e.Name.Local == "testcase":
		return p.endCase(e)
	case e.isSuite():
		err := p.checkCounts(e)
		if len(p.open) > 0 && p.counts.all == e.before.all {
			p.counts.all++ // a parent may count an empty suite as a test
		}
		return err
	}
	return nil
}

func (p *junit) endCase(e junitElement) error {
	c := p.test
	p.test = nil
	if c.Name == "" && (c.skipped || c.failed) { // Surefire speaks so of a class as a whole
		c.Name = strings.TrimSpace(e.attr("classname"))
	}
	if c.Name == "" {
		return errors.New("a testcase has no name, as after an interrupt")
	}
	p.counts.all++
	if c.failed || c.held {
		p.counts.bad++
	}
	if c.skipped {
		p.counts.skipped++
	}
	output := c.output.String()
	if !strings.Contains(output, c.reason) {
		output = c.reason + "\n" + output
	}
	switch {
	case c.failed && !c.todo:
		c.Verdict, c.Known, c.Output = verdict.Fail, false, output
	case c.held:
		c.Verdict, c.Known, c.Output = verdict.Hold, false, output
	case c.Known:
		c.Verdict, c.Skipped = verdict.Pass, true
	case c.skipped:
		c.skip(strings.TrimSpace(output))
	default:
		c.Verdict = verdict.Pass
	}
	p.tests = append(p.tests, c.Test)
	return nil
}

// checkCounts compares what a suite counts with what it names. Tools differ in
// what they count, so only a difference that could hide a result is refused.
func (p *junit) checkCounts(e junitElement) error {
	counted := map[string]int{}
	for _, name := range []string{"tests", "failures", "errors", "skipped"} {
		count, err := strconv.ParseUint(cmp.Or(e.attr(name), "0"), 10, 30)
		if err != nil {
			return fmt.Errorf("the total `%s` is %.40q, want a count", name, e.attr(name))
		}
		counted[name] = int(count)
	}
	all, bad, skipped := p.counts.all-e.before.all, p.counts.bad-e.before.bad, p.counts.skipped-e.before.skipped
	failures, unnamed := counted["failures"]+counted["errors"], counted["tests"]-all
	if e.countsAssertions() && all > 0 {
		unnamed = 0
	}
	countsSubtests := e.attr("name") == "pytest" || len(p.open) > 0 && p.open[0].attr("name") == "pytest tests"
	if len(p.open) == 1 && p.open[0].attr("name") == "jest tests" && e.attr("tests") != "" {
		skipTodos(p.tests[max(0, len(p.tests)-all):], -unnamed)
	}
	switch {
	case failures > 0 && bad == 0:
		return fmt.Errorf("the suite counts %d failures but names 0", failures)
	case unnamed > 0 && unnamed == counted["skipped"]-skipped:
		// cargo test counts the tests that it ignored, and does not name them.
		p.tests = append(p.tests, Test{Package: e.attr("name"), Name: "(unnamed)", Verdict: verdict.Pass, Skipped: true})
		p.Totals.Skip += unnamed - 1
		p.counts.all, p.counts.skipped = p.counts.all+unnamed, p.counts.skipped+unnamed
	case counted["skipped"] > 0 && skipped == 0:
		return fmt.Errorf("the suite counts %d skips but names 0", counted["skipped"])
	case unnamed > 0 && (!countsSubtests || all == 0):
		return fmt.Errorf("the suite counts %d tests but names %d", counted["tests"], all)
	}
	return nil
}

// skipTodos marks count tests as skipped. jest-junit writes a test.todo as a
// pass that took no time, and only leaves it out of the suite's total.
func skipTodos(tests []Test, count int) {
	for i, t := range slices.Backward(tests) {
		if count > 0 && t.passed() && t.Elapsed == 0 {
			tests[i].Skipped = true
			count--
		}
	}
}
