package mutate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/verdict"
)

// A Campaign is every mutant that the operators make of one file.
type Campaign struct {
	Options
	File     string
	Function string // if set, only the mutants in it
	Max      int    // if set, at most so many, spread evenly over the file
	Jobs     int    // mutants tried at once; default GOMAXPROCS

	// Progress, if set, is called before the baseline and after each mutant, by
	// one goroutine at a time.
	Progress func(done Counts, total int)
}

// Spec judges the mutants of a Go or .tri file. Its verdict is a pass only if one
// is killed, and none survives or is unreached.
func Spec(ctx context.Context, c Campaign) *Report {
	if c.Progress == nil {
		c.Progress = func(Counts, int) {}
	}
	return inquire(c.File, func(r *Report, o *Source) error {
		mutants, leftOut, err := c.mutants(o)
		if err != nil {
			return err
		}
		r.Counts.LeftOut = leftOut
		c.Progress(r.Counts, len(mutants))
		j, clean, err := r.begin(ctx, o, c.Options, FirstFailure)
		if err != nil {
			return err
		}
		if err := j.Survey(ctx, mutants); err != nil {
			return err
		}
		if err := c.tryAll(ctx, r, j, newRoster(clean), mutants); err != nil {
			return err
		}
		if r.Counts.Killed == 0 {
			return nil
		}
		if err := confirm(ctx, j, o); err != nil {
			return err
		}
		if r.Counts.Survived+r.Counts.Unreached == 0 {
			r.Verdict = verdict.Pass
		}
		return nil
	})
}

// mutants returns the chosen mutants in the order of the source.
func (c *Campaign) mutants(o *Source) (chosen []Mutant, leftOut int, err error) {
	b := &Collector{Source: o}
	language := c.language(o.Path)
	if language == nil {
		return nil, 0, fmt.Errorf("%s is neither Go nor .tri, so its syntax is unknown: write its mutants with tri mutate plant", o.Path)
	}
	if err := language.Collect(b); err != nil {
		return nil, 0, err
	}
	all, err := c.within(b)
	if err != nil {
		return nil, 0, err
	}
	slices.SortStableFunc(all, func(a, b Mutant) int { return a.Start - b.Start })
	chosen = sample(slices.DeleteFunc(slices.Clone(all), func(m Mutant) bool { return b.exempt(m.Line, language.Syntax().Comment) }), c.Max)
	if len(chosen) == 0 {
		err = fmt.Errorf("%s has nothing to mutate, so no test can be shown to fail", strings.TrimSuffix(o.Path+": "+c.Function, ": "))
	}
	return chosen, len(all) - len(chosen), err
}

// within returns the mutants of the chosen function. A method may be named
// without its type.
func (c *Campaign) within(b *Collector) ([]Mutant, error) {
	if c.Function == "" {
		return b.Mutants, nil
	}
	isChosen := func(name string) bool { return strings.HasSuffix("."+name, "."+c.Function) }
	if slices.ContainsFunc(b.Functions, isChosen) {
		return slices.DeleteFunc(b.Mutants, func(m Mutant) bool { return !isChosen(m.Function) }), nil
	}
	if near := literal.Nearest(c.Function, b.Functions); near != "" {
		return nil, fmt.Errorf("%s has no function %q; did you mean %q?", b.Path, c.Function, near)
	}
	return nil, fmt.Errorf("%s has no function %q; it has: %s", b.Path, c.Function, cmp.Or(few(b.Functions), "none"))
}

// sample returns n of all, evenly spread, or all if n is 0.
func sample(all []Mutant, n int) []Mutant {
	if n == 0 || n >= len(all) {
		return all
	}
	some := make([]Mutant, n)
	for i := range some {
		some[i] = all[i*len(all)/n]
	}
	return some
}

// tryAll adds the fate of each mutant to r; after an error, those that are known.
func (c *Campaign) tryAll(ctx context.Context, r *Report, j Judge, names *roster, mutants []Mutant) error {
	results := make([]Result, len(mutants))
	var counting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)))
	for i := range mutants {
		group.Go(func() (err error) {
			m, t := &mutants[i], &Trial{Fate: Unreached}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if j.Reaches(m) {
				if t, err = j.Try(ctx, m); err != nil {
					return err
				}
			}
			results[i] = t.result(m, names)
			counting.Lock()
			defer counting.Unlock()
			r.Counts.Add(results[i].Fate)
			c.Progress(r.Counts, len(mutants))
			return nil
		})
	}
	err := group.Wait()
	r.Mutants = slices.DeleteFunc(results, func(each Result) bool { return each.Fate == "" })
	return err
}
