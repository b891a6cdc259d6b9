package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"time"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
)

// RunLeaf runs one leaf unless its receipt stands. Its needs are the caller's to run.
func (g *Gate) RunLeaf(ctx context.Context, leaf *plan.Leaf, progress Progress) Outcome {
	const most = 64 // each place that is waited for takes a thread
	places := make([]int, min(g.plan.Pools[leaf.Pool], most))
	for i := range places {
		places[i] = i
	}
	g.noteIgnored([]*plan.Leaf{leaf})
	return g.settle(ctx, leaf, places, progress)
}

// RunStamped runs a leaf that no plan declares, in the working directory. The file
// that has the leaf's name is its stamp: it is removed first, and on a pass it
// is the receipt. Whoever calls has decided that the leaf must run.
func RunStamped(ctx context.Context, leaf *plan.Leaf, options Options, progress Progress) (Outcome, error) {
	dir, err := disk.Real(".")
	if err := cmp.Or(err, safefile.Remove(leaf.Name)); err != nil {
		return Outcome{}, err
	}
	if leaf.MemoryCeiling <= 0 {
		return Outcome{}, fmt.Errorf("leaf %q has no memory ceiling: give --memory-ceiling, as in 4GiB", leaf.Name)
	}
	options.Force = true
	g := New(&plan.Plan{Dir: dir, Leaves: []*plan.Leaf{leaf}}, options)
	g.stamped = true
	o := g.RunLeaf(ctx, leaf, progress)
	if o.Verdict != verdict.Pass {
		return o, safefile.Remove(leaf.Name) // the command may have written it
	}
	return o, safefile.Write(leaf.Name, bytes.NewReader(o.Record.Encode()))
}

// settle brings a leaf to its outcome. If it has a pool, it runs in any one of the places.
func (g *Gate) settle(ctx context.Context, leaf *plan.Leaf, places []int, progress Progress) Outcome {
	o := Outcome{Leaf: leaf, Host: g.options.Host, RunDir: g.store.RunDir(g.options.Host, leaf.Name)}
	if r, err := g.recordOf(ctx, &o, places, progress); err != nil {
		o.Cause, o.Stands = err.Error(), false
	} else {
		o.Verdict, o.Cause, o.Flaky, o.Record = r.Verdict, r.Cause, r.Flaky, r
	}
	return o
}

func (g *Gate) recordOf(ctx context.Context, o *Outcome, places []int, progress Progress) (*record.Record, error) {
	leaf, view := o.Leaf, g.tree.View
	if err := cmp.Or(g.store.Create(), g.local.Create()); err != nil {
		return nil, err
	}
	unlock, err := g.store.LockLeaf(ctx, leaf.Name, func() {
		progress.Waiting(leaf, "another process is running it")
		view = g.tree.Refresh
	})
	if err != nil {
		return nil, err
	}
	defer unlock()

	seen := g.calm(ctx, view(), leaf, progress)
	r, reason := g.standing(seen, leaf, o.RunDir)
	o.Reason = reason
	if r != nil {
		o.Stands = true
		if origin := g.origin(seen); g.options.Touch || !reflect.DeepEqual(origin, r.Origin) {
			r.Origin, r.Narrowed = origin, r.Narrowed || isNarrowed(seen, leaf)
			return r, o.RunDir.Write(r)
		}
		return r, nil
	}
	if leaf.Pool != "" {
		leave, err := g.store.LockPool(ctx, leaf.Pool, places, func() {
			progress.Waiting(leaf, "another process has the pool "+leaf.Pool)
		})
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	if err := o.RunDir.Reset(); err != nil {
		return nil, err
	}
	progress.Started(leaf, o.Reason)
	return g.run(ctx, leaf, o.RunDir, progress)
}

// run runs a leaf into its empty directory. An error means that no record could be kept.
func (g *Gate) run(ctx context.Context, leaf *plan.Leaf, dir record.RunDir, progress Progress) (*record.Record, error) {
	log, err := os.Create(dir.Log())
	if err != nil {
		return nil, err
	}
	r := &record.Record{Leaf: leaf, Host: g.options.Host, Started: time.Now().UTC().Truncate(time.Millisecond)}
	if err := g.prove(ctx, r, dir, log, progress); err != nil {
		r.Verdict, r.Cause = verdict.Fail, err.Error()
	}
	r.Log, err = tree.SumFile(dir.Log())
	if err := errors.Join(err, log.Close()); err != nil {
		return nil, err
	}
	return r, dir.Write(r)
}

// prove fills in r. An error makes it a fail, whatever the command said.
func (g *Gate) prove(ctx context.Context, r *record.Record, dir record.RunDir, log *os.File, progress Progress) error {
	leaf := r.Leaf
	view := g.calm(ctx, g.tree.Refresh(), leaf, progress)
	listings, err := g.readBasis(view, r)
	// Git is asked after the inputs are read and before they are read again, so
	// what it says is true of the files that the command sees.
	r.Origin = g.origin(view)
	r.Ran = &record.Ran{Commit: r.Commit, Dirty: r.Dirty, Ignored: g.ignored[leaf.Name]}
	r.Narrowed = !g.stamped && isNarrowed(view, leaf)
	r.Ran.Untracked = !g.stamped && !r.Narrowed && len(view.Untracked()) > 0
	trials := g.trials(r)
	if cause := host.Lacks(leaf.Requires, g.plan.Dir); cause != "" {
		r.Verdict, r.Cause = verdict.Hold, cause
		return g.noteFailure(r, trials)
	}
	if err != nil {
		return err
	}
	for _, listing := range listings {
		g.store.KeepListing(leaf.Inputs, listing)
	}
	tracked := g.trackedChanges(view, leaf)
	inputs, inputsErr := g.listInputs(view, leaf, leaf.Evidence)
	earlier, evidenceErr := g.earlierEvidence(view, leaf)
	if err := cmp.Or(inputsErr, evidenceErr, g.checkNeeds(view, r, false)); err != nil {
		return err
	}

	hidden := secretsOf(leaf, g.environ(leaf))
	end := g.execute(ctx, r, log, hidden)

	view = g.tree.Refresh()
	unkept := g.keepEvidence(view, r, dir, earlier)
	g.readReportFiles(r, &end)
	g.noteModified(view, r, tracked)
	needsErr := g.checkNeeds(view, r, true)
	view = g.withoutScratch(ctx, view, leaf, inputs, progress)
	disturbed := cmp.Or(g.checkUnchanged(view, leaf, inputs), needsErr)
	judge(r, end, log.Name())
	r.Cause = hidden.mask.Report(r.Cause)
	hidden.maskReport(end.report)
	ownVerdict := r.Verdict
	if ownVerdict != verdict.Pass {
		noteWithheld(log, leaf)
	}
	if end.report != nil {
		unkept = cmp.Or(unkept, g.keepTests(r, end.report, dir))
	}
	// A report file that is missing explains "no test ran" better than the reader can.
	lacksReport := end.err == nil && end.report != nil && len(end.report.Tests) == 0 && !end.report.Blocked
	if problem := cmp.Or(unkept, disturbed); problem != nil && (r.Verdict == verdict.Pass || unkept != nil && lacksReport) {
		r.Verdict, r.Cause = verdict.Fail, problem.Error()
	}

	// An interrupt, inputs that moved and another run's leavings say nothing about these sources.
	_, intact := g.addedInputs(view, leaf, inputs)
	blameless := ownVerdict == verdict.Pass && (disturbed != nil || errors.Is(unkept, errLeftOver))
	upset := ctx.Err() != nil || !intact || needsErr != nil
	if r.Verdict == verdict.Fail && (upset || blameless) {
		return nil
	}
	return g.noteFailure(r, trials)
}
