package engine

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A Batch is a run whose caller says when each case is judged, and on which goroutine.
// It is for cases that must be parallel subtests. Unlike Run, it has all of the suite's
// files in memory at once.
type Batch struct {
	Jobs []Job // the selected cases

	engine  *engine
	pools   map[string]chan struct{} // each has an element for every running job of the pool
	started atomic.Int64
}

// A Job is a selected case of a Batch.
type Job struct {
	batch *Batch
	job   job
}

// Start reads the suite, and gives the reporter its faults. The caller must close the Batch.
func Start(cfg Config, reporter Reporter) (*Batch, error) {
	e, entries, err := open(cfg, reporter)
	if err != nil {
		return nil, err
	}
	arrange(e.Shuffle, "", entries, func(entry format.Entry) bool { return e.failedLastTime(entry.Path, "") })
	b := &Batch{engine: e, pools: map[string]chan struct{}{}}
	for i := range entries {
		f := e.load(&entries[i])
		for _, p := range f.picks {
			j := f.job(p)
			b.Jobs = append(b.Jobs, Job{b, j})
			if pool := j.c.Pool; pool != "" && b.pools[pool] == nil {
				b.pools[pool] = make(chan struct{}, cmp.Or(e.Pools[pool], 1))
			}
		}
	}
	return b, nil
}

// ID returns the name under which the reporter is going to get the case.
func (j Job) ID() outcome.ID { return j.job.id() }

// Run waits for room in the case's pool, and gives the case to the reporter on this
// goroutine. The runtime gets a context that is derived from ctx.
func (j Job) Run(ctx context.Context) {
	j.batch.started.Add(1)
	if pool := j.batch.pools[j.job.c.Pool]; pool != nil {
		pool <- struct{}{}
		defer func() { <-pool }()
	}
	j.batch.engine.work(ctx, j.job)
}

// Close returns what Run would, once no job is running. One that was never run is declined.
func (b *Batch) Close() (Summary, error) {
	b.engine.summary.Declined += len(b.Jobs) - int(b.started.Load())
	return b.engine.close(context.Background())
}
