package plugin

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// Write logs text without a position in this module before it, so that the
// user's own file and line come first.
func Write(t testing.TB, text string) { //nolint:thelper // it prints no position
	if text != "" {
		fmt.Fprint(t.Output(), text)
	}
}

// End gives a subtest its verdict. go test has no third status, so a hold is a
// failure or a skip. End returns in any case, so that the engine can count it.
func (s *Settings) End(t testing.TB, v verdict.Verdict) { //nolint:thelper // it prints no position
	t.Attr(verdict.Attr, v.String())
	switch {
	case v == verdict.Hold && s.SkipHolds:
		gotest.MarkSkipped(t)
	case v != verdict.Pass:
		t.Fail()
	}
}

// Skip marks the subtest of a case that is a counted skip.
func Skip(t testing.TB, out *outcome.Outcome) { //nolint:thelper // it prints no position
	if out.Skip.Kind == outcome.BySelf { // no key declares it, so a gate takes it for any test's skip
		t.Attr(verdict.Attr, out.Verdict.String())
	} else {
		t.Attr(verdict.SkipAttr, string(out.Skip.Kind))
	}
	gotest.MarkSkipped(t)
}

// A Rerun says how to run one test again.
type Rerun struct {
	Pattern string // for -run
	Deep    bool   // only the deep profile selects it
	Fix     string // the flag that makes it pass, such as -update; "" for none
}

// String returns the lines that end a failure.
func (r Rerun) String() string {
	// The package comes first: after a flag that go test does not know, it would be ignored.
	words := slices.Concat([]string{"go", "test", gotest.Package()}, gotest.BuildFlags(), []string{"-run", r.Pattern})
	if r.Deep {
		words = append(words, "-gate.profile=deep")
	}
	text := "rerun:  " + testname.Command(words...) + "\n"
	if r.Fix != "" {
		text += "update: " + testname.Command(append(words, r.Fix)...) + "\n"
	}
	return text
}
