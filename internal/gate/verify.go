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
	"github.com/trigate/trigate/internal/verdict"
)

// A Verification is what the receipts prove about one commit.
type Verification struct {
	Commit string
	// Outcomes has one for each leaf on each of its hosts, and then one for
	// each thing that should have held receipts and could not be read.
	Outcomes []Outcome
}

// Verify holds the records found below dirs to the leaves, at a commit that git can resolve.
func Verify(p *plan.Plan, leaves []*plan.Leaf, dirs []string, revision string) (*Verification, error) {
	commit, err := tree.New(p.Dir).Resolve(revision)
	if err != nil {
		return nil, err
	}
	v := verifier{commit: commit, planDigest: p.Digest(), leaves: map[string]*plan.Leaf{}, found: map[string][]finding{}}
	for _, leaf := range leaves {
		v.leaves[leaf.Name] = leaf
	}
	for _, dir := range dirs {
		v.collect(dir)
	}
	var outcomes []Outcome
	for _, leaf := range leaves {
		if len(leaf.Hosts) == 0 {
			outcomes = append(outcomes, v.judge(leaf, ""))
		}
		for _, host := range leaf.Hosts {
			outcomes = append(outcomes, v.judge(leaf, host))
		}
	}
	return &Verification{Commit: commit, Outcomes: append(outcomes, v.unreadable...)}, nil
}

type verifier struct {
	commit, planDigest string
	leaves             map[string]*plan.Leaf // by name
	found              map[string][]finding  // by the leaf's name
	unreadable         []Outcome
}

// A finding is a record, and what is wrong with it or with the files it vouches for.
type finding struct {
	folder record.Folder
	record *record.Record
	damage error
}

func (v *verifier) collect(dir string) {
	unreadable := func(path string, verdict verdict.Verdict, cause error) {
		v.unreadable = append(v.unreadable, Outcome{Leaf: &plan.Leaf{Name: path}, Verdict: verdict, Cause: cause.Error()})
	}
	folders, err := record.Find(dir)
	if errors.Is(err, fs.ErrNotExist) {
		unreadable(dir, verdict.Hold, errors.New("there is no such folder of receipts"))
	} else if err != nil {
		unreadable(dir, verdict.Fail, err)
	}
	for _, folder := range folders {
		switch r, err := folder.Read(); {
		case r != nil && v.wants(r):
			v.found[r.Leaf.Name] = append(v.found[r.Leaf.Name], finding{folder, r, err})
		case r == nil, errors.Is(err, record.ErrSeal): // the edit may be to its name or its host
			unreadable(string(folder), verdict.Fail, err)
		}
	}
}

// wants reports whether r names a leaf of the target, and a host that counts for it.
func (v *verifier) wants(r *record.Record) bool {
	leaf := v.leaves[r.Leaf.Name]
	return leaf != nil && (len(leaf.Hosts) == 0 || slices.Contains(leaf.Hosts, r.Host))
}

// A weight orders the records of one leaf and host, of which shards, reruns and
// restored caches can leave several. The heaviest decides.
type weight int

const (
	missing weight = iota
	stale          // it speaks of other sources
	held
	passed
	failed
	altered
)

// judge settles a leaf on a host, or on any host if that is "".
func (v *verifier) judge(leaf *plan.Leaf, host string) Outcome {
	outcome, heaviest := Outcome{Leaf: leaf, Host: host, Verdict: verdict.Hold, Cause: "no receipt"}, missing
	for _, f := range v.found[leaf.Name] {
		if host != "" && f.record.Host != host {
			continue
		}
		if w, result, cause := v.weigh(leaf, f); w > heaviest {
			heaviest = w
			outcome = Outcome{Leaf: leaf, Host: f.record.Host, Verdict: result, Cause: cause, Record: f.record, Folder: f.folder}
		}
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
	}
	return [...]weight{verdict.Fail: failed, verdict.Hold: held, verdict.Pass: passed}[r.Verdict], r.Verdict, r.Cause
}

// mismatch says why r is not about this leaf at this commit, or returns "".
func (v *verifier) mismatch(leaf *plan.Leaf, r *record.Record) string {
	switch keys := changedKeys(r.Leaf, leaf); {
	case r.Commit == "":
		return "it ran outside a git commit"
	case r.Commit != v.commit:
		return fmt.Sprintf("it ran at commit %.12s, not %.12s", r.Commit, v.commit)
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
