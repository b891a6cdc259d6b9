package engine

import (
	"cmp"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/outcome"
)

// stepOf returns the step of c that made its i-th run, and the number by which a
// message names it.
func stepOf(c *casefile.Case, i int) (step *casefile.Step, number int) {
	if len(c.Steps) == 0 {
		return &c.Step, 0
	}
	return &c.Steps[i], i + 1
}

// againstKind returns the first status that its declared kind rules out, or nil.
func againstKind(c *casefile.Case, results []runner.Result) *outcome.WrongStatus {
	for i := range results {
		result := &results[i]
		step, number := stepOf(c, i)
		if result.Refereed || fitsKind(result, step.Kind) {
			continue
		}
		return &outcome.WrongStatus{
			Step: number, Exit: result.Exit,
			Kind: string(step.Kind), At: outcome.Place(c.Pos("kind")), Want: statusFor(step.Kind, result.Statuses),
		}
	}
	return nil
}

func fitsKind(result *runner.Result, kind casefile.Kind) bool {
	if !result.Ending.Fulfils(kind) {
		return false
	}
	// A runtime that has a status for a refusal and one for a fault narrows those kinds to them.
	isNarrowed := result.Statuses.Reserved() && (kind == casefile.Refuse || kind == casefile.Fault)
	failedAsDeclared := kind == casefile.Fault && result.FailedTest
	return !isNarrowed || failedAsDeclared || result.Exit == statusFor(kind, result.Statuses)
}

// statusFor returns the status that a kind asks for, as a report names it.
func statusFor(kind casefile.Kind, statuses runner.Statuses) int {
	switch {
	case kind == casefile.Run:
		return 0
	case kind == casefile.Crash:
		return outcome.AnyCrash
	case !statuses.Reserved():
		return outcome.AnyFailure
	case kind == casefile.Refuse:
		return statuses.Refused
	default:
		return statuses.Faulted
	}
}

// broken returns the refusal of a result that is recorded only once the header says
// that it is meant, or nil. A crash or a failed test in any step outranks the rest.
func broken(j job, results []runner.Result) (first *outcome.Refusal) {
	for i := range results {
		refusal := refusalOf(j, i, &results[i])
		if refusal != nil && (refusal.Reason == outcome.Crashed || refusal.Reason == outcome.TestFailed) {
			return refusal
		}
		first = cmp.Or(first, refusal)
	}
	return first
}

// refusalOf returns why no update records the i-th run of a case, or nil.
func refusalOf(j job, i int, result *runner.Result) *outcome.Refusal {
	step, number := stepOf(j.c, i)
	// Rule 1: a crash, or a program that did not start, needs a kind that allows it.
	if end := result.Unrecordable; end != nil {
		refusal := &outcome.Refusal{Reason: outcome.Crashed, Step: number, Crash: end.How, Now: end.Status}
		if result.Refereed {
			refusal.Command = cmp.Or(result.Title, strings.Join(result.Command, " "))
		}
		return refusal
	}
	// Rule 2: a success needs no declaration, and these kinds declare any failure.
	if result.Exit == 0 || step.Kind == casefile.Fault || step.Kind == casefile.Crash {
		return nil
	}
	// Rule 3: a status that the runtime reserves needs a kind, or a comment that expects it.
	undeclared := step.Kind == "" && !j.expectsStatus(i, result.Exit) && result.Statuses.Reserved()
	if undeclared && result.Exit == result.Statuses.Refused {
		return &outcome.Refusal{Reason: outcome.Refused, Step: number}
	}
	if undeclared && result.Exit == result.Statuses.Faulted {
		return &outcome.Refusal{Reason: outcome.Faulted, Step: number}
	}
	// Rule 4: a failed assertion is a result only under "fault".
	if result.FailedTest {
		return &outcome.Refusal{Reason: outcome.TestFailed, Step: number}
	}
	return nil
}

// flipped returns the refusal of a status that went from zero to another, or back,
// without a kind or a comment that says so. If there is none, it returns nil.
func flipped(j job, results []runner.Result, mismatches []outcome.Mismatch) *outcome.Refusal {
	for _, m := range mismatches {
		for _, flip := range m.Flips {
			refusal := &outcome.Refusal{Reason: outcome.Flipped, Was: flip.Was, Now: flip.Now}
			// A kind over several commands does not say which of them fails.
			if results[flip.Run].Refereed {
				refusal.Command = m.Title
				return refusal
			}
			step, number := stepOf(j.c, flip.Run)
			if step.Kind != "" || j.expectsStatus(flip.Run, flip.Now) {
				continue
			}
			// Where statuses are reserved, "refuse" and "fault" mean those alone.
			refusal.Step, refusal.ByHand = number, flip.Now != 0 && results[flip.Run].Statuses.Reserved()
			return refusal
		}
	}
	return nil
}
