package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/verdict"
)

// A basis is what, beside its declaration, a leaf's verdict is known to depend on.
type basis struct {
	goflags string
	program record.File
	inputs  []*tree.Listing
}

func (g *Gate) basis(view *tree.View, leaf *plan.Leaf) (b basis, err error) {
	b.goflags = goflags(leaf)
	if b.inputs, err = listInputs(view, leaf); err != nil {
		return b, err
	}
	if b.program.Path, err = Program(g.tree, leaf); err != nil {
		return b, err
	}
	digest, err := view.Digest(b.program.Path)
	b.program.Digest = strings.TrimSuffix(digest, "*")
	return b, err
}

// listInputs leaves out the leaf's own evidence, which changes whenever it runs.
func listInputs(view *tree.View, leaf *plan.Leaf) ([]*tree.Listing, error) {
	listings := make([]*tree.Listing, len(leaf.Inputs))
	for i, pattern := range leaf.Inputs {
		listing, err := view.List(pattern, leaf.Evidence)
		if err != nil || listing.Files == 0 {
			return nil, checkInput(pattern, 0, err)
		}
		listings[i] = listing
	}
	return listings, nil
}

func checkInput(pattern string, files int, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("the input %q cannot be read: %w", pattern, err)
	case files == 0:
		return fmt.Errorf("the input %q matches no file", pattern)
	}
	return nil
}

// standing returns the leaf's receipt if it still matches, and else the reason to run the leaf.
func (g *Gate) standing(view *tree.View, leaf *plan.Leaf, folder record.Folder) (receipt *record.Record, reason string) {
	if g.options.Force {
		return nil, "forced"
	}
	old, err := folder.Read()
	switch {
	case errors.Is(err, record.ErrNone):
		return nil, "no receipt"
	case err != nil:
		return nil, "the last run is not intact: " + err.Error()
	case old.Verdict != verdict.Pass:
		return nil, "the last run was a " + old.Verdict.String()
	case old.Host != g.options.Host:
		return nil, "the receipt is from " + old.Host
	}
	if keys := changedKeys(old.Leaf, leaf); keys != "" {
		return nil, "its " + keys + " changed"
	}
	now, err := g.basis(view, leaf)
	switch {
	case err != nil:
		return nil, err.Error()
	case now.goflags != old.GOFLAGS:
		return nil, "GOFLAGS changed"
	case now.program.Digest != old.Program.Digest:
		return nil, "its program changed"
	}
	for _, listing := range now.inputs {
		if !slices.Contains(old.Inputs, inputOf(listing)) {
			return nil, "input " + g.changeSince(old, listing)
		}
	}
	return old, ""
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
		if text, ok := g.store.Listing(input); ok {
			return changeBetween(text, now)
		}
	}
	return now.Pattern + " changed"
}

func changeBetween(earlier []byte, now *tree.Listing) string {
	switch changes := now.Changes(earlier); len(changes) {
	case 0:
		return now.Pattern + " changed"
	case 1:
		return changes[0]
	default:
		return fmt.Sprintf("%s, and %d more", changes[0], len(changes)-1)
	}
}

// changedKeys lists the keys in which two declarations differ, or returns "".
func changedKeys(a, b *plan.Leaf) string {
	var texts [2][]byte
	for i, leaf := range []*plan.Leaf{a, b} {
		texts[i], _ = json.Marshal(leaf) // plain data always encodes
	}
	if bytes.Equal(texts[0], texts[1]) {
		return ""
	}
	var before, after map[string]json.RawMessage
	_, _ = json.Unmarshal(texts[0], &before), json.Unmarshal(texts[1], &after)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return bytes.Equal(before[key], after[key]) })
	return strings.Join(keys, ", ")
}
