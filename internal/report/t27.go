package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
)

// t27 parses the output of t27c test-report: one report, or several in a row.
type t27 struct {
	*tally
	section *t27Section
}

// A t27Section is the report on one file, or with --all on a tree of them.
type t27Section struct {
	file          string
	totals, named map[string]int // by the line's label
	blocked       bool
	tree          bool
}

// The labels that are more than one word.
const (
	t27Run     = "tests run"
	t27Blocked = "specs BLOCKED"
	t27Vacuous = "vacuous passes"
)

var (
	t27Line = regexp.MustCompile(`^  (tests run|specs BLOCKED|vacuous passes|BLOCKED|tests|pass|FAIL|invariants)(?:( +)(.*))?$`)
	t27Spec = regexp.MustCompile(`^ +(\d+)/(\d+) +[\d.]+% +(\S.*)$`)
)

// line reads these forms, and ignores any other:
//
//	heading = "--- test report: " file " ---" .
//	name    = "  " ( "pass" | "FAIL" | "BLOCKED" ) "  " text .
//	total   = "  " ( "tests" | "pass" | "FAIL" ) "   " { " " } count .
//	tree    = "  " ( "tests run" | "specs BLOCKED" ) spaces count .
//	spec    = spaces passed "/" tests spaces rate "%" spaces file .
//	vacuous = "  vacuous passes" spaces ( count " of " | "unknown" ) text .
func (p *t27) line(text []byte) (known bool, err error) {
	line := strings.TrimRight(string(text), " \t")
	if file, ok := strings.CutPrefix(line, "--- test report: "); ok {
		p.begin(strings.TrimSuffix(file, " ---"))
		return true, nil
	}
	if spec := t27Spec.FindStringSubmatch(line); spec != nil {
		if spec[1] != spec[2] {
			p.fault("%s: %s of %s tests pass", spec[3], spec[1], spec[2])
		}
		return true, nil
	}
	match := t27Line.FindStringSubmatch(line)
	if match == nil {
		return false, nil
	}
	if p.section == nil {
		p.begin("")
	}
	s, label, gap, value := p.section, match[1], len(match[2]), match[3]
	switch {
	case label == "invariants":
		return value != "", nil
	case label == "BLOCKED":
		s.blocked = true
		p.block(strings.TrimSuffix("BLOCKED: "+value, ": "))
	case label == t27Vacuous && strings.HasPrefix(value, "unknown"):
		return true, nil // a known line, with nothing to count
	case label == t27Vacuous:
		count, _, _ := strings.Cut(value, " of ")
		return true, s.total(label, count)
	case label == t27Run, label == t27Blocked:
		if s.has("tests") && !s.tree { // the summary follows the report on a file
			p.begin("")
		}
		p.section.tree = true
		count, _, _ := strings.Cut(value, " ") // a remark may follow
		return true, p.section.total(strings.TrimSuffix(label, " run"), count)
	case gap > 2:
		return true, s.total(label, value)
	case gap == 2 && label == "pass":
		s.named[label]++
		p.Tests = append(p.Tests, Test{Package: s.file, Name: value, Verdict: verdict.Pass})
	case gap == 2 && label == "FAIL":
		s.named[label]++
		p.add(Test{Package: s.file, Name: value})
	default:
		return false, nil
	}
	return true, nil
}

// begin closes the current section, if there is one, and starts the next.
func (p *t27) begin(file string) {
	if p.section != nil {
		p.end()
	}
	p.section = &t27Section{file: file, totals: map[string]int{}, named: map[string]int{}}
}

func (s *t27Section) has(label string) bool {
	_, ok := s.totals[label]
	return ok
}

func (s *t27Section) total(label, value string) error {
	count, err := strconv.ParseUint(value, 10, 30)
	if err != nil {
		return fmt.Errorf("the total `%s` is %.40q, want a count", label, value)
	}
	if s.has(label) {
		return fmt.Errorf("the total `%s` is given twice", label)
	}
	s.totals[label] = int(count)
	return nil
}

// end closes the current section.
func (p *t27) end() {
	if p.section == nil {
		p.begin("")
	}
	s := p.section
	p.Totals.Pass += s.totals["pass"]
	p.Totals.Vacuous += s.totals[t27Vacuous]
	if blocked := s.totals[t27Blocked]; blocked > 0 {
		p.block(fmt.Sprintf("specs BLOCKED: %d", blocked))
	}
	if unnamed := s.totals["FAIL"] - s.named["FAIL"]; s.tree && unnamed > 0 {
		// A summary counts its failures, and need not name them.
		p.add(Test{Package: s.file, Name: fmt.Sprintf("%d without a name", unnamed)})
		p.Totals.Fail += unnamed - 1
		s.named["FAIL"] += unnamed
	}
	problem := s.problem()
	if problem == "" {
		return
	}
	if s.file != "" {
		problem = s.file + ": " + problem
	}
	p.fault("%s", problem)
}

func (s *t27Section) problem() string {
	tests, pass, fail := s.totals["tests"], s.totals["pass"], s.totals["FAIL"]
	switch {
	case s.blocked:
		return ""
	case len(s.totals) == 0:
		return "the report has no totals"
	case !s.has("tests") || !s.has("pass") || !s.has("FAIL"):
		return "the report lacks one of the totals `tests`, `pass` and `FAIL`"
	case s.tree && !s.has(t27Blocked):
		return "the report lacks the total `specs BLOCKED`"
	case pass+fail != tests:
		return fmt.Sprintf("the totals do not add up: tests %d, pass %d, FAIL %d", tests, pass, fail)
	case s.named["FAIL"] != fail:
		return fmt.Sprintf("the report counts %d failures but names %d", fail, s.named["FAIL"])
	case s.named["pass"] != pass && s.named["pass"] > 0:
		return fmt.Sprintf("the report counts %d passes but names %d", pass, s.named["pass"])
	case tests == 0:
		return "no test ran"
	case fail == 0 && s.totals[t27Vacuous] >= pass:
		return "every pass is vacuous: no test asserted anything"
	}
	return ""
}
