package mutate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/literal"
)

// choose is task.choose for the operators' mutants, which it keeps in the order of the source.
func (c *Campaign) choose(ctx context.Context, r *Report) (groups []*group, err error) {
	byLanguage, err := c.candidates(ctx, r)
	if err != nil {
		return nil, err
	}
	var all []*Mutant
	for _, language := range c.Languages {
		mutants := byLanguage[language]
		if len(mutants) == 0 {
			continue
		}
		j, err := language.NewJudge(ctx, SourcesOf(mutants), c.Options, FirstFailure)
		if err != nil {
			return groups, err
		}
		g := &group{Judge: j}
		groups = append(groups, g)
		g.mutants, err = j.Viable(ctx, mutants)
		if err != nil {
			return groups, err
		}
		all = append(all, g.mutants...)
	}
	slices.SortFunc(all, func(a, b *Mutant) int { return cmp.Compare(a.order, b.order) })

	// The shards are slices of the sample, so together they make the unsharded run.
	sampled := sample(slices.DeleteFunc(slices.Clone(all), c.exempt), c.Max)
	r.Counts.LeftOut = len(all) - len(sampled)
	chosen := map[*Mutant]bool{}
	for i, m := range sampled {
		if c.Shard.Count == 0 || i%c.Shard.Count == c.Shard.Index-1 {
			chosen[m] = true
			r.Untried = append(r.Untried, m)
		}
	}
	r.otherShards = len(sampled) - len(r.Untried)

	var busy []*group
	for _, g := range groups {
		g.mutants = slices.DeleteFunc(g.mutants, func(m *Mutant) bool { return !chosen[m] })
		if len(g.mutants) > 0 {
			busy = append(busy, g)
		} else {
			g.Close()
		}
	}
	return busy, nil
}

// SourcesOf returns the files of mutants that are in the order of the source.
func SourcesOf(mutants []*Mutant) []*Source {
	sources := make([]*Source, len(mutants))
	for i, m := range mutants {
		sources[i] = m.Source
	}
	return slices.Compact(sources)
}

// candidates returns the mutants that syntax and git alone would choose.
func (c *Campaign) candidates(ctx context.Context, r *Report) (map[Language][]*Mutant, error) {
	var changed map[*Source]*changedLines
	if c.Since != "" {
		news, err := changedSince(ctx, c.Since, r.Sources)
		if err != nil {
			return nil, fmt.Errorf("--since %s: %w", c.Since, err)
		}
		changed = news.of
		// A pass must not seem to cover a nested module, or another platform's file.
		if len(news.others) > 0 {
			r.Notes = append(r.Notes, "changed, but not among the files to mutate: "+Few(news.others))
		}
	}
	byLanguage := map[Language][]*Mutant{}
	count := 0
	for _, s := range r.Sources {
		if c.Since != "" && changed[s] == nil {
			continue
		}
		mutants, err := c.mutantsOf(s)
		if err != nil {
			return nil, err
		}
		language := c.language(s.Path)
		for _, m := range mutants {
			if c.Since == "" || changed[s].touch(m) {
				m.order = count
				count++
				byLanguage[language] = append(byLanguage[language], m)
			}
		}
	}
	return byLanguage, nil
}

// mutantsOf returns what the chosen operators make of the chosen function of s.
func (c *Campaign) mutantsOf(s *Source) ([]*Mutant, error) {
	language := c.language(s.Path)
	if language == nil {
		return nil, unknownSyntax(s.Path)
	}
	all := &Collector{Source: s}
	if err := language.Collect(all); err != nil {
		return nil, err
	}
	if err := c.checkFunction(all); err != nil {
		return nil, err
	}
	// Two operators may make the same change, as when a function returns true.
	type change struct {
		line          int
		before, after string
	}
	made := map[change]bool{}
	var mutants []*Mutant
	for _, m := range all.Mutants {
		this := change{m.Line, m.Before, m.After}
		if slices.Contains(c.Operators, m.Operator) && c.isChosen(m.Function) && !made[this] {
			made[this] = true
			mutants = append(mutants, m)
		}
	}
	slices.SortStableFunc(mutants, func(a, b *Mutant) int { return cmp.Compare(a.Start, b.Start) })
	return mutants, nil
}

// isChosen reports whether to mutate the function of this name. A method may be
// chosen without its type.
func (c *Campaign) isChosen(function string) bool {
	return c.Function == "" || strings.HasSuffix("."+function, "."+c.Function)
}

func (c *Campaign) checkFunction(file *Collector) error {
	if c.Function == "" || slices.ContainsFunc(file.Functions, c.isChosen) {
		return nil
	}
	if near := literal.Nearest(c.Function, file.Functions); near != "" {
		return fmt.Errorf("%s has no function %q; did you mean %q?", file.Path, c.Function, near)
	}
	return fmt.Errorf("%s has no function %q; it has: %s", file.Path, c.Function, cmp.Or(Few(file.Functions), "none"))
}

// skipComment exempts its line, for a mutant that no test could tell apart.
const skipComment = "mutate:skip"

// exempt reports whether m's line has the comment that exempts it.
func (c *Campaign) exempt(m *Mutant) bool {
	leader := c.language(m.Source.Path).Syntax().Comment
	line, _, _ := strings.Cut(m.Before, "\n")
	return strings.Contains(line, leader+" "+skipComment) || strings.Contains(line, leader+skipComment)
}

// sample returns n of all, evenly spread, or all if n is 0.
func sample(all []*Mutant, n int) []*Mutant {
	if n == 0 || n >= len(all) {
		return all
	}
	some := make([]*Mutant, n)
	for i := range some {
		some[i] = all[int64(i)*int64(len(all))/int64(n)]
	}
	return some
}
