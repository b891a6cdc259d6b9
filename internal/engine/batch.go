package engine

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/trigate/trigate/internal/result/outcome"
)

// A Batch is a run whose caller says when each case is judged, and on which goroutine.
// It is for cases that must be parallel subtests. Unlike Run, it has all of the suite's
// files in memory at once.
type Batch struct {
	engine *engine
	queue  *queue
	unrun  atomic.Int64 // of the jobs that were handed out
}

// A Job is a selected case of a Batch.
type Job struct {
	// Ahead says that it must end before any job that is not Ahead is handed out.
	Ahead bool

	batch *Batch
	job   job
	pool  chan struct{} // has an element for every running job of the pool; may be nil
}

// Open finds the suite's files. The caller must close the Batch.
func Open(cfg Config, reporter Reporter) (*Batch, error) {
	e, entries, err := open(cfg, reporter)
	if err != nil {
		return nil, err
	}
	return &Batch{engine: e, queue: newQueue(&e.Config, e.queued(entries))}, nil
}

// HandOut gives take each job in the order of Run, and the reporter the suite's faults. The jobs
// that are Ahead come from several goroutines, and take must not leave them for later.
func (b *Batch) HandOut(take func(Job)) {
	ctx := context.Background()
	b.queue.runAhead(ctx, func(j queued[job]) {
		b.unrun.Add(1)
		take(Job{Ahead: true, batch: b, job: j.item})
	})
	pools := map[string]chan struct{}{} // the queue no longer sees when a job ends
	b.queue.drain(ctx, 1, func(j queued[job]) {
		name := j.item.c.Pool
		if name != "" && pools[name] == nil {
			pools[name] = make(chan struct{}, cmp.Or(b.engine.Pools[name], 1))
		}
		b.unrun.Add(1)
		take(Job{batch: b, job: j.item, pool: pools[name]})
	})
}

// ID returns the name under which the reporter is going to get the case.
func (j Job) ID() outcome.ID { return j.job.id() }

// Run waits for room in the case's pool, and gives the case to the reporter on this
// goroutine. The runtime gets a context that is derived from ctx.
func (j Job) Run(ctx context.Context) {
	j.batch.unrun.Add(-1)
	if j.pool != nil {
		j.pool <- struct{}{}
		defer func() { <-j.pool }()
	}
	j.batch.engine.work(ctx, j.job)
}

// Close returns what Run would, once no job is running. One that was never run is declined.
func (b *Batch) Close() (Summary, error) {
	b.engine.summary.Declined += int(b.unrun.Load())
	return b.engine.close(context.Background())
}
