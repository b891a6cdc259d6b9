package mutate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Trial is what the tests made of one version of the code.
type Trial struct {
	Verdict verdict.Verdict
	Cause   string // why it is no pass, in a line
	Output  string // what was printed about that
	// Fate is set if no test's verdict decides it.
	Fate     Fate
	TimedOut bool
	Flaky    bool     // tests failed, but none of them again
	Tests    []Test   // those that ran and passed, or went wrong by themselves
	Passed   int      // a report need not name them
	Notes    []string // what the user should know about a baseline

	faulty bool // its report is cut short, or at odds with itself
}

// A Test is one test of a trial.
type Test struct {
	Package, Name string
	Verdict       verdict.Verdict
	Parent        bool // it has subtests, or is a whole package
	Overran       bool // it is a case that its suite has ended for its time, memory or output
}

// Path names t among the tests of every package.
func (t Test) Path() string {
	if t.Package == "" {
		return t.Name
	}
	return t.Package + "/" + t.Name
}

// Top returns the name of the top-level test that t is, or is a subtest of.
func (t Test) Top() string {
	top, _, _ := strings.Cut(t.Name, "/")
	return top
}

// NewTrial reads the report of a command that ended with this status.
func NewTrial(r *report.Result, status int) *Trial {
	t := &Trial{Output: r.Output, Passed: r.Totals.Pass, faulty: r.Faulty}
	t.Verdict, t.Cause = r.WithExit(status)
	if r.Blocked {
		t.Fate = Unviable
	}
	for _, each := range r.Tests {
		if each.Skipped || each.Inherited || each.HasSubtests && each.Verdict == verdict.Pass {
			continue
		}
		t.Tests = append(t.Tests, Test{
			Package: each.Package, Name: testname.Spell(each.Name), Verdict: each.Verdict, Parent: each.HasSubtests,
		})
		if t.Output == "" {
			t.Output = each.Output
		}
	}
	return t
}

// NoCompile is the cause of most trials that are unviable.
const NoCompile = "it does not compile"

// HungTrial returns the trial of tests that were ended for crossing a bound.
func HungTrial(cause error) *Trial {
	return &Trial{Fate: Hung, Cause: cause.Error(), TimedOut: errors.As(cause, new(TimeoutError))}
}

// HungIfOnlyOverran returns t as hung if each of its failures is a case that overran. Whether a
// suite's own limit or our bound comes first depends on how many cases share the run, and the
// fate must not. It cannot be a kill on both paths: past our bound, a case may yet pass.
func (t *Trial) HungIfOnlyOverran() *Trial {
	killers := t.Killers()
	if len(killers) == 0 || slices.ContainsFunc(killers, func(each Test) bool { return !each.Overran }) {
		return t
	}
	return &Trial{Fate: Hung, Cause: killers[0].Name + " crossed its own limit on time, memory or output"}
}

// A TimeoutError ends tests that took longer than it.
type TimeoutError time.Duration

func (e TimeoutError) Error() string {
	return fmt.Sprintf("the tests did not end within %v", time.Duration(e).Round(time.Millisecond))
}

// Allowance returns how long a mutant's tests may take in another process, if
// they have taken so long before. It leaves room for a machine that has got busier.
func Allowance(taken time.Duration) time.Duration { return 5*time.Second + 5*taken }

// Patience is Allowance for the one long try of tests that were idle when they timed out.
// It outlasts the 5, 10 or 30 seconds after which programs commonly give up waiting.
func Patience(taken time.Duration) time.Duration { return 40*time.Second + 5*taken }

// WasIdle reports whether tests that used cpu until they timed out after wall had stopped
// working, given what they use on the clean code.
func WasIdle(wall, cpu, cleanCPU time.Duration) bool { return cpu <= 2*cleanCPU+wall/10 }

// Confined returns t, a trial of the clean code in a copy. If tests have failed in it, it
// adds how a copy differs, for a test need not say that it was refused a write.
func (t *Trial) Confined() *Trial {
	if t.Verdict != verdict.Fail || t.Fate == Unviable {
		return t
	}
	advice := "If they pass elsewhere: here the tests have an empty home directory"
	if proc.CanConfine() {
		advice += ", and may write only to that, their copy of the tree and their temporary directory; " +
			"--write DIR allows one more"
	}
	t.Output = strings.TrimRight(t.Output, "\n") + "\n" + advice + "."
	return t
}

func (t *Trial) with(v verdict.Verdict) []Test {
	return slices.DeleteFunc(slices.Clone(t.Tests), func(each Test) bool { return each.Verdict != v })
}

// Killers returns the tests that failed. A parent's own failure counts only if
// there is no other, for the mutant has not survived it.
func (t *Trial) Killers() []Test {
	if t.Fate != "" {
		return nil
	}
	failed := t.with(verdict.Fail)
	leaves := slices.DeleteFunc(slices.Clone(failed), func(each Test) bool { return each.Parent })
	if len(leaves) > 0 {
		return leaves
	}
	return failed
}

// Decided reports whether the mutant did not survive t.
func (t *Trial) Decided() bool { return t.Fate != "" || len(t.Killers()) > 0 }

// Confirmed makes a trial, and if a test fails in it, a second one that must confirm that.
func Confirmed(try func() (*Trial, error)) (*Trial, error) {
	first, err := try()
	if err != nil || len(first.Killers()) == 0 {
		return first, err
	}
	again, err := try()
	if err != nil {
		return nil, err
	}
	return first.Confirm(again), nil
}

// Confirm returns t with only those failures that happened again in a second trial
// of the same mutant. If that one gave no verdicts, it is the result.
func (t *Trial) Confirm(again *Trial) *Trial {
	if again.Fate != "" {
		return again
	}
	verdicts, failedTops := map[string]verdict.Verdict{}, map[[2]string]bool{}
	for _, each := range again.Tests {
		// Of several runs of one test, the worst counts.
		if earlier, ran := verdicts[each.Path()]; !ran || each.Verdict < earlier {
			verdicts[each.Path()] = each.Verdict
		}
		if each.Verdict == verdict.Fail {
			failedTops[[2]string{each.Package, each.Top()}] = true
		}
	}
	confirmed := *t
	confirmed.Tests = slices.Clone(t.Tests)
	var flaky []string
	for i, each := range confirmed.Tests {
		second, ran := verdicts[each.Path()]
		// Subtests in random order, or with random names, need not come up again
		// before a sibling ends the run. Their top-level test then speaks for them.
		failedAgain := ran && second == verdict.Fail || !ran && failedTops[[2]string{each.Package, each.Top()}]
		if each.Verdict == verdict.Fail && !failedAgain {
			confirmed.Tests[i].Verdict = verdict.Pass
			flaky = append(flaky, each.Name)
		}
	}
	if !confirmed.Decided() {
		confirmed.Flaky = true
		slices.Sort(flaky)
		confirmed.Cause = "a failure that does not repeat is no kill: " + Few(flaky)
	}
	return &confirmed
}

// Explanation says why t is no pass.
func (t *Trial) Explanation() string { return strings.TrimSpace(t.Cause + "\n" + t.Output) }

// result returns the fate of m, whose trial t is.
func (t *Trial) result(m *Mutant, names *roster) Result {
	r := Result{Mutant: m, Fate: t.Fate}
	switch killers, held := t.Killers(), t.with(verdict.Hold); {
	case t.Fate != "":
		r.Detail = t.Explanation()
	case len(killers) > 0:
		r.Fate, r.KilledBy = Killed, names.of(killers)
	case len(held) > 0:
		r.Fate, r.Detail = Survived, "a hold is no kill: "+strings.Join(names.of(held), ", ")
	default:
		r.Fate, r.Detail = Survived, t.Cause
	}
	return r
}
