package gate

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// mostChanges is how many changed files a record names.
const mostChanges = 5

// origin returns the state of the source tree in view. Without a commit it is dirty.
func (g *Gate) origin(view *tree.View) record.Origin {
	checkout := view.Checkout()
	origin := record.Origin{Commit: checkout.Commit, Plan: g.planDigest}
	for _, change := range checkout.Changes[:min(mostChanges, len(checkout.Changes))] {
		origin.Changes = append(origin.Changes, change.Name)
	}
	if checkout.Err != nil {
		origin.GitError = checkout.Err.Error()
	}
	origin.Dirty = origin.Commit == "" || len(origin.Changes) > 0
	return origin
}

// noteIgnored finds, before any leaf can add to them, the ignored paths that each does not account for.
func (g *Gate) noteIgnored(leaves []*plan.Leaf) {
	g.ignored = map[string][]string{}
	if g.stamped {
		return
	}
	view := g.tree.View()
	var byInputs tree.Memo[[]string]
	for _, leaf := range leaves {
		names, err := byInputs.Get(strings.Join(leaf.Inputs, "\x00"), func() ([]string, error) {
			if all, err := view.Ignored(nil, 1); len(all) == 0 {
				return nil, err
			}
			return view.Ignored(accounted(view, leaf), mostChanges)
		})
		if err != nil {
			names = []string{"they cannot be listed: " + err.Error()}
		}
		if work := g.outerWorkspace(view, leaf); work != "" {
			names = append(slices.Clip(names), work)
		}
		g.ignored[leaf.Name] = names
	}
}

// outerWorkspace returns a go.work above the repository that the leaf does not account for, or "".
// The go command finds it unasked, and then builds with modules that no clone has beside it.
func (g *Gate) outerWorkspace(view *tree.View, leaf *plan.Leaf) string {
	top := g.tree.Top()
	if top == "" {
		return ""
	}
	dir := disk.Above(g.tree.Abs(leaf.Dir), "go.work")
	if dir == "" || disk.Within(dir, top) || envvar.Get(environ(g.tree, leaf), "GOWORK") != "" {
		return ""
	}
	work := filepath.Join(dir, "go.work")
	name, err := filepath.Rel(g.plan.Dir, work)
	if err != nil || g.tree.Matcher(accounted(view, leaf)).Match(work) {
		return ""
	}
	return filepath.ToSlash(name)
}

// accounted returns the patterns by which a leaf says that it does, or does not, read ignored files.
// One such as src, which is there to name sources, takes in an ignored file only by accident.
func accounted(view *tree.View, leaf *plan.Leaf) (patterns []string) {
	inputs := Inputs(leaf)
	for _, pattern := range leaf.Inputs {
		pattern, negated := strings.CutPrefix(pattern, "!")
		deliberate := negated || hasSources(inputs) || !view.NamesSource(pattern)
		if deliberate && pattern != tree.Sources {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// trackedChanges returns the stamp of each tracked file that differs from the
// commit, by its name, but for the leaf's own evidence.
func (g *Gate) trackedChanges(view *tree.View, leaf *plan.Leaf) map[string]tree.Stamp {
	stamps, own := map[string]tree.Stamp{}, g.tree.Matcher(leaf.Evidence)
	for _, change := range view.Checkout().Changes {
		if !change.Untracked && !own.Match(change.File) {
			stamps[change.Name], _ = tree.StampOf(change.File) // a deleted file has the zero stamp
		}
	}
	return stamps
}

// noteModified makes r dirty if tracked files changed, or HEAD moved, while its
// command ran. Even to rewrite an edited file as it was counts: in a clean tree
// that would have been a change.
func (g *Gate) noteModified(view *tree.View, r *record.Record, before map[string]tree.Stamp) {
	var modified []string
	if view.Checkout().Commit != r.Commit {
		modified = append(modified, "HEAD")
	}
	after := g.trackedChanges(view, r.Leaf)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if stamp, wasChanged := before[name]; !wasChanged || stamp != after[name] {
			modified = append(modified, name)
		}
	}
	if len(modified) == 0 {
		return
	}
	r.Ran.Modified = modified[:min(mostChanges, len(modified))]
	r.Dirty, r.Ran.Dirty = true, true
	earlier := slices.DeleteFunc(r.Changes, func(name string) bool { return slices.Contains(modified, name) })
	r.Changes = slices.Concat(r.Ran.Modified, earlier[:min(mostChanges-len(r.Ran.Modified), len(earlier))])
}
