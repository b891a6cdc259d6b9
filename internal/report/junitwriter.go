package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
)

// Cases returns the tests as a CI system should list them: those that Totals
// counts. If the report went wrong outside its tests, a last case with the given
// name says so. The worst of the cases is thus never better than the report.
func (r *Result) Cases(name string) []Test {
	cases := slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return !t.counts() })
	explained := slices.ContainsFunc(cases, func(t Test) bool { return t.Verdict == r.Verdict })
	if !explained || r.Blocked || r.Faulty {
		last := Test{Name: name, Verdict: r.Verdict}
		if r.Verdict != verdict.Pass {
			last.Output = r.Cause + "\n" + r.Output
		}
		cases = append(cases, last)
	}
	return cases
}

type xmlSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	xmlCounts
	Suites []*xmlSuite `xml:"testsuite"`
}

type xmlSuite struct {
	Name string `xml:"name,attr"`
	xmlCounts
	Skipped int       `xml:"skipped,attr"`
	Cases   []xmlCase `xml:"testcase"`
}

type xmlCounts struct {
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Time     xmlSeconds `xml:"time,attr"`
}

type xmlCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Time    xmlSeconds `xml:"time,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Failure *xmlDetail `xml:"failure"`
	Error   *xmlDetail `xml:"error"`
	Skipped *xmlDetail `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type xmlDetail struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type xmlSeconds time.Duration

func (s xmlSeconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", time.Duration(s).Seconds()), nil
}

func (c *xmlCounts) add(t Test) {
	c.Tests++
	c.Time += xmlSeconds(t.Elapsed)
	switch t.Verdict {
	case verdict.Fail:
		c.Failures++
	case verdict.Hold:
		c.Errors++
	}
}

// noPackage names the suite of the tests that have no package.
const noPackage = "tri"

// WriteJUnit writes cases as JUnit XML, with a suite for each package. A hold
// is an error of the type "hold", since CI systems show a skip as green.
// Characters that XML cannot carry become U+FFFD.
func WriteJUnit(w io.Writer, cases []Test) error {
	var document xmlSuites
	suites := map[string]*xmlSuite{}
	for _, t := range cases {
		suite := suites[t.Package]
		if suite == nil {
			suite = &xmlSuite{Name: cmp.Or(t.Package, noPackage)}
			suites[t.Package], document.Suites = suite, append(document.Suites, suite)
		}
		c := newXMLCase(suite.Name, t)
		if c.Skipped != nil {
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
		suite.add(t)
		document.add(t)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func newXMLCase(class string, t Test) xmlCase {
	c := xmlCase{Class: class, Name: cmp.Or(t.Name, class), Time: xmlSeconds(t.Elapsed), File: t.File, Line: t.Line}
	output := WithoutColour(t.Output)
	first, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	switch {
	case t.Verdict == verdict.Fail:
		c.Failure = &xmlDetail{Type: "fail", Message: first, Text: output}
	case t.Verdict == verdict.Hold:
		c.Error = &xmlDetail{Type: holdType, Message: first, Text: output}
	case t.Known:
		c.Skipped = &xmlDetail{Type: SkipKnown, Message: "a known bug"}
	case t.Skipped:
		c.Skipped = new(xmlDetail)
	default:
		c.Output = output
	}
	return c
}
