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
	Max       int      // if set, at most so many, spread evenly over the code
	Shard     selection.Shard
	MinScore  *float64 // if set, the percentage that is a pass, whatever survives
	List      bool     // choose the mutants, and try none

	// Progress, if set, is called before the baseline and after each mutant, by
	// one goroutine at a time.
	Progress func(done Counts, total int)
}

// Spec judges the mutants of one Go or .tri file. Its verdict is a pass only if
// one is killed, and none survives or is unreached.
func Spec(ctx context.Context, c Campaign, file string) *Report {
	c.prepare(BasicOperators)
	return onFile(ctx, file, func(r *Report, s *Source) error {
		groups, err := c.choose(ctx, r)
		defer closeAll(groups)
		if err != nil {
			return err
		}
		if len(groups) == 0 {
			return fmt.Errorf("%s has nothing to mutate, so no test can be shown to fail", strings.TrimSuffix(s.Path+": "+c.Function, ": "))
		}
		if err := c.judge(ctx, r, groups, s); err != nil {
			return err
		}
		if r.Counts.Killed > 0 && r.Counts.Missed() == 0 {
			r.Verdict = verdict.Pass
		}
		return nil
	})
}

// Run judges the mutants of every file that the patterns name. Its verdict is a
// pass if none survives or is unreached, or if the score is at least c.MinScore.
func Run(ctx context.Context, c Campaign, patterns []string) *Report {
	c.prepare(AllOperators)
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	r := newReport()
	sources, err := c.find(ctx, patterns)
	if err == nil {
		r.Sources = sources
		err = c.run(ctx, r, patterns)
	}
	r.finish(ctx, err)
	return r
}

func (c *Campaign) prepare(defaultOperators []string) {
	c.Options = c.withDefaults()
	if len(c.Operators) == 0 {
		c.Operators = defaultOperators
	}
	if c.Progress == nil {
		c.Progress = func(Counts, int) {}
	}
}

func (c *Campaign) run(ctx context.Context, r *Report, patterns []string) error {
	groups, err := c.choose(ctx, r)
	defer closeAll(groups)
	switch {
	case err != nil:
		return err
	case len(groups) == 0 && r.otherShards > 0:
		r.Notes = append(r.Notes, fmt.Sprintf("nothing to mutate in shard %d/%d: every mutant is in another", c.Shard.Index, c.Shard.Count))
	case len(groups) == 0 && c.Since != "":
		r.Notes = append(r.Notes, "nothing to mutate in the lines changed since "+c.Since)
	case len(groups) == 0:
		return fmt.Errorf("%s has nothing to mutate, so no test can be shown to fail", strings.Join(patterns, " "))
	case c.List:
		for _, m := range r.Untried {
			r.Mutants = append(r.Mutants, Result{File: m.Source.Name(), Mutant: m})
		}
	default:
		if err := c.judge(ctx, r, groups, nil); err != nil {
			return err
		}
		if !c.passes(r.Counts) {
			return nil
		}
	}
	r.Verdict = verdict.Pass
	return nil
}

func (c *Campaign) passes(counts Counts) bool {
	score, scored := counts.Score()
	if c.MinScore != nil {
		return scored && score >= *c.MinScore
	}
	return scored && counts.Missed() == 0
}

// A group is the chosen mutants of one language, with their judge.
type group struct {
	Judge
	mutants []*Mutant
	names   *roster
}

func closeAll(groups []*group) {
	for _, g := range groups {
		g.Close()
	}
}

// judge gives each mutant of the groups its fate in r. If mustLoad is set, it is
// refused unless a test loads it.
func (c *Campaign) judge(ctx context.Context, r *Report, groups []*group, mustLoad *Source) error {
	total := len(r.Untried)
	c.Progress(r.Counts, total)
	// Every baseline comes first, so that a red one is not found after an hour.
	for _, g := range groups {
		clean, err := r.baseline(ctx, g, g.mutants)
		if err == nil && mustLoad != nil {
			err = g.CheckLoaded(ctx, mustLoad)
		}
		if err != nil {
			return err
		}
		g.names = newRoster(clean)
	}
	for _, g := range groups {
		detectedBefore := r.Counts.Detected()
		err := c.tryAll(ctx, r, g, total)
		if err == nil && r.Counts.Detected() > detectedBefore {
			err = r.recheck(ctx, g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryAll adds the fate of each mutant to r; after an error, those that are known.
func (c *Campaign) tryAll(ctx context.Context, r *Report, g *group, total int) error {
	var recording sync.Mutex
	tries, ctx := errgroup.WithContext(ctx)
	tries.SetLimit(c.Jobs)
	tried := map[*Mutant]bool{}
	for _, m := range g.mutants {
		tries.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			t, err := g.Try(ctx, m)
			if err != nil {
				return err
			}
			recording.Lock()
			defer recording.Unlock()
			tried[m] = true
			r.add(t.result(m, g.names))
			c.Progress(r.Counts, total)
			return nil
		})
	}
	err := tries.Wait()
	r.Untried = slices.DeleteFunc(r.Untried, func(m *Mutant) bool { return tried[m] })
	slices.SortFunc(r.Mutants, func(a, b Result) int { return cmp.Compare(a.order, b.order) })
	return err
}
