package normalize

import (
	"slices"

	"github.com/trigate/trigate/transcript"
)

// A Proposal is what a header would have to add for two runs of its case to be equal.
type Proposal struct {
	Scrub     []string // names of ready-made rules
	Normalize []string // names of modes
}

// Propose returns a smallest set of ready-made rules and modes that makes first
// and second equal, if there is one. Both have been normalised with the rules
// and the modes that are given.
func Propose(first, second []transcript.Run, rules Rules, modes Modes) (Proposal, bool) {
	if size(first)+size(second) > 2*maxProposed {
		return Proposal{}, false
	}
	// Those that hide the most come first, and so are the first to be done without.
	names := []string{"sort", "json", "ansi", "duration", "time", "git", "temp", "port", "uuid"}
	equalWith := func(names []string) bool {
		n := Normalizer{Modes: modes & Sort}
		for _, label := range rules.appendLabels(nil) { // no pattern: their tokens only need new numbers
			n.Rules = append(n.Rules, Rule{label: label})
		}
		for _, name := range names {
			if rule, ok := Ready(name); ok {
				n.Rules = append(n.Rules, rule)
			} else {
				n.Modes |= 1 << slices.Index(ModeNames, name)
			}
		}
		a, errA := n.copyOf(first)
		b, errB := n.copyOf(second)
		return errA == nil && errB == nil && a.Equal(b)
	}
	if !equalWith(names) {
		return Proposal{}, false
	}
	for _, name := range slices.Clone(names) {
		fewer := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
		if equalWith(fewer) {
			names = fewer
		}
	}
	var p Proposal
	for _, name := range names {
		if slices.Contains(ModeNames, name) {
			p.Normalize = append(p.Normalize, name)
		} else {
			p.Scrub = append(p.Scrub, name)
		}
	}
	return p, len(names) > 0
}

// NamesGoroot reports whether a run's streams contain what the rule "goroot" replaces. Two
// runs on one host agree on that, so Propose cannot find it.
func NamesGoroot(run *transcript.Run) bool {
	rule, _ := Ready("goroot")
	return rule.pattern != nil && (rule.pattern.MatchString(run.Stdout) || rule.pattern.MatchString(run.Stderr))
}

// maxProposed bounds the output for which a proposal is sought, which takes many passes over it.
const maxProposed = 1 << 20

func size(runs []transcript.Run) (n int) {
	for _, run := range runs {
		n += len(run.Stdout) + len(run.Stderr)
		for _, f := range run.Files {
			n += len(f.Name) + len(f.Content)
		}
	}
	return n
}

// copyOf returns a normalised copy of runs.
func (n *Normalizer) copyOf(runs []transcript.Run) (*transcript.Case, error) {
	c := &transcript.Case{Runs: make([]transcript.Run, len(runs))}
	for i, run := range runs {
		run.Files = slices.Clone(run.Files)
		c.Runs[i] = run
	}
	return c, n.Runs(c.Runs)
}
