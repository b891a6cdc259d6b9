package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A weight orders the records of one leaf and host, of which shards, reruns and
// restored caches can leave several. The heaviest decides.
type weight int

const (
	missing weight = iota
	stale          // it speaks of other sources
	held           // it says nothing for the commit, and nothing against it
	reused         // a pass that ran at another commit
	passed
	doubted // a hold that no pass makes up for: the leaf failed here, or may have
	failed
	altered
)

// cure ends each cause that a run in a fresh checkout does away with.
const cure = "run tri gate --clean"

// weigh says what one record proves. A record of an earlier version lacks what
// some rules ask for, and so has the verdict that its own release gave it.
func (v *verifier) weigh(leaf *plan.Leaf, f finding) (weight, verdict.Verdict, string) {
	r := f.record
	// 1. Damage is never outranked.
	if f.damage != nil {
		return altered, verdict.Fail, f.damage.Error()
	}
	// 2. A record of other sources counts only where there is no other, unless it made them other itself.
	if mismatch := v.mismatch(leaf, r); mismatch != "" {
		if r.Verdict == verdict.Pass {
			return stale, verdict.Fail, mismatch
		}
		w := stale
		if v.dirtiedTheCommit(leaf, r) && r.Verdict == verdict.Fail {
			w = failed
		} else if v.dirtiedTheCommit(leaf, r) && r.Suspect != "" {
			w = doubted
		}
		return w, r.Verdict, r.Cause + "; " + mismatch
	}
	// 3. A failure at this commit stays one, whatever passed elsewhere or later.
	if r.Verdict == verdict.Fail {
		return failed, r.Verdict, r.Cause
	}
	if cause := doubt(r); cause != "" {
		return doubted, verdict.Hold, cause
	}
	// 4. Any other hold leaves it to another run.
	if r.Verdict == verdict.Hold {
		return held, r.Verdict, r.Cause
	}
	// 5. A pass has to rest on the commit alone.
	if result, cause := v.agreement(leaf, r); result != verdict.Pass {
		return stale, result, cause
	}
	if cause := v.shortfall(leaf, r); cause != "" {
		return held, verdict.Hold, cause
	}
	if !r.IsFresh() {
		return reused, verdict.Pass, ""
	}
	return passed, verdict.Pass, ""
}

// dirtiedTheCommit reports whether r is of this commit but for what changed while it ran,
// as with a leaf that generates files and then fails because they differ.
func (v *verifier) dirtiedTheCommit(leaf *plan.Leaf, r *record.Record) bool {
	if r.Version < record.Strict || r.Ran == nil || !slices.Equal(r.Changes, r.Ran.Modified) {
		return false
	}
	atStart := *r
	atStart.Dirty = false
	return v.mismatch(leaf, &atStart) == ""
}

// isElsewhere reports whether r is known to be of a plan in another directory. Two
// modules of a repository may well have plans of the same text.
func (v *verifier) isElsewhere(r *record.Record) bool {
	return r.Dir != "" && v.place != "" && r.Dir != v.place
}

// doubt says why a pass or a hold may hide a failure, or returns "".
func doubt(r *record.Record) string {
	switch {
	case r.Flaky != "" && r.Version >= record.Strict:
		return "flaky: it passed only after it had failed (" + r.Flaky + ")"
	case r.Suspect != "" && r.Suspect != r.Cause:
		return r.Cause + "; it is in doubt: " + r.Suspect
	}
	return r.Suspect
}

// shortfall says why a pass need not be one in a fresh clone, or returns "".
func (v *verifier) shortfall(leaf *plan.Leaf, r *record.Record) string {
	flags := slices.DeleteFunc(strings.Fields(r.GOFLAGS), func(flag string) bool { return !heldInV1.MatchString(flag) })
	if cause := narrowed(leaf, flags); cause != "" {
		return cause
	}
	if r.Ran != nil && len(r.Ran.Ignored) > 0 {
		return v.beside(r.Ran.Ignored)
	}
	if r.IsFresh() {
		return ""
	}
	if r.Narrowed {
		return Reuse(r) + ", and its `inputs` leave out files: " + cure
	}
	if v.fresh {
		return Reuse(r) + ": " + cure
	}
	return ""
}

// heldInV1 matches the GOFLAGS for which a stored pass holds. Only version 1 let a leaf pass with them.
// A leaf that runs now holds for more, but a stored receipt keeps its verdict.
var heldInV1 = regexp.MustCompile(`^['"]?--?(test\.)?` +
	`((run|skip|list|exec|toolexec|vettool|overlay|modfile)=.|(short|n|c)(['"]?$|=[1tT])|count=0+['"]?$)`)

// beside returns the cause of the hold of a pass that ran beside what a clone lacks.
func (v *verifier) beside(ignored []string) string {
	if i := slices.IndexFunc(ignored, func(name string) bool { return strings.Contains(name, leadsTo) }); i >= 0 {
		return fmt.Sprintf("a path in the commit leads out of any clone (%s): "+
			"make it relative and keep it inside, or account for its target in `inputs`", ignored[i])
	}
	first := strings.TrimSuffix(ignored[0], "/")
	cause := fmt.Sprintf("it ran beside ignored files (%s): %s, or account for them, as with %s in `inputs`",
		strings.Join(ignored, ", "), cure, strconv.Quote("!"+globEscaper.Replace(first)))
	for _, other := range v.plan.Leaves {
		if v.sources.Matcher(other.Evidence).Touches(v.sources.Abs(first)) {
			return cause + "; if it reads the evidence of " + other.Name + ", add that to its `needs`"
		}
	}
	return cause
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`, `}`, `\}`)

// Reuse says where the command of a receipt that is not fresh ran.
func Reuse(r *record.Record) string {
	switch {
	case r.Ran == nil:
		return "a receipt of version 1 does not say at which commit it ran"
	case r.Ran.Commit == "":
		return "reused from a run outside a git commit"
	case r.Ran.Dirty:
		return fmt.Sprintf("reused from a run in a dirty tree at %.12s", r.Ran.Commit)
	}
	return fmt.Sprintf("reused from a run at %.12s", r.Ran.Commit)
}

// mismatch says why r is not about this leaf at this commit, or returns "".
func (v *verifier) mismatch(leaf *plan.Leaf, r *record.Record) string {
	switch keys := changedKeys(r.Leaf, leaf); {
	case r.GitError != "":
		return "its commit is unknown: " + r.GitError
	case r.Commit == "":
		return "it ran outside a git commit"
	case r.Commit != v.Commit:
		return fmt.Sprintf("it ran at commit %.12s, not %.12s", r.Commit, v.Commit)
	case v.isElsewhere(r):
		return fmt.Sprintf("it ran for the plan in %q, not in %q", r.Dir, v.place)
	case r.Dirty && isDirtyAnywhere(r):
		return "it ran in a dirty tree: " + strings.Join(r.Changes, ", ")
	case r.Dirty:
		return "it ran in a dirty tree: " + strings.Join(r.Changes, ", ") + "; " + cure
	case keys != "":
		return "it ran with another " + keys + " than this plan declares"
	case r.Plan != v.planDigest:
		// Else an edit that drops a leaf from the plan would drop it from the release.
		return "it ran under another plan than this one"
	}
	return ""
}

// isDirtyAnywhere reports whether a fresh checkout would not cure what made r dirty.
func isDirtyAnywhere(r *record.Record) bool {
	isUnpushed := func(change string) bool { return strings.HasSuffix(change, tree.Unpushed) }
	return r.Ran != nil && len(r.Ran.Modified) > 0 || slices.ContainsFunc(r.Changes, isUnpushed)
}

// agreement checks that the evidence which r was given is that of a receipt
// from the same host, for each leaf that it needs. Any one will do: a leaf that
// two shards need runs in both, and need not write the same bytes.
func (v *verifier) agreement(leaf *plan.Leaf, r *record.Record) (_ verdict.Verdict, cause string) {
	if r.Ran == nil {
		return verdict.Pass, "" // version 1 does not record it
	}
	for _, need := range v.plan.Needs(leaf) {
		if len(need.Evidence) == 0 {
			continue
		}
		receipts := slices.DeleteFunc(slices.Clone(v.found[need.Name]), func(f finding) bool {
			return f.damage != nil || f.record.Verdict != verdict.Pass || f.record.Host != r.Host || v.mismatch(need, f.record) != ""
		})
		given := slices.IndexFunc(r.Needs, func(n record.Need) bool { return n.Leaf == need.Name })
		isGiven := func(f finding) bool { return slices.Equal(f.record.Evidence, r.Needs[given].Evidence) }
		isSound := func(f finding) bool { return isGiven(f) && v.shortfall(need, f.record) == "" }
		switch {
		case len(receipts) == 0:
			return verdict.Hold, fmt.Sprintf("it needs %s, which has no receipt from this host", need.Name)
		case given < 0:
			return verdict.Fail, fmt.Sprintf("it ran before %s, which it needs", need.Name)
		case !slices.ContainsFunc(receipts, isGiven):
			return verdict.Fail, fmt.Sprintf("it ran on other evidence than the receipt of %s has", need.Name)
		case r.Version >= record.Strict && !slices.ContainsFunc(receipts, isSound):
			return verdict.Hold, fmt.Sprintf("it needs %s, whose receipt from this host holds: %s", need.Name, cure)
		}
	}
	return verdict.Pass, ""
}
