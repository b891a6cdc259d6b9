package report

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
)

// tap parses the Test Anything Protocol, up to version 14.
type tap struct {
	*tally
	levels []*tapLevel // the stream, and then each open subtest within the last
	totals nodeTotals
	last   *tapPoint // the one that diagnostics belong to
	yaml   string    // the indentation of the open YAML block, or ""
}

// A tapLevel is a stream of test points with a plan of its own.
type tapLevel struct {
	planned int      // -1 until the plan is read
	closed  bool     // the plan came after the points, so no more may follow
	skip    []string // the match of tapDirective, if the plan is 1..0 with one
	numbers map[int]bool
	points  []*tapPoint
}

// A tapPoint is a line "ok" or "not ok", and the subtests before it.
type tapPoint struct {
	Test
	output   Tail
	indent   int
	suite    bool // it only groups subtests, and is no test even if there are none
	subtests []*tapPoint
}

const (
	tapIndent   = 4 // for each level of subtests
	maxTAPDepth = 100
)

var (
	tapTest      = regexp.MustCompile(`^(not )?ok(?:\s+(\d+))?(?:\s+(?:- )?(.*))?$`)
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo)(?:ped)?\b:?\s*(.*)$`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d{1,9})\s*(#.*)?$`)
	tapFailure   = regexp.MustCompile(`(^|\W)not ok\b|Bail out!`)
	tapUnescape  = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// line reads these forms, each indented by four spaces for each level of subtests:
//
//	version = "TAP version " number .
//	plan    = "1.." count [ "#" text ] .
//	point   = [ "not " ] "ok" [ number ] [ "-" ] [ name ] [ "#" ( "SKIP" | "TODO" ) reason ] .
//	yaml    = "  ---" { line } "  ..." .
//	comment = "#" text .
//	close   = "}" .
//
// Subtests come before their point. Test2 may put them after it, and then ends
// the point's name with "{".
func (p *tap) line(text []byte) (known bool, err error) {
	line := strings.TrimRight(string(text), " \t")
	body := strings.TrimLeft(line, " ")
	indent := len(line) - len(body)
	if p.yaml != "" {
		return p.yamlLine(line)
	}
	isLevel := indent%tapIndent == 0 && indent/tapIndent <= maxTAPDepth
	switch {
	case body == "---" && p.last != nil && indent > p.last.indent:
		p.yaml = line[:indent]
	case strings.HasPrefix(body, "#"):
		p.comment(body[1:], indent)
	case strings.HasPrefix(strings.ToLower(body), "bail out!"):
		p.fault("%s", body)
	case indent == 0 && strings.HasPrefix(body, "TAP version "):
		if len(p.levels) > 0 {
			p.end() // the next report in a row begins
		}
	case isLevel && tapPlan.MatchString(body):
		return true, p.plan(indent/tapIndent, tapPlan.FindStringSubmatch(body))
	case isLevel && tapTest.MatchString(body):
		return true, p.point(indent, tapTest.FindStringSubmatch(body))
	case isLevel && body == "}" && p.opener(indent/tapIndent) != nil:
		point := p.opener(indent / tapIndent)
		point.Name = cmp.Or(strings.TrimSpace(strings.TrimSuffix(point.Name, "{")), "subtest")
		p.last = point
		return true, p.adopt(point, indent/tapIndent)
	case tapFailure.MatchString(body):
		return false, fmt.Errorf("found %.60q, which is a failure but not a line of TAP", line)
	default:
		p.output.add(line + "\n")
		return false, nil
	}
	return true, nil
}

func (p *tap) yamlLine(line string) (known bool, err error) {
	content, indented := strings.CutPrefix(line, p.yaml)
	switch {
	case line == p.yaml+"...":
		p.yaml = ""
	case !indented && line != "":
		p.yaml = ""
		return true, errors.New("the YAML block above does not end")
	case strings.HasPrefix(content, "duration_ms: "):
		p.totals.timed = true
	case content == "type: 'suite'":
		p.last.suite = true
	case p.last.Verdict != verdict.Pass:
		p.last.output.add(content + "\n")
	}
	return true, nil
}

func (p *tap) comment(text string, indent int) {
	if indent == 0 {
		p.totals.comment(text)
	}
	if strings.HasPrefix(text, " Subtest") {
		p.last = nil
	}
	// bats has no TODO, and does not escape the # in a name: its trace shows a real failure.
	if p.last != nil && p.last.Known && startsWithAny(text, " (in test file ", " (from function ") {
		p.last.Verdict, p.last.Skipped, p.last.Known = verdict.Fail, false, false
	}
	if p.last != nil && p.last.Verdict != verdict.Pass {
		p.last.output.add(strings.TrimPrefix(text, " ") + "\n")
	}
}

// level returns the open stream at a depth, which it opens if need be.
func (p *tap) level(depth int) *tapLevel {
	for len(p.levels) <= depth {
		p.levels = append(p.levels, &tapLevel{planned: -1, numbers: map[int]bool{}})
	}
	return p.levels[depth]
}

func (p *tap) plan(depth int, match []string) error {
	l := p.level(depth)
	if l.planned >= 0 {
		return errors.New("a second plan")
	}
	l.planned, _ = strconv.Atoi(match[1]) // the pattern allows only what fits
	if l.planned == 0 {
		l.skip = tapDirective.FindStringSubmatch(match[2])
	}
	l.closed, p.last = len(l.points) > 0, nil
	return nil
}

func (p *tap) point(indent int, match []string) error {
	depth := indent / tapIndent
	l := p.level(depth)
	number, err := strconv.Atoi(cmp.Or(match[2], strconv.Itoa(len(l.points)+1)))
	point := newTAPPoint(match[1] == "", match[3], number)
	point.indent, p.last = indent, point
	l.points = append(l.points, point)

	if err := p.adopt(point, depth); err != nil {
		return err
	}
	switch {
	case l.closed:
		return errors.New("a test follows the closing plan")
	case err != nil || number < 1 || l.numbers[number]:
		return fmt.Errorf("the number %s is out of range, or given twice", match[2])
	}
	l.numbers[number] = true
	return nil
}

// opener returns the last point at a depth, if it has opened a brace.
func (p *tap) opener(depth int) *tapPoint {
	if depth >= len(p.levels) || len(p.levels[depth].points) == 0 {
		return nil
	}
	points := p.levels[depth].points
	if last := points[len(points)-1]; strings.HasSuffix(last.Name, "{") && !last.suite {
		return last
	}
	return nil
}

// adopt ends the levels below a point's own, which are its subtests.
func (p *tap) adopt(point *tapPoint, depth int) error {
	below := p.levels[depth+1:]
	p.levels = p.levels[:depth+1]
	if len(below) == 0 {
		return nil
	}
	point.suite, point.subtests = below[0].skip == nil, below[0].points
	if below[0].skip != nil && point.passed() {
		point.skip(below[0].skip[2])
	}
	if problem := below[0].problem(); problem != "" {
		return fmt.Errorf("in %s, %s", point.Name, problem)
	}
	if len(below) > 1 {
		return errors.New("a subtest above started and never ended")
	}
	return nil
}

func newTAPPoint(ok bool, rest string, number int) *tapPoint {
	point := new(tapPoint)
	if ok {
		point.Verdict = verdict.Pass
	}
	if directive := tapDirective.FindStringSubmatch(rest); directive != nil {
		rest = strings.TrimSuffix(rest, directive[0])
		// Only the word in capitals excuses a failure, since not every tool escapes a name's #.
		if directive[1] == "TODO" {
			point.Verdict, point.Skipped, point.Known = verdict.Pass, true, true
		} else if ok {
			point.skip(directive[2])
		}
	}
	point.Name = cmp.Or(tapUnescape.Replace(strings.TrimSpace(rest)), fmt.Sprint("test ", number))
	return point
}

// problem says why the level, which has ended, is not whole.
func (l *tapLevel) problem() string {
	switch {
	case l.planned < 0:
		return "the report has no plan, such as 1..4"
	case l.planned != len(l.points):
		return fmt.Sprintf("the plan has %d tests but the report has %d", l.planned, len(l.points))
	}
	for number := range l.numbers {
		if number > l.planned {
			return fmt.Sprintf("a test has a number beyond the plan's %d", l.planned)
		}
	}
	return ""
}

// end closes the current report.
func (p *tap) end() {
	top := p.level(0)
	switch problem := top.problem(); {
	case p.yaml != "", len(p.levels) > 1:
		p.fault("the report is cut short")
	case problem != "":
		p.fault("%s", problem)
	}
	if top.skip != nil {
		name := cmp.Or(strings.TrimSuffix(p.source, ": "), "1..0")
		p.unrun = append(p.unrun, Test{Name: name, Reason: top.skip[2] + "\n"})
	}
	var tests []Test
	for _, point := range top.points {
		tests = point.flatten(tests, nil)
	}
	p.totals.addTests(p.tally, tests)
	*p = tap{tally: p.tally}
}

// flatten appends the point and its subtests to tests, and settles its verdict.
func (point *tapPoint) flatten(tests []Test, parent *tapPoint) []Test {
	if parent != nil {
		point.Name = parent.Name + "/" + point.Name
		// A parent that is a known bug excuses its subtests. A skipped one hides no failure.
		if parent.Known || parent.Skipped && point.Verdict == verdict.Pass {
			point.Verdict, point.Skipped, point.Known = verdict.Pass, true, parent.Known
			point.Reason += parent.Reason
		}
	}
	at, worst := len(tests), verdict.Pass
	tests = append(tests, Test{})
	for _, subtest := range point.subtests {
		tests = subtest.flatten(tests, point)
		worst = verdict.Worse(worst, subtest.Verdict)
	}
	point.Verdict = verdict.Worse(point.Verdict, worst)
	point.HasSubtests = point.suite
	point.Inherited = point.Verdict != verdict.Pass && point.Verdict == worst
	point.Output += point.output.String()
	tests[at] = point.Test
	return tests
}
