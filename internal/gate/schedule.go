package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/result/verdict"
)

// Run settles leaves that the planner has expanded, and returns their outcomes
// in the same order. They run side by side, the earlier first, as far as jobs,
// needs and pools allow. Once ctx ends, those that have not started fail.
func (g *Gate) Run(ctx context.Context, leaves []*plan.Leaf, progress Progress) []Outcome {
	g.noteIgnored(leaves)
	s := newSchedule(leaves, g.plan.Pools)
	ended := make(chan *task)
	for running := 0; ; running-- {
		for ; running < g.options.Jobs; running++ {
			t := s.next()
			if t == nil {
				break
			}
			go func() {
				t.outcome = g.attempt(ctx, t, progress)
				progress.Ended(t.outcome)
				ended <- t
			}()
		}
		if running == 0 {
			return s.outcomes()
		}
		s.finish(<-ended)
	}
}

func (g *Gate) attempt(ctx context.Context, t *task, progress Progress) Outcome {
	o := Outcome{Leaf: t.leaf, Host: g.options.Host, Verdict: verdict.Pass}
	if ctx.Err() != nil {
		o.Verdict, o.Cause = verdict.Fail, fmt.Sprint("not run: ", context.Cause(ctx))
	}
	for _, need := range t.needs {
		if v := need.outcome.Verdict; v < o.Verdict {
			o.Verdict, o.Cause = v, fmt.Sprintf("not run: it needs %s, which is a %s", need.leaf.Name, v)
		}
	}
	if o.Verdict != verdict.Pass {
		return o
	}
	return g.settle(ctx, t.leaf, []int{t.place}, progress)
}

// A task is a leaf in a schedule.
type task struct {
	index             int
	leaf              *plan.Leaf
	needs, dependents []*task
	unmet             int   // the needs that have not ended
	pool              *pool // nil for none
	place             int   // in the pool
	outcome           Outcome
}

// A pool lists its places that are free.
type pool struct{ free []int }

// A schedule says which leaf may start next.
type schedule struct {
	tasks []*task
	ready []*task // those that wait for no need, in order
}

func newSchedule(leaves []*plan.Leaf, depths map[string]int) *schedule {
	pools := map[string]*pool{}
	s, byName := new(schedule), make(map[string]*task, len(leaves))
	for i, leaf := range leaves {
		if leaf.Pool != "" && pools[leaf.Pool] == nil {
			pools[leaf.Pool] = new(pool)
		}
		t := &task{index: i, leaf: leaf, unmet: len(leaf.Needs), pool: pools[leaf.Pool]}
		if t.pool != nil && len(t.pool.free) < depths[leaf.Pool] {
			t.pool.free = append(t.pool.free, len(t.pool.free))
		}
		for _, name := range leaf.Needs {
			need := byName[name]
			t.needs, need.dependents = append(t.needs, need), append(need.dependents, t)
		}
		if t.unmet == 0 {
			s.ready = append(s.ready, t)
		}
		s.tasks, byName[leaf.Name] = append(s.tasks, t), t
	}
	return s
}

// next takes the first task that may start now, if there is one.
func (s *schedule) next() *task {
	i := slices.IndexFunc(s.ready, func(t *task) bool { return t.pool == nil || len(t.pool.free) > 0 })
	if i < 0 {
		return nil
	}
	t := s.ready[i]
	s.ready = slices.Delete(s.ready, i, i+1)
	if t.pool != nil {
		t.place, t.pool.free = t.pool.free[0], t.pool.free[1:]
	}
	return t
}

func (s *schedule) finish(t *task) {
	if t.pool != nil {
		t.pool.free = append(t.pool.free, t.place)
	}
	for _, d := range t.dependents {
		d.unmet--
		if d.unmet == 0 {
			i, _ := slices.BinarySearchFunc(s.ready, d, func(a, b *task) int { return a.index - b.index })
			s.ready = slices.Insert(s.ready, i, d)
		}
	}
}

func (s *schedule) outcomes() []Outcome {
	outcomes := make([]Outcome, len(s.tasks))
	for i, t := range s.tasks {
		outcomes[i] = t.outcome
	}
	return outcomes
}
