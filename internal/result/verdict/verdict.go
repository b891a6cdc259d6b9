// Package verdict has the three ways in which a case or a gate leaf can end,
// and the error that asks for a hold.
package verdict

import (
	"errors"
	"fmt"
	"time"
)

// A Verdict is how a case, a leaf or a whole run ended. The zero value is
// Fail, so that a result which nobody filled in is never green.
type Verdict uint8

// The verdicts, from worst to best.
const (
	Fail Verdict = iota
	Hold
	Pass
)

// Worse returns the verdict of two results taken together: a fail outranks a
// hold, and a hold outranks a pass.
func Worse(a, b Verdict) Verdict { return min(a, b) }

// String returns "pass", "hold" or "fail".
func (v Verdict) String() string {
	switch v {
	case Pass:
		return "pass"
	case Hold:
		return "hold"
	default:
		return "fail"
	}
}

// Exit returns the exit status that reports v.
func (v Verdict) Exit() int {
	switch v {
	case Pass:
		return 0
	case Hold:
		return 2
	default:
		return 1
	}
}

// FromExit reads an exit status as a verdict. Any status but 0 and 2 is a fail.
func FromExit(status int) Verdict {
	switch status {
	case 0:
		return Pass
	case 2:
		return Hold
	default:
		return Fail
	}
}

// MarshalText writes v as its word.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a word that MarshalText wrote. Any other is an error,
// and leaves v a Fail.
func (v *Verdict) UnmarshalText(word []byte) error {
	for _, *v = range []Verdict{Pass, Hold, Fail} {
		if v.String() == string(word) {
			return nil
		}
	}
	return fmt.Errorf("unknown verdict %q: want pass, fail or hold", word)
}

// A HoldError says that this host cannot run a leg.
type HoldError struct{ Cause string }

func (e *HoldError) Error() string { return "HOLD: " + e.Cause }

// Held returns the cause of the hold that err carries, if it carries one.
func Held(err error) (cause string, ok bool) {
	var hold *HoldError
	if !errors.As(err, &hold) {
		return "", false
	}
	return hold.Cause, true
}

// A Block is the result of one test(...) block.
type Block struct {
	Name     string // as written; no two beside each other map to the same subtest name
	Verdict  Verdict
	Messages []string // its own failure lines, or the cause of its hold
	Elapsed  time.Duration
	Vacuous  bool // it passed with no assertion, and has no blocks inside
	Blocks   []Block
}

// FailedItself reports whether a block has a failure of its own, and so a rerun line.
func (b *Block) FailedItself() bool { return b.Verdict == Fail && len(b.Messages) > 0 }
