package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// readBasis fills in what, beside its declaration, the verdict of r's leaf is
// known to depend on. It returns the listings of the inputs.
func (g *Gate) readBasis(view *tree.View, r *record.Record) ([]*tree.Listing, error) {
	leaf, env := r.Leaf, g.environ(r.Leaf)
	r.GOFLAGS, r.Go = g.goEnv(leaf, env)
	listings, err := g.listInputs(view, leaf, nil)
	if err != nil {
		return nil, err
	}
	for _, listing := range listings {
		if err := checkInput(listing.Pattern, listing.Files, nil); err != nil {
			return nil, err
		}
		r.Inputs = append(r.Inputs, inputOf(listing))
	}
	r.Needs = g.neededEvidence(leaf)
	r.Variables, err = g.variables(leaf, env)
	if err != nil {
		return nil, err
	}
	r.Program.Path, err = findProgram(leaf.Command[0], g.tree.Abs(leaf.Dir), env)
	if err != nil {
		return nil, err
	}
	digest, err := view.Digest(r.Program.Path)
	r.Program.Digest = strings.TrimSuffix(digest, "*")
	return listings, err
}

// basisDigest is the same for two runs of which one could stand for the other.
func basisDigest(r *record.Record) string {
	basis := record.Record{
		Leaf: r.Leaf, GOFLAGS: r.GOFLAGS, Go: r.Go, Variables: r.Variables,
		Program: record.File{Digest: r.Program.Digest}, Inputs: r.Inputs, Needs: r.Needs,
	}
	return tree.Sum(basis.Encode())
}

// standing returns the leaf's receipt if it still matches, and else the reason to run the leaf.
func (g *Gate) standing(view *tree.View, leaf *plan.Leaf, dir record.RunDir) (receipt *record.Record, reason string) {
	if g.options.Force {
		return nil, "forced"
	}
	old, err := dir.Read()
	switch {
	case errors.Is(err, record.ErrNone):
		return nil, "no receipt"
	case err != nil:
		return nil, "the last run is not intact: " + err.Error()
	case old.Verdict != verdict.Pass:
		return nil, "the last run was a " + old.Verdict.String()
	case old.Host != g.options.Host:
		return nil, "the receipt is from " + old.Host
	case old.Version < record.Strict || old.Ran == nil:
		return nil, fmt.Sprintf("the receipt is of version %d, which records less", old.Version)
	case len(old.Ran.Ignored) > 0 && len(g.ignored[leaf.Name]) == 0:
		return nil, "the last run was beside ignored files"
	case len(old.Ran.Modified) > 0:
		return nil, strings.Join(old.Ran.Modified, ", ") + " changed during the last run"
	}
	if reason := g.basisChange(view, old, leaf); reason != "" {
		return nil, reason
	}
	// A command that asks git for its files, as git grep does, has not seen those that were untracked.
	if old.Ran.Untracked && len(view.Untracked()) == 0 {
		return nil, "git did not track all of its inputs at the last run"
	}
	// Leaves that need this one read its evidence from the tree, and not from the store.
	if g.needed[leaf.Name] {
		if reason := g.evidenceChange(view, old); reason != "" {
			return nil, reason
		}
	}
	return old, ""
}

// basisChange names the first thing that is not as old records it, or returns "".
func (g *Gate) basisChange(view *tree.View, old *record.Record, leaf *plan.Leaf) string {
	if keys := changedKeys(old.Leaf, leaf); keys != "" {
		return "its " + keys + " changed"
	}
	now := &record.Record{Leaf: leaf}
	listings, err := g.readBasis(view, now)
	switch {
	case err != nil:
		return err.Error()
	case now.GOFLAGS != old.GOFLAGS:
		return "GOFLAGS changed"
	case !maps.Equal(now.Go, old.Go):
		return differing(old.Go, now.Go) + " changed"
	case !maps.Equal(now.Variables, old.Variables):
		return "the variable " + differing(old.Variables, now.Variables) + " changed"
	case now.Program.Digest != old.Program.Digest:
		return "its program changed"
	}
	for _, listing := range listings {
		if !slices.Contains(old.Inputs, inputOf(listing)) {
			return "input " + g.changeSince(old, listing)
		}
	}
	if !reflect.DeepEqual(now.Needs, old.Needs) {
		return "the evidence of a leaf that it needs changed"
	}
	return ""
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
	values := [2]map[string]string{{}, {}}
	for i, text := range texts {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(text, &fields) // it was just encoded
		for key, value := range fields {
			values[i][key] = string(value)
		}
	}
	return differing(values[0], values[1])
}

// differing lists the keys whose values differ, separated by commas.
func differing(a, b map[string]string) string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return strings.Join(slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return a[key] == b[key] }), ", ")
}
