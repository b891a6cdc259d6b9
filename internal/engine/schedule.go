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
	*engine

	mu      sync.Mutex
	wake    sync.Cond
	entries []format.Entry // not yet read
	loading int
	ready   []*file          // with picks that have not started
	busy    map[string]int   // running jobs, by pool
	waiting map[string][]job // set aside until their pool has room, so that they block no worker
}

// schedule runs the cases of the entries on e.Parallel workers, and returns when all have ended.
func (e *engine) schedule(ctx context.Context, entries []format.Entry) {
	q := &queue{engine: e, entries: entries, busy: map[string]int{}, waiting: map[string][]job{}}
	q.wake.L = &q.mu
	var workers sync.WaitGroup
	for range e.Parallel {
		workers.Go(func() {
			for j, ok := q.next(ctx, ""); ok; j, ok = q.next(ctx, j.c.Pool) {
				e.work(ctx, j)
			}
		})
	}
	workers.Wait()
}

// next gives back a place in the pool that the worker was in, and takes a job.
func (q *queue) next(ctx context.Context, pool string) (job, bool) {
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
		case len(q.entries) > 0 && ctx.Err() == nil:
			q.loadNext()
		case q.loading > 0:
			q.wake.Wait() // the file that another worker reads may have cases for this one
		default:
			return job{}, false
		}
	}
}

func (q *queue) pop() job {
	f := q.ready[0]
	j := f.job(f.picks[f.started])
	f.started++
	if f.started == len(f.picks) {
		q.ready = append(q.ready[:0], q.ready[1:]...)
	}
	return j
}

// admit gives j a place in its pool, or else sets it aside and returns false.
func (q *queue) admit(j job) bool {
	pool := j.c.Pool
	if pool == "" {
		return true
	}
	if q.busy[pool] >= cmp.Or(q.Pools[pool], 1) {
		q.waiting[pool] = append(q.waiting[pool], j)
		return false
	}
	q.busy[pool]++
	return true
}

// loadNext reads one file. The lock is given up meanwhile.
func (q *queue) loadNext() {
	found := &q.entries[0]
	q.entries = q.entries[1:]
	q.loading++
	q.mu.Unlock()
	f := q.load(found)
	q.mu.Lock()
	q.loading--
	if len(f.picks) > 0 {
		q.ready = append(q.ready, f)
	}
	q.wake.Broadcast()
}
