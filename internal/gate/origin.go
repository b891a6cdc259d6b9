package gate

import (
	"sync"

	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
)

// NinjaFile is the name of a plan's export, which lies beside it.
const NinjaFile = "build.ninja"

// origin returns the state of the source tree in view. Without a commit it is dirty.
func (g *Gate) origin(view *tree.View) record.Origin {
	const most = 5
	g.latest.Lock()
	defer g.latest.Unlock()
	if g.latest.view == view {
		return g.latest.origin
	}
	commit, changes := view.Checkout()
	origin := record.Origin{Commit: commit, Plan: g.planDigest}
	products := sync.OnceValue(func() map[string]bool { return g.products(view) })
	for _, change := range changes {
		if len(origin.Changes) < most && (!change.Untracked || !products()[change.File]) {
			origin.Changes = append(origin.Changes, change.Name)
		}
	}
	origin.Dirty = commit == "" || len(origin.Changes) > 0
	g.latest.view, g.latest.origin = view, origin
	return origin
}

// products returns the files that the gate itself writes into the tree. If they
// counted while untracked, every run would make the tree dirty for the next.
func (g *Gate) products(view *tree.View) map[string]bool {
	products := map[string]bool{g.tree.Abs(NinjaFile): true}
	for _, leaf := range g.plan.Leaves {
		for _, pattern := range leaf.Evidence {
			names, _ := view.Glob(pattern) // what cannot be listed stays a change
			for _, name := range names {
				products[g.tree.Abs(name)] = true
			}
		}
	}
	return products
}
