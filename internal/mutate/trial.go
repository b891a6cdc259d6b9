package mutate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// A Trial is one run of the tests against one version of the file.
type Trial struct {
	Verdict verdict.Verdict
	Cause   string // why it is no pass, in a line
	Output  string // what was printed about that
	// Fate is set if no test's verdict decides it.
	Fate     Fate
	TimedOut bool
	faulty   bool   // its report is cut short, or at odds with itself
	Tests    []Test // those that ran and passed, or went wrong by themselves
	Passed   int    // a report need not name them
	Elapsed  time.Duration
}

// A Test is one test of a trial.
type Test struct {
	Package, Name string
	Verdict       verdict.Verdict
	Parent        bool // it has subtests, or is a whole package
}

// Path names t among the tests of every package.
func (t Test) Path() string {
	if t.Package == "" {
		return t.Name
	}
	return t.Package + "/" + t.Name
}

// newTrial reads the report of a command that ended with this status.
func newTrial(r *report.Result, status int) *Trial {
	t := &Trial{Output: r.Output, Passed: r.Totals.Pass, faulty: r.Faulty}
	t.Verdict, t.Cause = r.WithExit(status)
	if r.Blocked {
		t.Fate = Unviable
	}
	for _, each := range r.Tests {
		if each.Skipped || each.Inherited || each.HasSubtests && each.Verdict == verdict.Pass {
			continue
		}
		t.Tests = append(t.Tests, Test{each.Package, testname.Spell(each.Name), each.Verdict, each.HasSubtests})
		if t.Output == "" {
			t.Output = each.Output
		}
	}
	return t
}

// NoCompile is the cause of most trials that are unviable.
const NoCompile = "it does not compile"

func HungTrial(cause error) *Trial {
	return &Trial{Fate: Hung, Cause: cause.Error(), TimedOut: errors.As(cause, new(TimeoutError))}
}

// A TimeoutError ends tests that took longer than it.
type TimeoutError time.Duration

func (e TimeoutError) Error() string {
	return fmt.Sprintf("the tests did not end within %v", time.Duration(e).Round(time.Millisecond))
}

// Allowance returns how long a mutant's tests may take in another process, if
// they have taken so long before. It leaves room for a machine that has got busier.
func Allowance(taken time.Duration) time.Duration { return 5*time.Second + 5*taken }

func (t *Trial) with(v verdict.Verdict) []Test {
	return slices.DeleteFunc(slices.Clone(t.Tests), func(each Test) bool { return each.Verdict != v })
}

// Killers returns the tests that failed. A parent's own failure counts only if
// there is no other, for the mutant has not survived it.
func (t *Trial) Killers() []Test {
	failed := t.with(verdict.Fail)
	if leaves := slices.DeleteFunc(slices.Clone(failed), func(each Test) bool { return each.Parent }); len(leaves) > 0 {
		return leaves
	}
	return failed
}

// explanation says why t is no pass.
func (t *Trial) explanation() string { return strings.TrimSpace(t.Cause + "\n" + t.Output) }

// result returns the fate of m, whose trial t is.
func (t *Trial) result(m *Mutant, names *roster) Result {
	r := Result{Mutant: *m, Fate: t.Fate}
	switch killers, held := t.Killers(), t.with(verdict.Hold); {
	case t.Fate != "":
		r.Detail = t.explanation()
	case len(killers) > 0:
		r.Fate, r.KilledBy = Killed, names.of(killers)
	case len(held) > 0:
		r.Fate, r.Detail = Survived, "a hold is no kill: "+strings.Join(names.of(held), ", ")
	default:
		r.Fate, r.Detail = Survived, t.Cause
	}
	return r
}
