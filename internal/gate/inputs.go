package gate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
)

// NinjaFile is the name of a plan's export, which lies beside it.
const NinjaFile = "build.ninja"

// NinjaHeading is the first line of an export.
const NinjaHeading = "# Written by tri gate --ninja. Edit the plan, not this file."

// IsForeignNinja reports whether the text of a NinjaFile is another tool's, such as CMake's.
func IsForeignNinja(text []byte) bool {
	return len(text) > 0 && !bytes.HasPrefix(text, []byte(NinjaHeading))
}

// TreeOf returns the tree in which the leaves of p run.
func TreeOf(p *plan.Plan) *tree.Tree {
	outputs := ownFiles(p)
	for _, leaf := range p.Leaves {
		outputs = append(outputs, leaf.Evidence...)
	}
	return tree.New(p.Dir, outputs...)
}

// ownFiles returns the patterns of what the gate itself writes outside its store.
func ownFiles(p *plan.Plan) []string {
	text, _ := os.ReadFile(filepath.Join(p.Dir, NinjaFile)) // usually there is none
	if IsForeignNinja(text) {
		return nil
	}
	return []string{NinjaFile}
}

// An Input is the files that one pattern names, and none of the others.
type Input struct {
	Pattern string
	Except  []string
}

// Inputs returns the files whose change reruns a leaf.
func Inputs(leaf *plan.Leaf) []Input {
	var patterns, except []string
	for _, pattern := range leaf.Inputs {
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			except = append(except, rest)
		} else {
			patterns = append(patterns, pattern)
		}
	}
	if len(patterns) == 0 {
		patterns = []string{tree.Sources}
	}
	inputs := make([]Input, len(patterns))
	for i, pattern := range patterns {
		inputs[i] = Input{pattern, except}
		// Sources has evidence only where git tracks it, and then a commit can break it.
		if pattern != tree.Sources {
			inputs[i].Except = slices.Concat(except, leaf.Evidence)
		}
	}
	return inputs
}

func hasSources(inputs []Input) bool {
	return slices.ContainsFunc(inputs, func(input Input) bool { return input.Pattern == tree.Sources })
}

// isNarrowed reports whether the leaf's inputs may lack a source. To leave out only what git ignores is not that.
func isNarrowed(view *tree.View, leaf *plan.Leaf) bool {
	inputs := Inputs(leaf)
	i := slices.IndexFunc(inputs, func(input Input) bool { return input.Pattern == tree.Sources })
	if i < 0 {
		return true
	}
	all, _ := view.Glob(tree.Sources) // GlobExcept has the same error
	kept, _, err := view.GlobExcept(tree.Sources, inputs[i].Except)
	return err != nil || len(kept) < len(all)
}

// Check refuses leaves with an input that matches nothing. Those of a leaf with
// needs may be yet to be made, so they are checked when its turn comes.
func (g *Gate) Check(leaves []*plan.Leaf) error {
	var refusals []error
	for _, leaf := range leaves {
		if len(leaf.Needs) > 0 {
			continue
		}
		for _, input := range Inputs(leaf) {
			files, err := g.tree.View().Glob(input.Pattern)
			if err != nil && input.Pattern == tree.Sources {
				return checkInput(input.Pattern, 0, err) // the same for every leaf
			}
			if err := checkInput(input.Pattern, len(files), err); err != nil {
				refusals = append(refusals, g.plan.Errorf(leaf, "inputs", "%v", err))
			}
		}
	}
	return errors.Join(refusals...)
}

// listInputs lists a leaf's inputs, without the files that the further patterns name.
func (g *Gate) listInputs(view *tree.View, leaf *plan.Leaf, further []string) ([]*tree.Listing, error) {
	if g.stamped {
		return nil, nil // the build tool knows them
	}
	var listings []*tree.Listing
	for _, input := range Inputs(leaf) {
		listing, err := view.List(input.Pattern, slices.Concat(input.Except, further))
		if err != nil {
			return nil, checkInput(input.Pattern, 0, err)
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

func checkInput(pattern string, files int, err error) error {
	switch {
	case err != nil && pattern == tree.Sources:
		return fmt.Errorf("the default inputs cannot be listed: %w", err)
	case err != nil:
		return fmt.Errorf("the input %q cannot be read: %w", pattern, err)
	case files == 0:
		return fmt.Errorf("the input %q matches no file", pattern)
	}
	return nil
}

func inputOf(l *tree.Listing) record.Input {
	return record.Input{Pattern: l.Pattern, Files: l.Files, Digest: l.Digest}
}

// changeSince names the files that changed if the store can tell, and else the pattern.
func (g *Gate) changeSince(old *record.Record, now *tree.Listing) string {
	for _, input := range old.Inputs {
		if input.Pattern != now.Pattern {
			continue
		}
		if text, ok := g.store.Listing(old.Leaf.Inputs, input); ok {
			return changeBetween(text, now)
		}
	}
	return patternChanged(now)
}

func changeBetween(earlier []byte, now *tree.Listing) string {
	switch changes := now.Changes(earlier); len(changes) {
	case 0:
		return patternChanged(now)
	case 1:
		return changes[0]
	default:
		return fmt.Sprintf("%s, and %d more", changes[0], len(changes)-1)
	}
}

func patternChanged(l *tree.Listing) string {
	if l.Pattern == tree.Sources {
		return "files changed"
	}
	return l.Pattern + " changed"
}

// checkUnchanged compares the inputs after a run with those before it. Neither has the leaf's own evidence.
func (g *Gate) checkUnchanged(view *tree.View, leaf *plan.Leaf, before []*tree.Listing) error {
	after, err := g.listInputs(view, leaf, leaf.Evidence)
	for i, now := range after {
		if now.Digest == before[i].Digest {
			continue
		}
		change := changeBetween(before[i].Text, now)
		if now.Pattern == tree.Sources && now.Files > before[i].Files {
			change += "; have git ignore what a leaf writes, or list it as `evidence`"
		}
		return fmt.Errorf("its inputs changed while it ran: %s", change)
	}
	return err
}
