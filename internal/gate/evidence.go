package gate

import (
	"cmp"
	"fmt"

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

// keepEvidence copies what the run wrote into its folder. It keeps all that it
// can, and returns the first thing that is amiss.
func (g *Gate) keepEvidence(view *tree.View, r *record.Record, folder record.Folder, earlier map[string]tree.Stamp) (amiss error) {
	seen := map[string]bool{}
	for _, pattern := range r.Leaf.Evidence {
		names, err := view.Glob(pattern)
		if err != nil {
			amiss = cmp.Or(amiss, fmt.Errorf("the evidence %q cannot be read: %w", pattern, err))
		} else if len(names) == 0 {
			amiss = cmp.Or(amiss, fmt.Errorf("the evidence %q matches no file", pattern))
		}
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			if stamp, err := tree.StampOf(g.tree.Abs(name)); err == nil && stamp == earlier[name] {
				amiss = cmp.Or(amiss, fmt.Errorf("the evidence %s was not written by this run", name))
			} else if file, err := folder.Keep(name, g.tree.Abs(name)); err != nil {
				amiss = cmp.Or(amiss, fmt.Errorf("the evidence %s cannot be kept: %w", name, err))
			} else {
				r.Evidence = append(r.Evidence, file)
			}
		}
	}
	return amiss
}
