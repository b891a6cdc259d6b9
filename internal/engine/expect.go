package engine

import (
	"errors"
	"fmt"
	"path"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/transcript"
)

func (f *file) commentSource() *expect.Source {
	return &expect.Source{Name: path.Base(f.ID), Text: f.Source, First: f.headerLines[0], Last: f.headerLines[1]}
}

// want returns what the file's comments expect of c, or nil if c has no rules.
func (f *file) want(c *casefile.Case) *expect.Want {
	rules := c.Expect
	if len(rules) == 0 {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// The cases of a file mostly share one list of rules, and so what it finds.
	if f.wantFor != &rules[0] {
		f.wantFor, f.wanted = &rules[0], expect.Read(rules, f.commentSource())
	}
	return f.wanted
}

// unmet returns the expectations in the file's comments that the runs do not meet.
func (j job) unmet(runs []transcript.Run) (unmet []outcome.Unmet) {
	want := j.file.want(j.c)
	if want == nil || len(runs) == 0 {
		return nil
	}
	for _, miss := range want.Check(runs, j.c.Normalize.Has(normalize.Sort)) {
		unmet = append(unmet, outcome.Unmet{Path: j.file.Path, Line: miss.Line, Msg: miss.Msg})
	}
	return unmet
}

// expectsStatus reports whether a comment asks for the status of run i, which
// declares it as a kind would.
func (j job) expectsStatus(i, status int) bool {
	want := j.file.want(j.c)
	return want != nil && i >= len(j.c.Steps)-1 && want.Declares(status)
}

// A ruleSearch knows which patterns of expect match in some file that has them. It
// reads the suite's files, selected or not, but only as many as it takes.
type ruleSearch struct {
	mu      sync.Mutex
	read    int // of the suite's case files
	matched map[string]bool
}

// unusedRules returns an error for each rule of c that matches in no file of the
// suite. The file, if it is not nil, is where they most likely do.
func (e *engine) unusedRules(c *casefile.Case, f *file) (err error) {
	rules := c.Expect
	if len(rules) == 0 {
		return nil
	}
	s := &e.ruleSearch
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.matched == nil {
		s.matched = map[string]bool{}
	}
	if f != nil {
		s.enter(rules, f)
	}
	for _, rule := range rules {
		for !s.matched[rule.Pattern.String()] && s.read < len(e.caseFiles()) {
			e.searchFile(e.caseFiles()[s.read])
			s.read++
		}
		if !s.matched[rule.Pattern.String()] {
			const unused = "this rule of `expect` matches in no file of the suite: fix its pattern, or remove it"
			err = errors.Join(err, fmt.Errorf("%s:%v: %s", rule.Path, rule.Pos, unused))
		}
	}
	return err
}

func (e *engine) searchFile(name string) {
	f := e.newFile(name)
	if _, err := e.readHeader(f); err != nil {
		return // it is reported when the file is loaded
	}
	for i := range f.Header.Len() {
		e.ruleSearch.enter(f.Header.Case(i).Expect, f)
	}
}

func (s *ruleSearch) enter(rules []*expect.Rule, f *file) {
	for _, rule := range rules {
		if pattern := rule.Pattern.String(); !s.matched[pattern] && rule.Matches(f.commentSource()) {
			s.matched[pattern] = true
		}
	}
}
