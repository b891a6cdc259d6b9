// Package revert shows whether a change comes with a test that fails without it. The
// change itself is the mutant: in a copy, all but the tests is put back as it was.
package revert

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Request says which change to take back.
type Request struct {
	mutate.Options
	Since   string   // the change is from the merge base with this git revision
	Keep    []string // globs of more files that belong to the tests
	Finders []Finder
}

// A Finder gives visit each suite of one language that a change may have touched.
type Finder func(ctx context.Context, c *Change, opts mutate.Options, visit func(*Suite) error) error

// A Suite is tests that can run in each version.
type Suite struct {
	Name       string
	Candidates []Candidate
	// Run returns a trial of each named candidate, in which one that hangs has failed, and
	// one that cannot be built is unviable. Unless it is patient, it may be quick to see a hang.
	Run func(ctx context.Context, v Version, names []string, patient bool) (Trials, error)
}

// Trials are those of some candidates in one version, by name.
type Trials map[string]*mutate.Trial

// A Candidate is a top-level test that has changed, or whose inputs may have.
type Candidate struct {
	Name   string
	File   string // absolute
	Line   int
	Edited bool // its code is new or changed
	Reads  bool // it names a file that has changed
}

// An Outcome is what a new or changed test shows.
type Outcome string

// The outcomes. Only the first is evidence.
const (
	Proves    Outcome = "proves"    // it fails without the change, and passes with it
	Passes    Outcome = "passes"    // also without the change
	Unviable  Outcome = "unviable"  // it does not compile, or does not start, without the change
	Failing   Outcome = "failing"   // it does not pass with the change
	Undecided Outcome = "undecided" // it was skipped, held or never came up
)

// Meaning says what a test of this outcome does.
func (o Outcome) Meaning() string {
	return map[Outcome]string{
		Proves: "fails without the change", Passes: "passes without the change too",
		Unviable: "cannot run without the change", Failing: "fails with the change", Undecided: "shows nothing",
	}[o]
}

// A Result is one new or changed test.
type Result struct {
	Suite   string  `json:"suite"`
	Name    string  `json:"name"`
	File    string  `json:"file"` // of its top-level test, from the top of the repository
	Line    int     `json:"line"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

// A Report is the result of Run. Its JSON form is released.
type Report struct {
	SchemaVersion int             `json:"schemaVersion"`
	Verdict       verdict.Verdict `json:"verdict"`
	Cause         string          `json:"cause,omitempty"` // of the verdict, unless there is an error
	Error         string          `json:"error,omitempty"`
	Reverted      []string        `json:"reverted"` // the source files that were put back
	Tests         []Result        `json:"tests"`
}

// Run takes a change back, and judges its tests.
func Run(ctx context.Context, req Request) *Report {
	r := &Report{SchemaVersion: 1, Reverted: []string{}, Tests: []Result{}}
	err := r.fill(ctx, &req)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		r.Verdict, r.Error = verdict.Fail, err.Error()
		return r
	}
	r.Verdict, r.Cause = r.decide(req.Since)
	return r
}

func (r *Report) fill(ctx context.Context, req *Request) error {
	c, err := changeSince(ctx, req.Since)
	if err == nil {
		err = c.classify(ctx, req.Keep)
	}
	if err != nil {
		return fmt.Errorf("--since %s: %w", req.Since, err)
	}
	for _, f := range c.With(Source) {
		r.Reverted = append(r.Reverted, f.Name)
	}
	if len(r.Reverted) == 0 {
		return nil
	}
	opts := req.Complete()
	for _, find := range req.Finders {
		err := find(ctx, c, opts, func(s *Suite) error {
			opts.Stage("running the tests of " + s.Name)
			results, err := c.judge(ctx, s)
			r.Tests = append(r.Tests, results...)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Count returns how many tests have an outcome.
func (r *Report) Count(o Outcome) (n int) {
	for _, t := range r.Tests {
		if t.Outcome == o {
			n++
		}
	}
	return n
}

func (r *Report) decide(since string) (verdict.Verdict, string) {
	switch {
	case len(r.Reverted) == 0:
		return verdict.Pass, "no source file has changed since " + since + ", so there is nothing to prove"
	case r.Count(Proves) > 0:
		return verdict.Pass, "a test fails without the change, and passes with it"
	case len(r.Tests) == 0:
		return verdict.Fail, "no test or case is new or changed since " + since
	case r.Count(Unviable) == len(r.Tests):
		return verdict.Hold, "no new or changed test compiles without the change, which proves nothing"
	}
	return verdict.Fail, "no new or changed test fails without the change and passes with it"
}

// versions are the trials of one candidate.
type versions [Before + 1]*mutate.Trial

func (c *Change) judge(ctx context.Context, s *Suite) (results []Result, err error) {
	var names []string
	for _, each := range s.Candidates {
		names = append(names, each.Name)
	}
	var byVersion [Before + 1]Trials
	for v := range byVersion {
		byVersion[v], err = s.Run(ctx, Version(v), names, false)
		if err != nil {
			return nil, err
		}
	}
	caseNames := c.caseNames()
	var guesses []Result
	for _, each := range s.Candidates {
		t := versions{byVersion[Now][each.Name], byVersion[Reverted][each.Name], byVersion[Before][each.Name]}
		var own []Result
		for _, name := range t.changed(each, caseNames) {
			file := strings.TrimPrefix(strings.ReplaceAll(strings.TrimPrefix(each.File, c.Top), `\`, "/"), "/")
			result := Result{Suite: s.Name, Name: name, File: file, Line: each.Line}
			result.Outcome, result.Detail = t.outcome(name)
			own = append(own, result)
		}
		if err := confirm(ctx, s, each.Name, own); err != nil {
			return results, err
		}
		// To name a changed file is little evidence of having changed, and counts only for want of better.
		if isGuess := !each.Edited && len(own) == 1 && own[0].Name == each.Name && own[0].Outcome == Passes; isGuess {
			guesses = append(guesses, own...)
		} else {
			results = append(results, own...)
		}
	}
	if len(results) == 0 {
		return guesses, nil
	}
	return results, nil
}

// caseNames returns what the subtests of the changed cases may be called.
func (c *Change) caseNames() map[string]bool {
	names := map[string]bool{}
	for _, f := range c.With(Test) {
		if !strings.HasSuffix(f.Name, "_test.go") {
			names[testname.Spell(stem(path.Base(f.Name)))] = true
		}
	}
	return names
}

// changed returns those of a candidate and its subtests that are new or changed.
func (t versions) changed(top Candidate, caseNames map[string]bool) (names []string) {
	// 1. A subtest is new if the old tests did not have it, and changed if it is named after a changed file.
	for _, each := range t[Now].Tests {
		_, ranBefore := verdictOf(t[Before], each.Name)
		isNew := !ranBefore && (t[Before].Fate == "" || top.Edited)
		parts := strings.Split(strings.TrimPrefix(each.Name, top.Name), "/")
		isOfFile := func(part string) bool { return caseNames[part] || caseNames[stem(part)] }
		if isNew || slices.ContainsFunc(parts[1:], isOfFile) {
			names = append(names, each.Name)
		}
	}
	// 2. The same code cannot pass a test and fail it, unless the test has changed.
	for _, each := range t[Reverted].Killers() {
		before, ranBefore := verdictOf(t[Before], each.Name)
		if top.Edited || ranBefore && before == verdict.Pass {
			names = append(names, each.Name)
		}
	}
	// 3. Else the candidate stands for whatever has changed in it, but not for a failure that it already had.
	before, _ := verdictOf(t[Before], top.Name)
	if len(names) == 0 && (top.Edited || top.Reads && before == verdict.Pass) {
		return []string{top.Name}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// verdictOf returns the worst verdict of a test and its subtests, if any has one.
func verdictOf(t *mutate.Trial, name string) (worst verdict.Verdict, ran bool) {
	worst = verdict.Pass
	for _, each := range t.Tests {
		if each.Name == name || strings.HasPrefix(each.Name, name+"/") {
			worst, ran = verdict.Worse(worst, each.Verdict), true
		}
	}
	return worst, ran
}

func (t versions) outcome(name string) (o Outcome, detail string) {
	now, ranNow := verdictOf(t[Now], name)
	reverted, ranReverted := verdictOf(t[Reverted], name)
	switch {
	case t[Now].Fate != "", now == verdict.Fail:
		return Failing, t[Now].Explanation()
	case !ranNow || now == verdict.Hold:
		return Undecided, "it gives no verdict with the change"
	case t[Reverted].Fate != "":
		return Unviable, t[Reverted].Explanation()
	case !ranReverted || reverted == verdict.Hold:
		return Undecided, "it gives no verdict without the change"
	case reverted == verdict.Pass:
		return Passes, ""
	}
	return Proves, ""
}

// rounds is how often a proof must come about. A test that fails at random then gives
// at most one in a thousand, where two rounds would give one in sixteen.
const rounds = 5

// confirm runs a candidate again in both versions, by itself, and takes back each proof
// among its results that does not repeat.
func confirm(ctx context.Context, s *Suite, top string, results []Result) error {
	isProof := func(r Result) bool { return r.Outcome == Proves }
	for round := 2; round <= rounds && slices.ContainsFunc(results, isProof); round++ {
		var again versions
		for _, v := range []Version{Reverted, Now} {
			isPatient := round == 2 || v == Now // a hang needs only one long try
			byName, err := s.Run(ctx, v, []string{top}, isPatient)
			if err != nil {
				for i := range results {
					results[i].Outcome = Undecided
				}
				return err
			}
			again[v] = byName[top]
		}
		for i := range results {
			r := &results[i]
			if repeated, _ := again.outcome(r.Name); r.Outcome == Proves && repeated != Proves {
				r.Outcome, r.Detail = Undecided, "its verdicts do not repeat"
			}
		}
	}
	return nil
}
