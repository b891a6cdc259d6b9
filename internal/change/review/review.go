// Package review loads pending changes, sorts them into groups, and accepts or
// rejects them. What it shows of a change is always worked out from the file as it
// is and as it would be, and never taken from the change itself.
package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A Format is a kind of file that changes can edit.
type Format struct {
	Editor change.Editor
	Divide outcome.Divider // nil if a part is accepted only as a whole
	// Suffixes end the names of the only files that an untrusted change may edit so.
	Suffixes []string
}

// Options say what to review.
type Options struct {
	Checkout
	Others    []Checkout // whose changes are reviewed too; all are named from the first
	Untrusted bool       // they come from elsewhere
	Formats   map[string]Format
	Paths     []string // if set, only changes at or under these absolute paths
}

// A Checkout is a tree that has pending changes of its own.
type Checkout struct {
	Root string // absolute
	Dir  string // where its changes are
}

// A pending is an edit that a run has saved.
type pending struct {
	change.Edit
	file     string // the slash path of Edit.Path from the checkout of the review
	checkout Checkout
	stored   []string // its files; the same edit may have come from several jobs
	unusable error    // why it cannot be accepted

	whole  string   // New, before any piece was rejected
	pieces []*piece // there is at least one
}

// A piece is what one command, step or section has of a pending edit.
type piece struct {
	outcome.Piece
	of       *pending
	decision decision
}

// A Change is what one case has in a group: all of its pieces with the same edits. It
// may also stand for a case whose edits are unusable, or that has failed without any.
type Change struct {
	Case       string
	File       string             // the first that it edits, as a slash path from the checkout
	Mismatches []outcome.Mismatch // of each piece as it is with the piece as it would be
	Unusable   error              // why it cannot be accepted; there are then no Mismatches

	of     caseID
	pieces []*piece
}

// A caseID tells cases apart, of which several suites may each have one of a name.
type caseID struct{ name, path string }

// A Group is the changes that have the same word-level edits.
type Group struct {
	ID string // a digest of its changes, so it never stands for one that was not seen
	outcome.Likeness
	Changes []*Change
}

// A Review is the changes that were pending when it was loaded.
type Review struct {
	Groups   []*Group  // the rare ones last
	Unusable []*Change // stale ones, for the most part
	Failures []*Change // cases that fail, and have left no change that would mend them

	opts   Options
	byCase map[string][]*pending
}

// Load reads the pending changes. It refuses an untrusted directory as a whole if
// any of its changes reaches for what no test run would.
func Load(opts Options) (*Review, error) {
	r := &Review{opts: opts, byCase: map[string][]*pending{}}
	var all []*pending
	for _, checkout := range append([]Checkout{opts.Checkout}, opts.Others...) {
		found, err := r.read(checkout)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	var usable, unusable, failures []*pending
	sources := newSourceCache()
	for _, ofFile := range byFile(all) {
		if ofFile[0].Format == change.FailureFormat {
			failures = append(failures, slices.DeleteFunc(ofFile, hasLostItsCase)...)
			continue
		}
		for _, p := range r.examine(ofFile, sources) {
			r.byCase[p.Case] = append(r.byCase[p.Case], p)
			if p.unusable == nil {
				usable = append(usable, p)
			} else {
				unusable = append(unusable, p)
			}
		}
	}
	r.Unusable, r.Failures = r.casesOf(unusable), r.casesOf(failures)
	r.group(usable)
	return r, nil
}

// hasLostItsCase reports whether a failure is of a file that is gone, and so will never be run again.
func hasLostItsCase(p *pending) bool {
	return slices.ContainsFunc(p.Sources, func(s change.Source) bool {
		_, err := os.Lstat(s.Path)
		return err != nil
	})
}

// byFile returns the edits of each file, in the order of files and then of parts.
func byFile(all []*pending) (files [][]*pending) {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *pending) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.Format, b.Format), cmp.Compare(a.Part, b.Part))
	})
	for len(all) > 0 {
		n := 1
		for n < len(all) && all[n].file == all[0].file && all[n].Format == all[0].Format {
			n++
		}
		files, all = append(files, all[:n:n]), all[n:]
	}
	return files
}

// caseOf returns the same for a script's two edits: of its transcript, and of the script,
// which is the source of that.
func (r *Review) caseOf(p *pending) caseID {
	isRaw := p.Format == change.WholeFormat || p.Format == change.StatusFormat
	if len(p.Sources) > 0 && isRaw { // a case may have several such files
		return caseID{p.Case, p.Sources[0].Path}
	}
	if len(p.Sources) > 0 {
		for _, other := range r.byCase[p.Case] {
			if other.Path == p.Sources[0].Path {
				return caseID{p.Case, other.Path}
			}
		}
	}
	return caseID{p.Case, p.Path}
}

// casesOf returns a Change for each case of edits that are not to be applied.
func (r *Review) casesOf(all []*pending) (changes []*Change) {
	byID := map[caseID]*Change{}
	for _, p := range all {
		id := r.caseOf(p)
		if byID[id] == nil {
			byID[id] = &Change{Case: p.Case, File: p.file, Unusable: p.unusable, of: id}
			changes = append(changes, byID[id])
		}
		p.pieces = []*piece{{Piece: outcome.Piece{Mismatch: new(outcome.Mismatch)}, of: p}}
		byID[id].pieces = append(byID[id].pieces, p.pieces...)
	}
	return changes
}

func (r *Review) group(all []*pending) {
	var cases []caseID
	pieces := map[caseID][]*piece{}
	for _, p := range all {
		id := r.caseOf(p)
		if pieces[id] == nil {
			cases = append(cases, id)
		}
		pieces[id] = append(pieces[id], p.undecided()...)
	}
	var groups outcome.Groups
	entered := make([][]*outcome.Group, len(cases)) // the group of each piece of each case
	for i, id := range cases {
		mismatches, flips := make([]outcome.Mismatch, len(pieces[id])), false
		for j, piece := range pieces[id] {
			mismatches[j], flips = *piece.Mismatch, flips || piece.of.FlipsStatus
		}
		entered[i] = groups.Add(id.name, outcome.LikenessesOf(mismatches, flips))
	}
	sorted, listedAs := groups.Sorted()
	members := map[*outcome.Group][]*Change{}
	for i, id := range cases {
		for j, piece := range pieces[id] {
			group := listedAs[entered[i][j]]
			if n := len(members[group]); n == 0 || members[group][n-1].of != id {
				members[group] = append(members[group], &Change{Case: id.name, File: piece.of.file, of: id})
			}
			c := members[group][len(members[group])-1]
			c.pieces, c.Mismatches = append(c.pieces, piece), append(c.Mismatches, *piece.Mismatch)
		}
	}
	for _, group := range sorted {
		r.Groups = append(r.Groups, &Group{ID: idOf(members[group]), Likeness: group.Likeness, Changes: members[group]})
	}
}

// idOf is the same in every clone, since it has no absolute path in it. It outlasts a
// decision on other pieces of the same files.
func idOf(changes []*Change) string {
	h := sha256.New()
	for _, c := range changes {
		for _, p := range c.pieces {
			fmt.Fprintf(h, "%q %q %d %d %s%s", p.of.file, p.of.Part, len(p.Old), len(p.New), p.Old, p.New)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:6])
}

// Left returns how many changes are pending, usable or not.
func (r *Review) Left() int {
	left := len(r.Unusable)
	for _, g := range r.Groups {
		left += len(g.Changes)
	}
	return left
}

// Cases returns how many cases have those changes.
func (r *Review) Cases() int {
	cases := map[caseID]bool{}
	for _, c := range slices.Concat(r.usable(), r.Unusable) {
		cases[c.of] = true
	}
	return len(cases)
}

func (r *Review) usable() (all []*Change) {
	for _, g := range r.Groups {
		all = append(all, g.Changes...)
	}
	return all
}
