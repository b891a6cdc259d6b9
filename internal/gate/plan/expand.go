package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Request says what to run. The zero value asks for the target Test.
type Request struct {
	Targets       []string
	AssignedTo    string // if set, leave out the leaves whose hosts do not include this one
	Shard, Shards int    // if set, take the Shard'th of Shards slices, from 1
}

// Expand returns the leaves that r reaches, with all that they need, in the
// plan's order. To reach none is an error.
func (p *Plan) Expand(r Request) ([]*Leaf, error) {
	if len(r.Targets) == 0 {
		r.Targets = []string{Test}
	}
	wanted := map[*Leaf]bool{}
	for _, target := range r.Targets {
		leaves, err := p.Target(target)
		if err != nil {
			return nil, err
		}
		for _, leaf := range leaves {
			if r.AssignedTo == "" || len(leaf.Hosts) == 0 || slices.Contains(leaf.Hosts, r.AssignedTo) {
				wanted[leaf] = true
			}
		}
	}
	targets := strings.Join(r.Targets, ", ")
	if len(wanted) == 0 {
		return nil, fmt.Errorf("%s: no leaf of %s has the host %q", p.Path, targets, r.AssignedTo)
	}
	ends := p.ends(wanted)
	if r.Shard > len(ends) {
		return nil, fmt.Errorf("%s: shard %d/%d reaches no leaf: %s fills at most %d", p.Path, r.Shard, r.Shards, targets, len(ends))
	}
	// Dealing the ends in turn leaves no shard empty that could be filled, and
	// runs a leaf in two shards only where both need it.
	dealt := make(map[*Leaf]bool, len(wanted))
	for i, leaf := range ends {
		if r.Shards == 0 || i%r.Shards == r.Shard-1 {
			dealt[leaf] = true
		}
	}
	needed := p.needed(dealt)
	return p.where(func(leaf *Leaf) bool { return dealt[leaf] || needed[leaf] }), nil
}

// ends returns those of the leaves that none of the others needs.
func (p *Plan) ends(leaves map[*Leaf]bool) []*Leaf {
	needed := p.needed(leaves)
	return p.where(func(leaf *Leaf) bool { return leaves[leaf] && !needed[leaf] })
}

// needed returns all that the leaves need, directly or not.
func (p *Plan) needed(leaves map[*Leaf]bool) map[*Leaf]bool {
	needed := map[*Leaf]bool{}
	for _, leaf := range slices.Backward(p.Leaves) {
		if leaves[leaf] || needed[leaf] {
			for _, name := range leaf.Needs {
				needed[p.byName[name]] = true
			}
		}
	}
	return needed
}

// Needed returns the names of the leaves that another needs.
func (p *Plan) Needed() map[string]bool {
	needed := map[string]bool{}
	for _, leaf := range p.Leaves {
		for _, name := range leaf.Needs {
			needed[name] = true
		}
	}
	return needed
}

// Needs returns all that leaf needs, directly or not, each after those that it needs.
func (p *Plan) Needs(leaf *Leaf) []*Leaf {
	order := sorter{plan: p, placed: map[*Leaf]bool{}}
	_ = order.place(leaf) // the plan was checked when it was loaded
	return order.sorted[:len(order.sorted)-1]
}

func (p *Plan) where(keep func(*Leaf) bool) []*Leaf {
	return slices.DeleteFunc(slices.Clone(p.Leaves), func(leaf *Leaf) bool { return !keep(leaf) })
}

// Targets returns the name of every target: Test, Deep, the groups and the leaves.
func (p *Plan) Targets() []string {
	return slices.Concat([]string{Test, Deep}, slices.Sorted(maps.Keys(p.groups)), slices.Sorted(maps.Keys(p.byName)))
}

// Target returns the leaves that a target names, without what they need. To
// name none is an error.
func (p *Plan) Target(name string) ([]*Leaf, error) {
	switch {
	case p.byName[name] != nil:
		return []*Leaf{p.byName[name]}, nil
	case p.groups[name] != nil:
		return p.groups[name], nil
	case name == Deep:
		return p.Leaves, nil
	case name != Test:
		return nil, fmt.Errorf("%s: the target %q reaches no leaf%s", p.Path, name, hint(name, p.Targets()))
	}
	bounded := p.where(func(leaf *Leaf) bool { return leaf.Class == Bounded })
	if len(bounded) == 0 {
		return nil, fmt.Errorf("%s: the target %q reaches no leaf, as none is bounded: try %q", p.Path, Test, Deep)
	}
	return bounded, nil
}

// Leaf returns the leaf of that name.
func (p *Plan) Leaf(name string) (*Leaf, error) {
	if leaf := p.byName[name]; leaf != nil {
		return leaf, nil
	}
	return nil, fmt.Errorf("%s: there is no leaf %q%s", p.Path, name, hint(name, slices.Sorted(maps.Keys(p.byName))))
}
