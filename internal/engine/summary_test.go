package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/verdict"
)

func TestWhyARunIsEmpty(t *testing.T) {
	const pass = verdict.Pass
	for _, c := range []struct {
		summary Summary
		cfg     Config
		why     string
		excused bool
	}{
		{summary: Summary{Verdict: pass, Ran: 1}},
		{summary: Summary{Verdict: pass, Ran: 2, Skipped: 1}},
		{summary: Summary{Ran: 1, Skipped: 1, Faults: 1}},
		{summary: Summary{Ran: 1, Declined: 1, Deferred: 1}},
		{summary: Summary{Faults: 1, Filtered: true}},
		{summary: Summary{Verdict: pass, Ran: 1, Skipped: 1}, why: "no case passed", excused: true},
		{summary: Summary{Deferred: 1}, why: "all 1 belong to another shard", excused: true},
		{summary: Summary{Deferred: 2, Faults: 1}, why: "all 2 belong to another shard"},
		{summary: Summary{Filtered: true, Pruned: 1}, why: "only orphans", excused: true},
		{summary: Summary{Filtered: true}, why: "none in dir matches the selection"},
		{summary: Summary{Filtered: true}, cfg: Config{Broad: true}, why: "matches the selection", excused: true},
		{summary: Summary{Verdict: pass, Pruned: 1}, why: "dir contains no .tri case"},
		{cfg: Config{Files: []string{}}, why: "the list of files is empty"},
		{cfg: Config{Match: []string{"*.c"}}, why: `dir contains no case that matches ["*.c"]`},
	} {
		c.cfg.Dir, c.cfg.Format = "dir", fakeFormat{}
		why, excused := c.summary.Empty(&c.cfg)
		assert.Assert(t, strings.Contains(why, c.why) && (why == "") == (c.why == ""), "%+v: %s", c.summary, why)
		assert.Equal(t, excused, c.excused, "%+v", c.summary)
	}
}

func TestASuiteIsUnselectedOnlyIfNothingIsLeft(t *testing.T) {
	for _, s := range []Summary{
		{Ran: 1}, {Declined: 1}, {Deferred: 1}, {Faults: 1}, {Pruned: 1}, {Ran: 1, Declined: 1}, {Ran: 1, Deferred: 1},
		{Ran: 1, Faults: 1}, {Ran: 1, Pruned: 1},
	} {
		s.Filtered = true
		assert.Assert(t, !s.Unselected(), "%+v", s)
	}
}

func TestSomeSuitesMayBeExcusedButNotAll(t *testing.T) {
	suites := map[rune]Summary{
		'p': {Verdict: verdict.Pass, Ran: 1}, 'h': {Verdict: verdict.Hold, Ran: 1}, 'x': {Deferred: 1}, '0': {},
		'E': {Deferred: 1}, // it ends with an error
	}
	for letters, want := range map[string]string{
		"p": "pass 0", "hp": "hold 0", "px": "pass 0", "xx": "fail 2", "p0": "fail 1", "pE": "fail 1", "": "fail 0",
	} {
		var total Total
		for _, letter := range letters {
			summary := suites[letter]
			total.Add(&Config{Format: fakeFormat{}}, &summary, map[rune]error{'E': errors.New("no")}[letter])
		}
		v, problems := total.Verdict()
		assert.Equal(t, fmt.Sprint(v, len(problems)), want, letters)
	}
}
