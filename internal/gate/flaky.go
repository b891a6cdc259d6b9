package gate

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// trials returns the keys that r, which is about to run, shares with each run that tries the same thing.
func (g *Gate) trials(r *record.Record) []string {
	if g.stamped { // the build tool knows its inputs
		return nil
	}
	// 1. The same basis. Narrowed inputs may lack the very file that was fixed, so then the tree counts too.
	basis := basisDigest(r)
	if r.Narrowed {
		basis += fmt.Sprint(r.Commit, r.Changes)
	}
	// 2. The same commit, whatever the toolchain, the variables or a build's bytes were.
	if r.Dirty || !g.hasNeedsAt(r.Leaf, r.Commit) {
		return []string{basis}
	}
	return []string{basis, trialAt(r.Leaf, r.Commit)}
}

func trialAt(leaf *plan.Leaf, commit string) string {
	declaration, _ := json.Marshal(leaf) // plain data always encodes
	return tree.Sum(append(declaration, commit...))
}

// hasNeedsAt reports whether all that leaf needs has passed at the commit, which tri leaf does not see to.
func (g *Gate) hasNeedsAt(leaf *plan.Leaf, commit string) bool {
	for _, name := range leaf.Needs {
		r := g.store.RunDir(g.options.Host, name).Peek()
		if r == nil || r.Dirty || r.Commit != commit {
			return false
		}
	}
	return true
}

// noteFailure remembers a run that failed or may have, and marks any other that follows one.
func (g *Gate) noteFailure(r *record.Record, trials []string) error {
	var earlier string
	for _, trial := range trials {
		earlier = cmp.Or(earlier, g.store.Failure(r.Host, r.Leaf.Name, trial))
	}
	switch {
	case r.Verdict == verdict.Pass:
		r.Flaky = earlier
	case r.Verdict == verdict.Hold && r.Suspect == "":
		r.Suspect = earlier
	default:
		for _, trial := range trials {
			if err := g.store.KeepFailure(r.Host, r.Leaf.Name, trial, cmp.Or(r.Suspect, r.Cause)); err != nil {
				return err
			}
		}
	}
	return nil
}
