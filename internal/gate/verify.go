package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Proof says what Verify is to find proof of.
type Proof struct {
	Leaves   []*plan.Leaf
	Receipts []string // the directories to search
	Revision string   // a commit that git can resolve
	Fresh    bool     // a pass that was reused from other sources is a hold
}

// A Verification is what the receipts prove about one commit.
type Verification struct {
	Commit string
	// Outcomes has one for each leaf on each of its hosts, and then one for
	// each thing that should have contained receipts and could not be read.
	Outcomes []Outcome

	// The rest has no part in the verdict.
	Unasked []string  // the plan's other leaves
	Ignored []Outcome // the failures of other leaves, and on other hosts
}

// Verify checks the records that it finds against the leaves of p.
func Verify(p *plan.Plan, proof Proof) (*Verification, error) {
	commit, err := tree.New(p.Dir).Resolve(proof.Revision)
	if err != nil {
		return nil, err
	}
	v := verifier{
		Verification: Verification{Commit: commit}, plan: p, planDigest: p.Digest(), fresh: proof.Fresh,
		asked: map[string]*plan.Leaf{}, found: map[string][]finding{},
	}
	for _, leaf := range proof.Leaves {
		v.asked[leaf.Name] = leaf
	}
	for _, dir := range proof.Receipts {
		v.collect(dir)
	}
	for _, leaf := range p.Leaves {
		if v.asked[leaf.Name] == nil {
			v.Unasked = append(v.Unasked, leaf.Name)
			continue
		}
		if len(leaf.Hosts) == 0 {
			v.Outcomes = append(v.Outcomes, v.judge(leaf, ""))
		}
		for _, host := range leaf.Hosts {
			v.Outcomes = append(v.Outcomes, v.judge(leaf, host))
		}
	}
	v.Outcomes = append(v.Outcomes, v.unreadable...)
	return &v.Verification, nil
}

type verifier struct {
	Verification
	plan       *plan.Plan
	planDigest string
	fresh      bool
	asked      map[string]*plan.Leaf // by name
	found      map[string][]finding  // by the leaf's name
	unreadable []Outcome
}

// A finding is a record, and what is wrong with it or with the files it vouches for.
type finding struct {
	dir    record.RunDir
	record *record.Record
	damage error
}

func (v *verifier) collect(root string) {
	unreadable := func(path string, verdict verdict.Verdict, cause error) {
		v.unreadable = append(v.unreadable, Outcome{Leaf: &plan.Leaf{Name: path}, Verdict: verdict, Cause: cause.Error()})
	}
	dirs, err := record.Find(root)
	if errors.Is(err, fs.ErrNotExist) {
		unreadable(root, verdict.Hold, errors.New("there is no such directory of receipts"))
	} else if err != nil {
		unreadable(root, verdict.Fail, err)
	}
	for _, dir := range dirs {
		r, err := dir.Read()
		if r == nil || !v.wants(r) && errors.Is(err, record.ErrSeal) { // the edit may be to its name or its host
			unreadable(string(dir), verdict.Fail, err)
			continue
		}
		v.found[r.Leaf.Name] = append(v.found[r.Leaf.Name], finding{dir, r, err})
		if r.Verdict == verdict.Fail && !v.wants(r) {
			o := Outcome{Leaf: r.Leaf, Host: r.Host, Cause: r.Cause, Record: r, RunDir: dir}
			if mismatch := v.mismatch(r.Leaf, r); mismatch != "" {
				o.Cause += "; " + mismatch
			}
			v.Ignored = append(v.Ignored, o)
		}
	}
}

// wants reports whether r names a leaf of the target, and a host that counts for it.
func (v *verifier) wants(r *record.Record) bool {
	leaf := v.asked[r.Leaf.Name]
	return leaf != nil && (len(leaf.Hosts) == 0 || slices.Contains(leaf.Hosts, r.Host))
}

// A weight orders the records of one leaf and host, of which shards, reruns and
// restored caches can leave several. The heaviest decides.
type weight int

const (
	missing weight = iota
	stale          // it speaks of other sources
	held
	reused // a pass that ran at another commit
	passed
	failed
	altered
)

// judge settles a leaf on a host, or on any host if that is "".
func (v *verifier) judge(leaf *plan.Leaf, host string) Outcome {
	outcome, heaviest := Outcome{Leaf: leaf, Host: host, Verdict: verdict.Hold, Cause: "no receipt"}, missing
	var flaky string
	passedOn := map[string]bool{}
	for _, f := range v.found[leaf.Name] {
		if host != "" && f.record.Host != host {
			continue
		}
		w, result, cause := v.weigh(leaf, f)
		if w > heaviest {
			heaviest = w
			outcome = Outcome{Leaf: leaf, Host: f.record.Host, Verdict: result, Cause: cause, Record: f.record, RunDir: f.dir}
		}
		if result == verdict.Pass {
			passedOn[f.record.Host] = true
			flaky = max(flaky, f.record.Flaky) // one sound run does not hide a flaky one
		}
	}
	switch {
	case outcome.Verdict == verdict.Pass:
		outcome.Flaky = flaky
	case heaviest == failed && passedOn[outcome.Host]:
		outcome.Flaky = outcome.Cause
	}
	return outcome
}

func (v *verifier) weigh(leaf *plan.Leaf, f finding) (weight, verdict.Verdict, string) {
	r := f.record
	if f.damage != nil {
		return altered, verdict.Fail, f.damage.Error()
	}
	switch mismatch := v.mismatch(leaf, r); {
	case mismatch != "" && r.Verdict == verdict.Pass:
		return stale, verdict.Fail, mismatch
	case mismatch != "":
		return stale, r.Verdict, r.Cause + "; " + mismatch
	case r.Verdict == verdict.Fail:
		return failed, r.Verdict, r.Cause
	case r.Verdict == verdict.Hold:
		return held, r.Verdict, r.Cause
	}
	if result, cause := v.agreement(leaf, r); result != verdict.Pass {
		return stale, result, cause
	}
	switch {
	case narrowed(leaf, r.GOFLAGS) != "": // version 1 let that pass
		return held, verdict.Hold, narrowed(leaf, r.GOFLAGS)
	case r.IsFresh():
		return passed, verdict.Pass, ""
	case v.fresh:
		return held, verdict.Hold, Reuse(r) + ": run tri gate --force"
	}
	return reused, verdict.Pass, ""
}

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
	case r.Dirty:
		return "it ran in a dirty tree: " + strings.Join(r.Changes, ", ")
	case keys != "":
		return "it ran with another " + keys + " than this plan declares"
	case r.Plan != v.planDigest:
		// Else an edit that drops a leaf from the plan would drop it from the release.
		return "it ran under another plan than this one"
	}
	return ""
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
		switch {
		case len(receipts) == 0:
			return verdict.Hold, fmt.Sprintf("it needs %s, which has no receipt from this host", need.Name)
		case given < 0:
			return verdict.Fail, fmt.Sprintf("it ran before %s, which it needs", need.Name)
		case !slices.ContainsFunc(receipts, func(f finding) bool { return slices.Equal(f.record.Evidence, r.Needs[given].Evidence) }):
			return verdict.Fail, fmt.Sprintf("it ran on other evidence than the receipt of %s has", need.Name)
		}
	}
	return verdict.Pass, ""
}
