package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/lang/literal"
)

// checkText refuses what neither a command line nor a receipt can carry.
func checkText(text string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return fmt.Errorf("found %q, want UTF-8 without NUL", text)
	}
	return nil
}

// CheckLabel returns an error unless label can name a host, a pool or a target.
func CheckLabel(label string) error {
	if label == "" || strings.ContainsFunc(label, unicode.IsControl) {
		return fmt.Errorf("found %q, want a name without control characters", label)
	}
	return checkText(label)
}

func checkTarget(name string) error {
	switch {
	case name == Test || name == Deep || name == "verify":
		return fmt.Errorf("`tri gate %s` has a meaning of its own: choose another name", name)
	case strings.HasPrefix(name, "-"):
		return fmt.Errorf("%q would read as a flag: choose another name", name)
	}
	return CheckLabel(name)
}

func checkClass(class string) error {
	if class != Bounded && class != "battery" && class != "provisioned" {
		return fmt.Errorf("found %q, want bounded, battery or provisioned", class)
	}
	return nil
}

func checkVariable(name string) error {
	if strings.Contains(name, "=") {
		return errors.New("found an `=`, want only a variable's name: `env` sets one")
	}
	return CheckLabel(name)
}

func checkGlob(pattern string) error {
	switch {
	case pattern == "":
		return errors.New("found empty text, want a file, a directory or a glob")
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("%q is no valid glob: close its brackets, or escape them with a backslash", pattern)
	}
	return checkText(pattern)
}

// link checks what leaves say about each other, and puts them in order.
func (p *Plan) link() error {
	p.byName, p.groups = make(map[string]*Leaf, len(p.Leaves)), map[string][]*Leaf{}
	for _, leaf := range p.Leaves {
		if first := p.byName[leaf.Name]; first != nil {
			return leaf.errorf("name", "the name is taken by the leaf on line %d", first.source.Pos.Line)
		}
		p.byName[leaf.Name] = leaf
	}
	// Once a plan lists its pools, a name that is not listed is a typo, which
	// would let two leaves at one device.
	listed := slices.Sorted(maps.Keys(p.Pools))
	for _, leaf := range p.Leaves {
		for _, group := range leaf.Groups {
			if p.byName[group] != nil {
				return leaf.errorf("groups", "the group %q has the name of a leaf", group)
			}
			p.groups[group] = append(p.groups[group], leaf)
		}
		if leaf.Pool != "" && p.Pools[leaf.Pool] == 0 {
			if len(listed) > 0 {
				return leaf.errorf("pool", "`pools` has no %q%s", leaf.Pool, hint(leaf.Pool, listed))
			}
			p.Pools[leaf.Pool] = 1
		}
	}
	order := sorter{plan: p, placed: make(map[*Leaf]bool, len(p.Leaves))}
	for _, leaf := range p.Leaves {
		if err := order.place(leaf); err != nil {
			return err
		}
	}
	p.Leaves = order.sorted
	return p.checkShards()
}

// A sorter puts each leaf after those that it needs.
type sorter struct {
	plan   *Plan
	placed map[*Leaf]bool // false while the leaf is on the path
	path   []string
	sorted []*Leaf
}

func (s *sorter) place(leaf *Leaf) error {
	switch placed, seen := s.placed[leaf]; {
	case placed:
		return nil
	case seen:
		cycle := slices.Concat(s.path[slices.Index(s.path, leaf.Name):], []string{leaf.Name})
		return leaf.errorf("needs", "its needs form a cycle: %s", strings.Join(cycle, " -> "))
	}
	s.placed[leaf], s.path = false, append(s.path, leaf.Name)
	for _, name := range leaf.Needs {
		need := s.plan.byName[name]
		if need == nil {
			return leaf.errorf("needs", "it needs %q, which is no leaf%s", name, hint(name, slices.Sorted(maps.Keys(s.plan.byName))))
		}
		if err := s.place(need); err != nil {
			return err
		}
	}
	s.placed[leaf], s.path, s.sorted = true, s.path[:len(s.path)-1], append(s.sorted, leaf)
	return nil
}

func hint(word string, known []string) string {
	if near := literal.Nearest(word, known); near != "" {
		return fmt.Sprintf(": did you mean %q?", near)
	}
	return ""
}
