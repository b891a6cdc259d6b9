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

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/host"
	"github.com/trigate/trigate/internal/verdict"
)

// RunLeaf runs one leaf unless its receipt stands. Its needs are the caller's to run.
func (g *Gate) RunLeaf(ctx context.Context, leaf *plan.Leaf) Outcome {
	const most = 64 // each place that is waited for takes a thread
	places := make([]int, min(g.plan.Pools[leaf.Pool], most))
	for i := range places {
		places[i] = i
	}
	return g.settle(ctx, leaf, places)
}

// RunStamped runs a leaf that no plan declares, in the working folder. The file
// that has the leaf's name is its stamp: it is removed first, and on a pass it
// is the receipt. Whoever calls has decided that the leaf must run.
func RunStamped(ctx context.Context, leaf *plan.Leaf, options Options) (Outcome, error) {
	dir, err := plan.RealDir(".")
	if err := cmp.Or(err, record.Remove(leaf.Name)); err != nil {
		return Outcome{}, err
	}
	if leaf.MemoryCeiling <= 0 {
		return Outcome{}, fmt.Errorf("leaf %q has no memory ceiling: give --memory-ceiling, as in 4GiB", leaf.Name)
	}
	options.Force = true
	g := New(&plan.Plan{Dir: dir, Leaves: []*plan.Leaf{leaf}}, options)
	o := g.RunLeaf(ctx, leaf)
	if o.Verdict != verdict.Pass {
		return o, record.Remove(leaf.Name) // the command may have written it
	}
	return o, record.WriteFile(leaf.Name, bytes.NewReader(o.Record.Encode()))
}

// settle brings a leaf to its outcome. If it has a pool, it runs in any one of the places.
func (g *Gate) settle(ctx context.Context, leaf *plan.Leaf, places []int) Outcome {
	o := Outcome{Leaf: leaf, Host: g.options.Host, Folder: g.store.Folder(g.options.Host, leaf.Name)}
	if r, err := g.recordOf(ctx, &o, places); err != nil {
		o.Cause, o.Stands = err.Error(), false
	} else {
		o.Verdict, o.Cause, o.Record = r.Verdict, r.Cause, r
	}
	return o
}

func (g *Gate) recordOf(ctx context.Context, o *Outcome, places []int) (*record.Record, error) {
	leaf, view := o.Leaf, g.tree.View
	if err := g.store.Create(); err != nil {
		return nil, err
	}
	unlock, err := g.store.LockLeaf(ctx, leaf.Name, func() {
		g.options.Progress.Waiting(leaf, "another process is running it")
		view = g.tree.Refresh
	})
	if err != nil {
		return nil, err
	}
	defer unlock()

	var r *record.Record
	seen := view()
	if r, o.Reason = g.standing(seen, leaf, o.Folder); r != nil {
		o.Stands = true
		if origin := g.origin(seen); !reflect.DeepEqual(origin, r.Origin) {
			r.Origin = origin
			return r, o.Folder.Write(r)
		}
		return r, nil
	}
	if leaf.Pool != "" {
		leave, err := g.store.LockPool(ctx, leaf.Pool, places, func() {
			g.options.Progress.Waiting(leaf, "another process has the pool "+leaf.Pool)
		})
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	if err := o.Folder.Reset(); err != nil {
		return nil, err
	}
	g.options.Progress.Started(leaf, o.Reason)
	return g.run(ctx, leaf, o.Folder)
}

// run runs a leaf into its empty folder. An error means that no record could be kept.
func (g *Gate) run(ctx context.Context, leaf *plan.Leaf, folder record.Folder) (*record.Record, error) {
	log, err := os.Create(folder.Log())
	if err != nil {
		return nil, err
	}
	start := time.Now()
	r := &record.Record{Leaf: leaf, Host: g.options.Host, Started: start.UTC().Truncate(time.Millisecond)}
	if err := g.prove(ctx, r, folder, log); err != nil {
		r.Verdict, r.Cause = verdict.Fail, err.Error()
	}
	r.Seconds = float64(time.Since(start).Milliseconds()) / 1000
	r.Log, err = tree.SumFile(folder.Log())
	if err := errors.Join(err, log.Close()); err != nil {
		return nil, err
	}
	return r, folder.Write(r)
}

// prove fills in r. An error makes it a fail, whatever the command said.
func (g *Gate) prove(ctx context.Context, r *record.Record, folder record.Folder, log *os.File) error {
	leaf, view := r.Leaf, g.tree.Refresh()
	before, err := g.basis(view, leaf)
	// Git is asked after the inputs are read and before they are read again, so
	// what it says holds for the files that the command sees.
	r.Origin, r.GOFLAGS, r.Program = g.origin(view), before.goflags, before.program
	if cause := host.Lacks(leaf.Requires, g.plan.Dir); cause != "" {
		r.Verdict, r.Cause = verdict.Hold, cause
		return nil
	}
	if err != nil {
		return err
	}
	for _, listing := range before.inputs {
		r.Inputs = append(r.Inputs, inputOf(listing))
		g.store.KeepListing(listing)
	}
	earlier, err := g.earlierEvidence(view, leaf)
	if err != nil {
		return err
	}

	g.execute(ctx, r, log)

	view = g.tree.Refresh()
	amiss := g.keepEvidence(view, r, folder, earlier)
	if r.Verdict != verdict.Pass {
		return nil
	}
	return cmp.Or(amiss, checkUnchanged(view, leaf, before.inputs))
}

func checkUnchanged(view *tree.View, leaf *plan.Leaf, before []*tree.Listing) error {
	for _, earlier := range before {
		now, err := view.List(earlier.Pattern, leaf.Evidence)
		if err != nil {
			return checkInput(earlier.Pattern, 0, err)
		}
		if now.Digest != earlier.Digest {
			return fmt.Errorf("its inputs changed while it ran: %s", changeBetween(earlier.Text, now))
		}
	}
	return nil
}
