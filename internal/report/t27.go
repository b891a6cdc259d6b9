package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/verdict"
)

// t27 parses the output of t27c test-report: one report, or several in a row.
type t27 struct {
	*tally
	section *t27Section
}

// A t27Section is the report on one file.
type t27Section struct {
	file          string
	totals, named map[string]int // by the line's first word
	blocked       bool
}

// line reads these forms, and ignores any other:
//
//	heading = "--- test report: " file " ---" .
//	name    = "  " ( "pass" | "FAIL" | "BLOCKED" ) "  " text .
//	total   = "  " ( "tests" | "pass" | "FAIL" ) "   " { " " } count .
func (p *t27) line(text []byte) (known bool, err error) {
	line := strings.TrimRight(string(text), " \t")
	if file, ok := strings.CutPrefix(line, "--- test report: "); ok {
		if p.section != nil {
			p.end()
		}
		p.section = newT27Section(strings.TrimSuffix(file, " ---"))
		return true, nil
	}
	line, indented := strings.CutPrefix(line, "  ")
	word, _, _ := strings.Cut(line, " ")
	value := strings.TrimLeft(line[len(word):], " ")
	gap := len(line) - len(word) - len(value)
	if !indented || word != "BLOCKED" && word != "tests" && word != "pass" && word != "FAIL" {
		return indented && word == "invariants" && value != "", nil
	}
	if p.section == nil {
		p.section = newT27Section("")
	}
	switch s := p.section; {
	case word == "BLOCKED":
		s.blocked = true
		p.block(strings.TrimSuffix("BLOCKED: "+value, ": "))
	case gap > 2:
		return true, s.total(word, value)
	case gap == 2 && word == "pass":
		s.named[word]++
		p.Tests = append(p.Tests, Test{Package: s.file, Name: value, Verdict: verdict.Pass})
	case gap == 2 && word == "FAIL":
		s.named[word]++
		p.add(Test{Package: s.file, Name: value})
	default:
		return false, nil
	}
	return true, nil
}

func newT27Section(file string) *t27Section {
	return &t27Section{file: file, totals: map[string]int{}, named: map[string]int{}}
}

func (s *t27Section) total(word, value string) error {
	count, err := strconv.ParseUint(value, 10, 30)
	if err != nil {
		return fmt.Errorf("the total `%s` is %.40q, want a count", word, value)
	}
	if _, again := s.totals[word]; again {
		return fmt.Errorf("the total `%s` is given twice", word)
	}
	s.totals[word] = int(count)
	return nil
}

// end closes the current section.
func (p *t27) end() {
	s := p.section
	if s == nil {
		s = newT27Section("")
	}
	p.Totals.Pass += s.totals["pass"]
	switch problem := s.problem(); {
	case problem == "":
	case s.file == "":
		p.fault("%s", problem)
	default:
		p.fault("%s: %s", s.file, problem)
	}
}

func (s *t27Section) problem() string {
	tests, pass, fail := s.totals["tests"], s.totals["pass"], s.totals["FAIL"]
	switch {
	case s.blocked:
		return ""
	case len(s.totals) == 0:
		return "the report has no totals"
	case len(s.totals) < 3:
		return "the report lacks one of the totals `tests`, `pass` and `FAIL`"
	case pass+fail != tests:
		return fmt.Sprintf("the totals do not add up: tests %d, pass %d, FAIL %d", tests, pass, fail)
	case s.named["FAIL"] != fail:
		return fmt.Sprintf("the report counts %d failures but names %d", fail, s.named["FAIL"])
	case s.named["pass"] != pass && s.named["pass"] > 0:
		return fmt.Sprintf("the report counts %d passes but names %d", pass, s.named["pass"])
	case tests == 0:
		return "no test ran"
	}
	return ""
}
