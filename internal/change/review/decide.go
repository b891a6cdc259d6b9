package review

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// All stands for every change in a Decide.
const All = "all"

// Decide returns the changes that the names stand for. A name is a group's id, a
// case's name or All, and where two have a change in common the narrower one wins.
func (r *Review) Decide(accept, reject []string) (accepted, rejected []*Change, err error) {
	type wish struct {
		accept bool
		rank   rank
	}
	wishes := map[*Change]wish{}
	for i, name := range slices.Concat(accept, reject) {
		this := wish{accept: i < len(accept)}
		var changes []*Change
		changes, this.rank, err = r.named(name, this.accept)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range changes {
			earlier, decided := wishes[c]
			if decided && earlier.rank == this.rank && earlier.accept != this.accept {
				return nil, nil, fmt.Errorf("%s is to be both accepted and rejected", name)
			}
			if !decided || this.rank > earlier.rank {
				wishes[c] = this
			}
		}
	}
	for c, decided := range wishes {
		if decided.accept {
			accepted = append(accepted, c)
		} else {
			rejected = append(rejected, c)
		}
	}
	return accepted, rejected, nil
}

// A rank says how narrowly a name picks its changes.
type rank uint8

const (
	byAll rank = iota
	byID
	byCase
)

func (r *Review) named(name string, toAccept bool) ([]*Change, rank, error) {
	if i := slices.IndexFunc(r.Groups, func(g *Group) bool { return g.ID == name }); i >= 0 {
		return r.Groups[i].Changes, byID, nil
	}
	// A status that flips is likelier to be a bug, and to be the cause of whatever else differs
	// in its case. So all of that has to be asked for.
	if name == All && toAccept {
		return slices.DeleteFunc(r.usable(), (*Change).isOfAFlip), byAll, nil
	}
	all := slices.Concat(r.usable(), r.Unusable, r.Failures)
	if name == All {
		return all, byAll, nil
	}
	changes, err := casesNamed(all, name)
	return changes, byCase, err
}

func (c *Change) isOfAFlip() bool {
	return slices.ContainsFunc(c.pieces, func(p *piece) bool { return p.of.FlipsStatus })
}

// casesNamed finds a case by the name in a report, else by its own name alone.
func casesNamed(all []*Change, name string) ([]*Change, error) {
	other := func(c *Change) bool { return c.Case != name }
	found := slices.DeleteFunc(slices.Clone(all), other)
	if len(found) == 0 {
		found = slices.DeleteFunc(all, func(c *Change) bool { return !strings.HasSuffix(c.Case, "/"+name) })
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no pending change has the id or the case %q; "+
			"an id changes with its group's changes, so list them again", name)
	}
	// One case may change several files, but those lie together.
	for _, c := range found {
		if c.Case != found[0].Case || filepath.Dir(c.of.path) != filepath.Dir(found[0].of.path) {
			return nil, fmt.Errorf("%q names cases of both %s and %s; "+
				"give the whole name, or one of those files as a PATH", name, found[0].File, c.File)
		}
	}
	return found, nil
}
