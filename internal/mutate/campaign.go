package mutate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Campaign says which of the operators' mutants to try.
type Campaign struct {
	Options
	Operators []string // the default is BasicOperators for Spec, and all for Run
	Function  string   // if set, only the mutants in it
	Since     string   // if set, only those on lines changed since the merge base with this git revision
	Exclude   []string // globs of files to leave out
	Max       int      // if set, at most so many, spread evenly over the code
	Shard     selection.Shard
	MinScore  *float64 // if set, the percentage that is a pass, whatever survives
	List      bool     // choose the mutants, and try none

	// Progress, if set, is called before the baseline and after each mutant, by
	// one goroutine at a time.
	Progress func(done Counts, total int)
}

// A task is all that sets Spec, Run and Plant apart.
type task struct {
	file     string // the one file, if there are no patterns
	patterns []string
	name     string // of the code to mutate, for a message

	// choose puts the mutants to try into r.Untried, and returns them by their judges.
	// The caller closes those, also after an error.
	choose func(ctx context.Context, r *Report) ([]*group, error)
	expect []string // if any, exactly these tests must fail
	passes func(r *Report) bool
}

// A group is the chosen mutants of one language, with their judge.
type group struct {
	Judge
	mutants []*Mutant
	names   *roster // of the baseline's tests
}

// Spec judges the mutants of one Go or .tri file. Its verdict is a pass only if
// one is killed, and none survives or is unreached.
func Spec(ctx context.Context, c Campaign, file string) *Report {
	c.prepare(BasicOperators)
	return c.report(ctx, &task{
		file: file, name: strings.TrimSuffix(file+": "+c.Function, ": "), choose: c.choose,
		passes: func(r *Report) bool { return r.Counts.Killed > 0 && r.Counts.Missed() == 0 },
	})
}

// Run judges the mutants of every file that the patterns name. Its verdict is a
// pass if none survives or is unreached, or if the score is at least c.MinScore.
func Run(ctx context.Context, c Campaign, patterns []string) *Report {
	c.prepare(AllOperators)
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	return c.report(ctx, &task{
		patterns: patterns, name: strings.Join(patterns, " "), choose: c.choose, passes: c.scoresEnough,
	})
}

func (c *Campaign) scoresEnough(r *Report) bool {
	score, scored := r.Counts.Score()
	if c.MinScore != nil {
		return scored && score >= *c.MinScore
	}
	return scored && r.Counts.Missed() == 0
}

func (c *Campaign) prepare(defaultOperators []string) {
	c.Options = c.Complete()
	if len(c.Operators) == 0 {
		c.Operators = defaultOperators
	}
	if c.Progress == nil {
		c.Progress = func(Counts, int) {}
	}
}

// report does a task. Its verdict is a fail unless a rule of conduct says otherwise.
func (c *Campaign) report(ctx context.Context, t *task) *Report {
	r := &Report{SchemaVersion: 1, Mutants: []Result{}}
	var err error
	if t.patterns == nil {
		err = r.openOriginal(t.file)
	} else {
		c.Scope, err = c.find(ctx, t.patterns)
		c.OnlyReaching = c.Since != ""
		r.Sources = c.withoutExcluded(r)
	}
	if err == nil {
		err = c.conduct(ctx, t, r)
	}
	r.finish(ctx, err)
	return r
}

func (c *Campaign) conduct(ctx context.Context, t *task, r *Report) error {
	groups, err := t.choose(ctx, r)
	for _, g := range groups {
		defer g.Close()
	}
	if err != nil {
		return err
	}

	// Rule 1: to have no mutant is no pass, unless a shard or a change explains it.
	if len(groups) == 0 {
		note := c.whyEmpty(r)
		if note == "" {
			return fmt.Errorf("%s has nothing to mutate, so no test can be shown to fail", t.name)
		}
		r.Notes, r.Verdict = append(r.Notes, note), verdict.Pass
		return nil
	}

	// Rule 2: a list runs no test.
	if c.List {
		for _, m := range r.Untried {
			r.Mutants = append(r.Mutants, Result{File: m.Source.Name(), Mutant: m})
		}
		r.Verdict = verdict.Pass
		return nil
	}

	// Rule 3: a failure proves something only if the clean code passes. Every baseline
	// comes first, so that a red one is not found after an hour.
	c.Progress(r.Counts, len(r.Untried))
	for _, g := range groups {
		if err := r.baseline(ctx, t, g); err != nil {
			return err
		}
	}

	// Rule 4: and only if it still passes afterwards. Tests that pass only once, or that a
	// mutant has left something for, would fail whatever the files contained.
	for _, g := range groups {
		detectedBefore := r.Counts.Detected()
		err := c.tryAll(ctx, t, r, g)
		if err == nil && r.Counts.Detected() > detectedBefore {
			err = r.recheck(ctx, g)
		}
		if err != nil {
			return err
		}
	}

	// Rule 5: the fates decide.
	if t.passes(r) {
		r.Verdict = verdict.Pass
	}
	return nil
}

func (c *Campaign) whyEmpty(r *Report) string {
	switch {
	case r.otherShards > 0:
		return fmt.Sprintf("nothing to mutate in shard %d/%d: every mutant is in another", c.Shard.Index, c.Shard.Count)
	case c.Since != "":
		return "nothing to mutate in the lines changed since " + c.Since
	}
	return ""
}

// baseline runs g's tests on the clean code, and refuses a task that they cannot judge.
func (r *Report) baseline(ctx context.Context, t *task, g *group) error {
	clean, err := g.Baseline(ctx, g.mutants)
	if err != nil {
		return err
	}
	if clean.Verdict != verdict.Pass {
		r.Verdict = clean.Verdict
		mutant := "a mutant"
		if r.Original != nil {
			mutant += " of " + r.File
		}
		return fmt.Errorf("the baseline is not a pass, so %s would prove nothing: %s", mutant, clean.Explanation())
	}
	r.Tests += clean.Passed
	r.Notes = append(r.Notes, clean.Notes...)
	g.names = newRoster(clean)
	for _, name := range t.expect {
		if err := g.names.check(name); err != nil {
			return err
		}
	}
	if r.Original == nil { // among many files, one that no test loads only has unreached mutants
		return nil
	}
	return g.CheckLoaded(ctx, r.Sources[0])
}

// tryAll adds the fate of each mutant to r; after an error, those that are known.
func (c *Campaign) tryAll(ctx context.Context, t *task, r *Report, g *group) error {
	total := len(r.Mutants) + len(r.Untried)
	var recording sync.Mutex
	tries, ctx := errgroup.WithContext(ctx)
	tries.SetLimit(c.Jobs)
	tried := map[*Mutant]bool{}
	for _, m := range g.mutants {
		tries.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			trial, err := g.Try(ctx, m)
			if err != nil {
				return err
			}
			result := trial.result(m, g.names)
			if len(t.expect) > 0 && trial.Fate == "" {
				result.Expectation = g.names.compare(t.expect, trial)
			}
			recording.Lock()
			defer recording.Unlock()
			tried[m] = true
			r.add(result)
			c.Progress(r.Counts, total)
			return nil
		})
	}
	err := tries.Wait()
	r.Untried = slices.DeleteFunc(r.Untried, func(m *Mutant) bool { return tried[m] })
	slices.SortFunc(r.Mutants, func(a, b Result) int { return cmp.Compare(a.order, b.order) })
	return err
}

func (r *Report) recheck(ctx context.Context, j Judge) error {
	again, err := j.Recheck(ctx)
	if err != nil || again.Verdict == verdict.Pass {
		return err
	}
	code := "code"
	if r.Original != nil {
		code = r.File
	}
	return fmt.Errorf("the tests no longer pass on the clean %s, so a kill proves nothing; "+
		"see what a run of them leaves behind: %s", code, again.Explanation())
}
