package engine

import (
	"errors"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/internal/runner"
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
		if exit != want && (want != outcome.AnyFailure || exit == 0) {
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

// undeclared returns the refusal of a result that may be recorded only once the
// header declares it, or nil.
func undeclared(c *casefile.Case, results []runner.Result, mismatches []outcome.Mismatch) *outcome.Refusal {
	for i := range results {
		step, number := stepOf(c, i)
		switch result := &results[i]; {
		case step.Kind != "" || !result.Statuses.Reserved():
		case result.Exit == result.Statuses.Refused:
			return &outcome.Refusal{Reason: outcome.Refused, Step: number}
		case result.Exit == result.Statuses.Faulted:
			return &outcome.Refusal{Reason: outcome.Faulted, Step: number}
		}
	}
	for _, m := range mismatches {
		for _, flip := range m.Flips {
			if step, number := stepOf(c, flip.Run); step.Kind == "" && flip.Was == 0 {
				return &outcome.Refusal{
					Reason: outcome.Flipped, Step: number, Was: flip.Was, Now: flip.Now,
					ByHand: results[flip.Run].Statuses.Reserved(),
				}
			}
		}
	}
	return nil
}
