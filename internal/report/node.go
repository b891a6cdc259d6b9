package report

import (
	"regexp"
	"strconv"
)

// Node's test runner reports more passes than it has: a file without tests and
// an empty suite each appear as a test. Its JUnit form also drops the failure of
// a test whose subtests pass. In both forms the totals in its comments tell.

var (
	nodeTotal = regexp.MustCompile(`^\s*(pass|fail|cancelled) +(\d{1,9})\s*$`)
	nodeFile  = regexp.MustCompile(`^((/|[A-Za-z]:\\).*|\S+)\.[cm]?[jt]s$`)
)

// nodeTotals are the totals that a report gives in comments, by their word.
type nodeTotals struct {
	counts map[string]int
	timed  bool // a test has Node's duration_ms, which tells even before the totals
}

func (totals *nodeTotals) comment(text string) {
	match := nodeTotal.FindStringSubmatch(text)
	if match == nil {
		return
	}
	if totals.counts == nil {
		totals.counts = map[string]int{}
	}
	count, _ := strconv.Atoi(match[2]) // the pattern allows only what fits
	totals.counts[match[1]] += count
}

// addTests adds the tests of one report to t, as far as the totals bear them out.
func (totals *nodeTotals) addTests(t *tally, tests []Test) {
	passes, counted := totals.counts["pass"]
	_, isNode := totals.counts["cancelled"]
	failures := t.Totals.Fail
	for _, test := range tests {
		emptyFile := (isNode || totals.timed) && !test.HasSubtests && nodeFile.MatchString(test.Name)
		if test.passed() && (emptyFile || counted && passes == 0) {
			test.Skipped = true
		}
		t.add(test)
	}
	if bad := totals.counts["fail"] + totals.counts["cancelled"]; bad > 0 && t.Totals.Fail == failures {
		t.fault("the report counts %d failures but names 0", bad)
	}
}
