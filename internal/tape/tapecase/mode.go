package tapecase

import (
	"errors"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
)

// A Mode says what a run does with its cases' tapes.
type Mode struct {
	Record bool // each is recorded anew, and then replayed
	// Command is what records them, such as "go test -gate.record". It is empty for a
	// suite that never does.
	Command string
}

// Verdict returns what a replay's verdict counts as: only completed is a pass.
func Verdict(v tape.Verdict) verdict.Verdict {
	switch v {
	case tape.Completed:
		return verdict.Pass
	case tape.Diverged:
		return verdict.Fail
	default:
		return verdict.Hold
	}
}

// CaseError returns the error with which a replay that did not complete ends its case.
func CaseError(out *tape.Outcome) error {
	if Verdict(out.Verdict) == verdict.Hold {
		return &verdict.HoldError{Cause: out.Error()}
	}
	return out
}

// Explain adds to the error of a replay that has diverged what can be done about it.
func (m Mode) Explain(c *casefile.Case, err error) error {
	if !errors.As(err, new(*tape.Outcome)) {
		return err
	}
	divergence := &runner.DivergenceError{Err: err}
	switch {
	case c.TapeDigest != "":
	case m.Record && HasHTTP(c):
		divergence.Advice = "the tape is new, so the requests vary from run to run: add a `scrub` for what varies, or list it in `secrets`"
	case m.Record:
		divergence.Advice = "the tape is new, so something varies that it does not have: bind such a function with Outside"
	case m.Command != "":
		divergence.Advice = "if the change is meant, record the tape anew with " + m.Command
	}
	return divergence
}
