package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
)

// earlierEvidence returns the stamps of the files that match a leaf's evidence before it runs.
func (g *Gate) earlierEvidence(view *tree.View, leaf *plan.Leaf) (map[string]tree.Stamp, error) {
	stamps := map[string]tree.Stamp{}
	for _, pattern := range leaf.Evidence {
		names, err := view.Glob(pattern)
		if err != nil {
			return nil, fmt.Errorf("the evidence %q cannot be read: %w", pattern, err)
		}
		for _, name := range names {
			if stamp, err := tree.StampOf(g.tree.Abs(name)); err == nil {
				stamps[name] = stamp
			}
		}
	}
	return stamps, nil
}

// keepEvidence copies what the run wrote into its directory. It keeps all that it
// can, and returns the first problem.
func (g *Gate) keepEvidence(view *tree.View, r *record.Record, dir record.RunDir, earlier map[string]tree.Stamp) (problem error) {
	seen := map[string]bool{}
	for _, pattern := range r.Leaf.Evidence {
		names, err := view.Glob(pattern)
		if err != nil {
			problem = cmp.Or(problem, fmt.Errorf("the evidence %q cannot be read: %w", pattern, err))
		} else if len(names) == 0 {
			problem = cmp.Or(problem, fmt.Errorf("the evidence %q matches no file", pattern))
		}
		for _, name := range names {
			if !seen[name] {
				seen[name] = true
				problem = cmp.Or(problem, g.keepFile(r, dir, name, earlier[name]))
			}
		}
	}
	if len(r.Leaf.Evidence) > 0 && len(r.Evidence) == 0 {
		return cmp.Or(problem, errors.New("it wrote none of its evidence"))
	}
	return problem
}

var errLeftOver = errors.New("was not written by this run")

func (g *Gate) keepFile(r *record.Record, dir record.RunDir, name string, earlier tree.Stamp) error {
	stamp, err := tree.StampOf(g.tree.Abs(name))
	if err == nil && stamp == earlier {
		if g.isOthersEvidence(r.Leaf, name) {
			return nil
		}
		return fmt.Errorf("the evidence %s %w", name, errLeftOver)
	}
	if err := secretsOf(r.Leaf, g.environ(r.Leaf)).checkEvidence(g.tree.Abs(name)); err != nil {
		return fmt.Errorf("the evidence %s is not kept: %w", name, err)
	}
	file, err := dir.Keep(name, g.tree.Abs(name))
	if err != nil {
		return fmt.Errorf("the evidence %s cannot be kept: %w", name, err)
	}
	file.Executable = stamp.Executable()
	r.Evidence = append(r.Evidence, file)
	return nil
}

// isOthersEvidence reports whether a leaf that needs this one declares the file
// as its evidence, and this one only a directory or a glob that takes it in.
func (g *Gate) isOthersEvidence(leaf *plan.Leaf, name string) bool {
	return !slices.Contains(leaf.Evidence, name) && slices.ContainsFunc(g.plan.Leaves, func(other *plan.Leaf) bool {
		return g.tree.Matcher(other.Evidence).Match(g.tree.Abs(name)) &&
			slices.ContainsFunc(g.plan.Needs(other), func(need *plan.Leaf) bool { return need.Name == leaf.Name })
	})
}

// evidenceChange says how the evidence in the tree differs from that of a receipt, or returns "".
func (g *Gate) evidenceChange(view *tree.View, r *record.Record) string {
	kept := map[string]bool{}
	for _, file := range r.Evidence {
		kept[file.Path] = true
		if change := g.fileChange(view, file); change != "" {
			return "its evidence " + file.Path + " " + change
		}
	}
	for _, pattern := range r.Leaf.Evidence {
		names, err := view.Glob(pattern)
		if err != nil {
			return err.Error()
		}
		for _, name := range names {
			if !kept[name] && !g.isOthersEvidence(r.Leaf, name) {
				return "its evidence " + name + " is new"
			}
		}
	}
	return ""
}

const isGone = "is gone"

// fileChange says how a file in the tree differs from what a receipt has, or returns "".
func (g *Gate) fileChange(view *tree.View, file record.File) string {
	digest, err := view.Digest(g.tree.Abs(file.Path))
	digest, executable := strings.CutSuffix(digest, "*")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return isGone
	case err != nil || digest != file.Digest || executable != file.Executable:
		return "changed"
	}
	return ""
}

// neededEvidence returns the evidence in the receipts of all that leaf needs.
// One without a receipt is left out, as tri leaf does not run what it needs.
func (g *Gate) neededEvidence(leaf *plan.Leaf) (needs []record.Need) {
	if len(leaf.Needs) == 0 {
		return nil
	}
	for _, need := range g.plan.Needs(leaf) {
		if len(need.Evidence) == 0 {
			continue
		}
		if r := g.store.RunDir(g.options.Host, need.Name).Peek(); r != nil {
			needs = append(needs, record.Need{Leaf: need.Name, Evidence: r.Evidence})
		}
	}
	return needs
}

// checkNeeds returns an error unless the tree has the evidence that r says its
// leaf was given. After the run, the leaf may have rewritten or removed some.
func (g *Gate) checkNeeds(view *tree.View, r *record.Record, afterRun bool) error {
	type made struct {
		record.File
		by string
	}
	latest := map[string]made{} // a later leaf may rewrite an earlier one's file
	for _, need := range r.Needs {
		for _, file := range need.Evidence {
			latest[g.tree.Abs(file.Path)] = made{file, need.Leaf}
		}
	}
	own := g.tree.Matcher(r.Leaf.Evidence)
	for _, path := range slices.Sorted(maps.Keys(latest)) {
		file := latest[path]
		change := g.fileChange(view, file.File)
		if change == "" {
			continue
		}
		if !afterRun {
			return fmt.Errorf("the evidence %s of %s %s since that leaf ran", file.Path, file.by, change)
		}
		if usedUp := change == isGone || own.Match(path); !usedUp {
			return fmt.Errorf("the evidence %s of %s changed while it ran", file.Path, file.by)
		}
	}
	return nil
}
