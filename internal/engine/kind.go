package engine

import (
	"cmp"
	"errors"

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

// placeOf returns where c sets a key, or else where c itself is.
func placeOf(c *casefile.Case, key string) outcome.Place {
	var at *casefile.Error
	errors.As(c.Errorf(key, ""), &at)
	return outcome.Place{Path: at.Path, Line: at.Line, Col: at.Col}
}

// againstKind returns the first status that its declared kind rules out, or nil.
func againstKind(c *casefile.Case, results []runner.Result) *outcome.WrongStatus {
	for i := range results {
		step, number := stepOf(c, i)
		if step.Kind == "" {
			continue
		}
		exit, want := results[i].Exit, statusFor(step.Kind, results[i].Statuses)
		fits := exit == want || want == outcome.AnyFailure && exit != 0
		if step.Kind == casefile.Crash {
			fits, want = results[i].Crashed(), outcome.AnyCrash
		}
		declaredFailure := step.Kind == casefile.Fault && results[i].Breakage.FailedTest && exit != 0
		if !fits && !declaredFailure {
			return &outcome.WrongStatus{Step: number, Exit: exit, Kind: string(step.Kind), At: placeOf(c, "kind"), Want: want}
		}
	}
	return nil
}

func statusFor(kind casefile.Kind, statuses runner.Statuses) int {
	switch {
	case kind == casefile.Run:
		return 0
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
func broken(j job, results []runner.Result) (refusal *outcome.Refusal) {
	for i := range results {
		step, number := stepOf(j.c, i)
		result := &results[i]
		undeclared := step.Kind == "" && !j.expectsStatus(i, result.Exit) && result.Statuses.Reserved()
		switch {
		case step.Kind == casefile.Fault || step.Kind == casefile.Crash || result.Exit == 0:
		case result.Breakage.Crash != "":
			return &outcome.Refusal{Reason: outcome.Crashed, Step: number, Crash: result.Breakage.Crash}
		case undeclared && result.Exit == result.Statuses.Refused:
			refusal = cmp.Or(refusal, &outcome.Refusal{Reason: outcome.Refused, Step: number})
		case undeclared && result.Exit == result.Statuses.Faulted:
			refusal = cmp.Or(refusal, &outcome.Refusal{Reason: outcome.Faulted, Step: number})
		case result.Breakage.FailedTest:
			return &outcome.Refusal{Reason: outcome.TestFailed, Step: number}
		}
	}
	return refusal
}

// flipped returns the refusal of a status that went from zero to another, or back,
// without a kind or a comment that says so. If there is none, it returns nil.
func flipped(j job, results []runner.Result, mismatches []outcome.Mismatch) *outcome.Refusal {
	for _, m := range mismatches {
		for _, flip := range m.Flips {
			if step, number := stepOf(j.c, flip.Run); step.Kind == "" && !j.expectsStatus(flip.Run, flip.Now) {
				// Where statuses are reserved, "refuse" and "fault" mean those alone.
				byHand := flip.Now != 0 && results[flip.Run].Statuses.Reserved()
				return &outcome.Refusal{Reason: outcome.Flipped, Step: number, Was: flip.Was, Now: flip.Now, ByHand: byHand}
			}
		}
	}
	return nil
}
