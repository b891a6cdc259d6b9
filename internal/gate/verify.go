package gate

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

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
	sources := tree.New(p.Dir)
	commit, err := sources.Resolve(proof.Revision)
	if err != nil {
		return nil, err
	}
	v := verifier{
		Verification: Verification{Commit: commit}, plan: p, planDigest: p.Digest(), fresh: proof.Fresh,
		sources: sources, place: sources.Place(), asked: map[string]*plan.Leaf{}, found: map[string][]finding{},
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
	sources    *tree.Tree
	place      string // of the plan in its repository, or ""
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
		if (r.Verdict == verdict.Fail || r.Suspect != "") && !v.wants(r) {
			o := Outcome{Leaf: r.Leaf, Host: r.Host, Verdict: r.Verdict, Cause: r.Cause, Record: r, RunDir: dir}
			o.Cause = cmp.Or(doubt(r), o.Cause)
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
	if outcome.Verdict == verdict.Pass {
		if cause := v.pastFailure(leaf, host); cause != "" {
			outcome.Verdict, outcome.Flaky = verdict.Hold, cause
			outcome.Cause = "flaky: another run at this commit failed (" + cause + ")"
		}
	}
	switch {
	case outcome.Verdict == verdict.Pass:
		outcome.Flaky = flaky
	case heaviest == doubted && outcome.Record.Flaky != "":
		outcome.Flaky = outcome.Record.Flaky
	case (heaviest == failed || heaviest == doubted) && passedOn[outcome.Host]:
		outcome.Flaky = outcome.Cause
	}
	return outcome
}

// pastFailure returns why the leaf failed at this commit in a run whose record a later one has replaced, or "".
func (v *verifier) pastFailure(leaf *plan.Leaf, host string) (cause string) {
	for _, f := range v.found[leaf.Name] {
		if !v.isElsewhere(f.record) {
			cause = cmp.Or(cause, f.dir.Store().Failure(host, leaf.Name, trialAt(leaf, v.Commit)))
		}
	}
	return cause
}
