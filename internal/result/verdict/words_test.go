package verdict_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/trigate/trigate/internal/result/verdict"
)

func TestWordsAndStatusesRoundTrip(t *testing.T) {
	for _, c := range []struct {
		v    verdict.Verdict
		word string
		exit int
	}{{verdict.Pass, "pass", 0}, {verdict.Fail, "fail", 1}, {verdict.Hold, "hold", 2}} {
		word, err := c.v.MarshalText()
		if string(word) != c.word || err != nil || c.v.Exit() != c.exit {
			t.Errorf("got %q, %v and status %d; want %q and %d", word, err, c.v.Exit(), c.word, c.exit)
		}
		read := verdict.Verdict(99)
		if err := read.UnmarshalText([]byte(c.word)); read != c.v || err != nil || verdict.FromExit(c.exit) != c.v {
			t.Errorf("%q reads as %v, %v, and status %d as %v", c.word, read, err, c.exit, verdict.FromExit(c.exit))
		}
	}
}

func TestWhatIsUnknownFails(t *testing.T) {
	for _, word := range []string{"", "PASS", "pass ", "ok"} {
		read := verdict.Pass
		if err := read.UnmarshalText([]byte(word)); err == nil || read != verdict.Fail {
			t.Errorf("%q reads as %v, %v", word, read, err)
		}
	}
	for _, status := range []int{-1, 3, 64, 256} {
		if got := verdict.FromExit(status); got != verdict.Fail {
			t.Errorf("status %d reads as %v", status, got)
		}
	}
	if unset := new(verdict.Verdict); *unset != verdict.Fail {
		t.Errorf("the zero value is %v", *unset)
	}
}

func TestFailOutranksHoldOutranksPass(t *testing.T) {
	ranked := []verdict.Verdict{verdict.Fail, verdict.Hold, verdict.Pass}
	for i, a := range ranked {
		for j, b := range ranked {
			if got, want := verdict.Worse(a, b), ranked[min(i, j)]; got != want {
				t.Errorf("%v with %v is %v, want %v", a, b, got, want)
			}
		}
	}
}

func TestHoldSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("step 2: %w", &verdict.HoldError{Cause: "no camera"})
	if cause, ok := verdict.Held(err); cause != "no camera" || !ok || err.Error() != "step 2: HOLD: no camera" {
		t.Errorf("%q holds for %q: %v", err, cause, ok)
	}
	for _, other := range []error{nil, errors.New("HOLD: only its words")} {
		if _, ok := verdict.Held(other); ok {
			t.Errorf("%v is a hold", other)
		}
	}
}
