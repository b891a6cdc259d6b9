package gate

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
)

// Leaves share one tree, and a test may make a file there and remove it again. That
// must neither fail its neighbours nor make their tree dirty. So a leaf that meets a
// new file waits until the file is gone. If it is still there when no leaf runs, it counts.

// calm returns view, or a later one if that has untracked files which came while leaves ran.
func (g *Gate) calm(ctx context.Context, view *tree.View, leaf *plan.Leaf, progress Progress) *tree.View {
	seesUntracked := g.tree.Top() != "" || hasSources(Inputs(leaf))
	if g.stamped || !seesUntracked || g.calmView.Load() == view {
		return view
	}
	view = g.await(ctx, view, leaf, progress, func(view *tree.View, idle bool) string {
		settled := g.local.Untracked()
		now := view.Untracked()
		i := slices.IndexFunc(now, func(name string) bool {
			_, isSettled := slices.BinarySearch(settled, name)
			return !isSettled
		})
		if i >= 0 && !idle {
			return now[i]
		}
		if !slices.Equal(now, settled) {
			g.local.KeepUntracked(now)
		}
		return ""
	})
	g.calmView.Store(view)
	return view
}

// withoutScratch returns view, or a later one if the leaf's inputs have only gained files since before.
func (g *Gate) withoutScratch(
	ctx context.Context, view *tree.View, leaf *plan.Leaf, before []*tree.Listing, progress Progress,
) *tree.View {
	return g.await(ctx, view, leaf, progress, func(view *tree.View, _ bool) string {
		added, _ := g.addedInputs(view, leaf, before)
		return added
	})
}

// addedInputs returns a file that the leaf's inputs have gained, unless they have
// changed in any other way. It also reports whether each earlier file is as it was.
func (g *Gate) addedInputs(view *tree.View, leaf *plan.Leaf, before []*tree.Listing) (added string, intact bool) {
	after, err := g.listInputs(view, leaf, leaf.Evidence)
	if vanished := new(fs.PathError); errors.As(err, &vanished) && errors.Is(err, fs.ErrNotExist) {
		return vanished.Path, false // it was listed a moment ago
	}
	for i, now := range after {
		if now.Digest == before[i].Digest {
			continue
		}
		names := now.Additions(before[i].Text)
		if len(names) == 0 {
			return "", false
		}
		added = names[0]
	}
	return added, err == nil
}

// await returns the first view in which suspect names no file, or one that was taken while
// no leaf ran in this tree, in any process. Views read late, so suspect must read what matters.
func (g *Gate) await(
	ctx context.Context, view *tree.View, leaf *plan.Leaf, progress Progress, suspect func(*tree.View, bool) string,
) *tree.View {
	name := suspect(view, false)
	if name == "" {
		return view
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	last := make(chan *tree.View, 1)
	go func() {
		unlock, err := g.local.LockIdle(ctx, func() {
			progress.Waiting(leaf, name+" is new, and a running leaf may yet remove it")
		})
		if err != nil { // the file then counts
			last <- view
			return
		}
		defer unlock()
		idle := g.tree.Refresh()
		suspect(idle, true)
		last <- idle
	}()
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		select {
		case view := <-last:
			return view
		case <-time.After(pause):
		}
		if later := g.tree.Refresh(); suspect(later, false) == "" {
			giveUp()
			<-last
			return later
		}
	}
}
