package engine

import (
	"cmp"
	"context"
	"sync"

	"github.com/trigate/trigate/internal/format"
)

// A queue hands out jobs in order. Files are read only as workers run short, so
// that a suite of any size keeps few of them in memory.
type queue struct {
	cfg         *Config
	onlyLeading bool // it hands out no case but those that failed last time

	mu      sync.Mutex
	wake    sync.Cond
	unread  []queued[*format.Entry]
	leading int // of unread, the files in which a case failed last time
	loading int
	ready   []queued[*file]          // with picks that have not started
	later   []queued[*file]          // likewise, but they wait for the cases that failed last time
	busy    map[string]int           // running jobs, by pool
	waiting map[string][]queued[job] // set aside until their pool has room, so that they block no worker
}

// A queued is something in a queue, and the suite that it belongs to.
type queued[T any] struct {
	suite *engine
	item  T
}

func (e *engine) queued(entries []format.Entry) []queued[*format.Entry] {
	all := make([]queued[*format.Entry], len(entries))
	for i := range entries {
		all[i] = queued[*format.Entry]{e, &entries[i]}
	}
	return all
}

// RunAll is Run for several suites side by side, and has a summary and an error for
// each. They share their workers and their pools, so they must agree in Parallel, Pools,
// Shuffle and FailFast. No file may be in two of them.
func RunAll(ctx context.Context, cfgs []*Config, reporterOf func(*Config) Reporter) ([]Summary, []error) {
	summaries, errs := make([]Summary, len(cfgs)), make([]error, len(cfgs))
	suites := make([]*engine, len(cfgs))
	var unread []queued[*format.Entry]
	for i, cfg := range cfgs {
		var entries []format.Entry
		suites[i], entries, errs[i] = open(*cfg, reporterOf(cfg))
		if errs[i] != nil { // the others still run
			continue
		}
		unread = append(unread, suites[i].queued(entries)...)
	}
	if len(unread) > 0 {
		schedule(ctx, &unread[0].suite.Config, unread)
	}
	for i, e := range suites {
		if errs[i] == nil {
			summaries[i], errs[i] = e.close(ctx)
		}
	}
	return summaries, errs
}

// schedule runs the cases of the files on cfg.Parallel workers, and returns when all have ended.
func schedule(ctx context.Context, cfg *Config, unread []queued[*format.Entry]) {
	work := func(j queued[job]) { j.suite.work(ctx, j.item) }
	q := newQueue(cfg, unread)
	q.runAhead(ctx, work)
	q.drain(ctx, cfg.Parallel, work)
}

func newQueue(cfg *Config, unread []queued[*format.Entry]) *queue {
	q := &queue{cfg: cfg, unread: unread, busy: map[string]int{}, waiting: map[string][]queued[job]{}}
	failed := func(f queued[*format.Entry]) bool { return f.suite.failedLastTime(f.item.Path, "") }
	q.leading = arrange(cfg.Shuffle, "", unread, failed)
	q.wake.L = &q.mu
	return q
}

// runAhead does the jobs that must end before any other starts: under FailFast, those that failed
// last time. A run ends only with its last case, so a slow one beside these would keep back their answer.
func (q *queue) runAhead(ctx context.Context, work func(queued[job])) {
	if q.cfg.FailFast {
		q.onlyLeading = true
		q.drain(ctx, q.cfg.Parallel, work)
		q.onlyLeading = false
	}
}

func (q *queue) drain(ctx context.Context, parallel int, work func(queued[job])) {
	var workers sync.WaitGroup
	for range parallel {
		workers.Go(func() {
			for j, ok := q.next(ctx, ""); ok; j, ok = q.next(ctx, j.item.c.Pool) {
				work(j)
			}
		})
	}
	workers.Wait()
}

// next gives back a place in the pool that the worker was in, and takes a job.
func (q *queue) next(ctx context.Context, pool string) (queued[job], bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if pool != "" {
		// The place goes straight to a job that waits for it, so none is overtaken.
		if line := q.waiting[pool]; len(line) > 0 {
			q.waiting[pool] = line[1:]
			return line[0], true
		}
		q.busy[pool]--
	}
	for {
		switch {
		case len(q.ready) > 0:
			if j := q.pop(); q.admit(j) {
				return j, true
			}
		case q.leading > 0 && ctx.Err() == nil:
			q.loadNext()
		case len(q.later) > 0 && !q.onlyLeading:
			q.ready, q.later = q.later, q.ready
		case len(q.unread) > 0 && !q.onlyLeading && ctx.Err() == nil:
			q.loadNext()
		case q.loading > 0:
			q.wake.Wait() // the file that another worker reads may have cases for this one
		default:
			return queued[job]{}, false
		}
	}
}

func (q *queue) pop() queued[job] {
	suite, f := q.ready[0].suite, q.ready[0].item
	j := f.job(f.picks[f.started])
	f.started++
	if f.started == f.leading && f.started < len(f.picks) {
		q.later = append(q.later, q.ready[0])
	}
	if f.started == f.leading || f.started == len(f.picks) {
		q.ready = append(q.ready[:0], q.ready[1:]...)
	}
	return queued[job]{suite, j}
}

// admit gives j a place in its pool, or else sets it aside and returns false.
func (q *queue) admit(j queued[job]) bool {
	pool := j.item.c.Pool
	if pool == "" {
		return true
	}
	if q.busy[pool] >= cmp.Or(q.cfg.Pools[pool], 1) {
		q.waiting[pool] = append(q.waiting[pool], j)
		return false
	}
	q.busy[pool]++
	return true
}

// loadNext reads one file. The lock is given up meanwhile.
func (q *queue) loadNext() {
	found := q.unread[0]
	q.unread, q.leading = q.unread[1:], max(q.leading-1, 0)
	q.loading++
	q.mu.Unlock()
	f := found.suite.load(found.item)
	q.mu.Lock()
	q.loading--
	if f.leading > 0 {
		q.ready = append(q.ready, queued[*file]{found.suite, f})
	} else if len(f.picks) > 0 {
		q.later = append(q.later, queued[*file]{found.suite, f})
	}
	q.wake.Broadcast()
}
