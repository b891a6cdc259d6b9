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

// A trial is one run of the tests against one version of the file.
type trial struct {
	verdict verdict.Verdict
	cause   string // why it is no pass, in a line
	output  string // what was printed about that
	// fate is set if no test's verdict decides it.
	fate     Fate
	timedOut bool
	faulty   bool   // its report is cut short, or at odds with itself
	tests    []test // those that ran and passed, or went wrong by themselves
	passed   int    // a report need not name them
	elapsed  time.Duration
}

// A test is one test of a trial.
type test struct {
	pkg, name string
	verdict   verdict.Verdict
	parent    bool // it has subtests, or is a whole package
}

// path names t among the tests of every package.
func (t test) path() string {
	if t.pkg == "" {
		return t.name
	}
	return t.pkg + "/" + t.name
}

// newTrial reads the report of a command that ended with this status.
func newTrial(r *report.Result, status int) *trial {
	t := &trial{output: r.Output, passed: r.Totals.Pass, faulty: r.Faulty}
	t.verdict, t.cause = r.WithExit(status)
	if r.Blocked {
		t.fate = Unviable
	}
	for _, each := range r.Tests {
		if each.Skipped || each.Inherited || each.HasSubtests && each.Verdict == verdict.Pass {
			continue
		}
		t.tests = append(t.tests, test{each.Package, testname.Spell(each.Name), each.Verdict, each.HasSubtests})
		if t.output == "" {
			t.output = each.Output
		}
	}
	return t
}

// noCompile is the cause of most trials that are unviable.
const noCompile = "it does not compile"

func hung(cause error) *trial {
	return &trial{fate: Hung, cause: cause.Error(), timedOut: errors.As(cause, new(timeoutError))}
}

// A timeoutError ends tests that took longer than it.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("the tests did not end within %v", time.Duration(e).Round(time.Millisecond))
}

// allowance returns how long a mutant's tests may take in another process, if
// they have taken so long before. It leaves room for a machine that has got busier.
func allowance(taken time.Duration) time.Duration { return 5*time.Second + 5*taken }

func (t *trial) with(v verdict.Verdict) []test {
	return slices.DeleteFunc(slices.Clone(t.tests), func(each test) bool { return each.verdict != v })
}

// killers returns the tests that failed. A parent's own failure counts only if
// there is no other, for the mutant has not survived it.
func (t *trial) killers() []test {
	failed := t.with(verdict.Fail)
	if leaves := slices.DeleteFunc(slices.Clone(failed), func(each test) bool { return each.parent }); len(leaves) > 0 {
		return leaves
	}
	return failed
}

// explanation says why t is no pass.
func (t *trial) explanation() string { return strings.TrimSpace(t.cause + "\n" + t.output) }

// result returns the fate of m, whose trial t is.
func (t *trial) result(m *Mutant, names *roster) Result {
	r := Result{Mutant: *m, Fate: t.fate}
	switch killers, held := t.killers(), t.with(verdict.Hold); {
	case t.fate != "":
		r.Detail = t.explanation()
	case len(killers) > 0:
		r.Fate, r.KilledBy = Killed, names.of(killers)
	case len(held) > 0:
		r.Fate, r.Detail = Survived, "a hold is no kill: "+strings.Join(names.of(held), ", ")
	default:
		r.Fate, r.Detail = Survived, t.cause
	}
	return r
}
