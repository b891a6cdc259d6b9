package outcome

import (
	"slices"

	"github.com/trigate/trigate/internal/result/verdict"
)

// VacuousTests returns the name of each test that passed with no assertion, given the case's.
func (o *Outcome) VacuousTests(name string) (names []string) {
	if o.Vacuous && o.Verdict == verdict.Pass {
		names = append(names, name)
	}
	return appendVacuous(names, name, o.Blocks)
}

func appendVacuous(names []string, parent string, blocks []Block) []string {
	for _, b := range blocks {
		name := parent + "/" + b.Name
		if b.Vacuous {
			names = append(names, name)
		}
		names = appendVacuous(names, name, b.Blocks)
	}
	return names
}

// FailedOnlyInBlocks reports whether the rerun lines of the case's blocks leave nothing
// for one of its own to add.
func (o *Outcome) FailedOnlyInBlocks() bool {
	failedOutside := o.Err != nil || o.Output != nil && o.Output.Stderr != ""
	return !failedOutside && slices.ContainsFunc(o.Blocks, func(b Block) bool { return b.Verdict == verdict.Fail })
}
