package gate

import (
	"fmt"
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
	origin := record.Origin{Commit: checkout.Commit, Plan: g.planDigest, Dir: g.tree.Place()}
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
	neighbours := view.Neighbours()
	own := ownFiles(g.plan)
	first, firstErr := view.Ignored(own, 1)
	var byPatterns tree.Memo[[]string]
	for _, leaf := range leaves {
		names, err := first, firstErr
		if len(first) > 0 {
			expected := slices.Concat(own, g.expectedEvidence(leaf))
			names, err = byPatterns.Get(fmt.Sprintf("%q%q", leaf.Inputs, expected), func() ([]string, error) {
				return view.Ignored(slices.Concat(expected, accounted(view, leaf)), mostChanges)
			})
		}
		if err != nil {
			names = []string{"they cannot be listed: " + err.Error()}
		}
		names = slices.Concat(names, g.unaccounted(view, leaf, slices.Concat(g.outerWorkspace(leaf), neighbours)))
		g.ignored[leaf.Name] = names[:min(mostChanges, len(names))]
	}
}

// expectedEvidence returns the patterns of the evidence that a leaf writes or is given. That of any
// other leaf is an ignored file like the rest: a clone in which this leaf runs need not have it.
func (g *Gate) expectedEvidence(leaf *plan.Leaf) []string {
	patterns := slices.Clone(leaf.Evidence)
	for _, need := range g.plan.Needs(leaf) {
		patterns = append(patterns, need.Evidence...)
	}
	return patterns
}

// outerWorkspace returns the leaf's go.work if that lies outside the repository, and the plan did not
// ask for it. The go command then builds with modules that no clone has beside it.
func (g *Gate) outerWorkspace(leaf *plan.Leaf) []tree.Neighbour {
	top := g.tree.Top()
	if top == "" || envvar.Get(leaf.Env, "GOWORK") != "" {
		return nil
	}
	work := envvar.Get(g.environ(leaf), "GOWORK")
	if work == "" || work == "auto" {
		work = filepath.Join(disk.Above(g.tree.Abs(leaf.Dir), "go.work"), "go.work")
	}
	if !filepath.IsAbs(work) { // it is off, or there is none
		return nil
	}
	dir, err := disk.Real(filepath.Dir(work))
	if err != nil || disk.Within(dir, top) {
		return nil
	}
	work = filepath.Join(dir, filepath.Base(work))
	return []tree.Neighbour{{File: work, From: work}}
}

// unaccounted returns the names of the neighbours of which the leaf's inputs say nothing.
func (g *Gate) unaccounted(view *tree.View, leaf *plan.Leaf, neighbours []tree.Neighbour) (names []string) {
	if len(neighbours) == 0 {
		return nil
	}
	named := g.tree.Matcher(accounted(view, leaf))
	for _, n := range neighbours {
		name := g.near(n.File)
		if n.Fixed != "" {
			name = g.near(n.From) + leadsTo + n.Fixed
		}
		if !named.Match(n.File) && !named.Match(n.From) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// leadsTo joins a file of the commit to a path in it that no fresh checkout does away with.
const leadsTo = " -> "

// near returns the slash path of a file from the plan's directory.
func (g *Gate) near(file string) string {
	name, err := filepath.Rel(g.plan.Dir, file)
	if err != nil { // it is on another drive
		name = file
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
