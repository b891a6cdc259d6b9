// Package review loads pending changes, sorts them into groups, and accepts or
// rejects them. What it shows of a change is always worked out from the file as it
// is and as it would be, and never taken from the change itself.
package review

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A Format is a kind of file that changes can edit.
type Format struct {
	Editor change.Editor
	// Suffixes end the names of the only files that an untrusted change may edit so.
	Suffixes []string
}

// Options say what to review.
type Options struct {
	Root      string // the checkout, absolute
	Dir       string // where the changes are
	Untrusted bool   // they come from elsewhere
	Formats   map[string]Format
	Paths     []string // if set, only changes at or under these absolute paths
}

// A Change is one pending change.
type Change struct {
	change.Edit
	File     string           // the slash path of Edit.Path from the checkout
	Mismatch outcome.Mismatch // of the part as it is with the part as it would be
	Unusable error            // why it cannot be accepted; Mismatch is then not set

	stored []string // its files; the same change may have come from several jobs
}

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

	opts Options
}

// Load reads the pending changes. It refuses an untrusted directory as a whole if
// any of its changes reaches for what no test run would.
func Load(opts Options) (*Review, error) {
	r := &Review{opts: opts}
	changes, err := r.read()
	if err != nil {
		return nil, err
	}
	var usable []*Change
	for _, ofFile := range byFile(changes) {
		for _, c := range r.examine(ofFile) {
			if c.Unusable == nil {
				usable = append(usable, c)
			} else {
				r.Unusable = append(r.Unusable, c)
			}
		}
	}
	r.group(usable)
	return r, nil
}

// byFile returns the changes of each file, in the order of files and then of parts.
func byFile(changes []*Change) (files [][]*Change) {
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Format, b.Format), cmp.Compare(a.Part, b.Part))
	})
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && changes[n].File == changes[0].File && changes[n].Format == changes[0].Format {
			n++
		}
		files, changes = append(files, changes[:n:n]), changes[n:]
	}
	return files
}

func editsOf(changes []*Change) []change.Edit {
	edits := make([]change.Edit, len(changes))
	for i, c := range changes {
		edits[i] = c.Edit
	}
	return edits
}

func (r *Review) group(changes []*Change) {
	var groups outcome.Groups
	members := map[*outcome.Group][]*Change{}
	for _, c := range changes {
		group := groups.Add(c.Case, outcome.LikenessOf([]outcome.Mismatch{c.Mismatch}, c.FlipsStatus))
		members[group] = append(members[group], c)
	}
	for _, group := range groups.Sorted() {
		r.Groups = append(r.Groups, &Group{ID: idOf(members[group]), Likeness: group.Likeness, Changes: members[group]})
	}
}

// idOf is the same in every clone, since it has no absolute path in it.
func idOf(changes []*Change) string {
	h := sha256.New()
	for _, c := range changes {
		fmt.Fprintf(h, "%q %q %q %d %s", c.File, c.Part, c.Old, len(c.New), c.New)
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

// Accept applies changes, and returns those that it could. Each file is replaced
// whole or not at all, so an accept that is killed can simply be repeated.
func (r *Review) Accept(changes []*Change) (accepted []*Change, err error) {
	for _, ofFile := range byFile(changes) {
		if fileErr := r.apply(ofFile); fileErr != nil {
			err = errors.Join(err, fmt.Errorf("%s is not changed: %w", ofFile[0].File, fileErr))
			continue
		}
		accepted = append(accepted, ofFile...)
		if !r.opts.Untrusted { // another clone may want the same directory
			err = errors.Join(err, r.Reject(ofFile))
		}
	}
	return accepted, err
}

// apply checks again what Load did, since a reviewer may have taken an hour.
func (r *Review) apply(changes []*Change) error {
	sources := newSourceCache()
	for _, c := range changes {
		if err := cmp.Or(c.Unusable, r.confine(c), sources.check(c, r.opts.Root)); err != nil {
			return err
		}
	}
	return change.Apply(r.opts.Formats[changes[0].Format].Editor, editsOf(changes))
}

// Reject forgets changes. The next run of their cases makes them again.
func (r *Review) Reject(changes []*Change) (err error) {
	for _, c := range changes {
		for _, file := range c.stored {
			err = errors.Join(err, change.RemovePending(file, r.opts.Dir))
		}
	}
	return err
}

// All stands for every change in a Decide.
const All = "all"

// Decide returns the changes that the names stand for. A name is a group's id, a
// case's name or All, and where two have a change in common the narrower one wins.
func (r *Review) Decide(accept, reject []string) (accepted, rejected []*Change, err error) {
	type decision struct {
		accept bool
		rank   rank
	}
	decisions := map[*Change]decision{}
	for i, name := range slices.Concat(accept, reject) {
		this := decision{accept: i < len(accept)}
		var changes []*Change
		changes, this.rank, err = r.named(name, this.accept)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range changes {
			earlier, decided := decisions[c]
			if decided && earlier.rank == this.rank && earlier.accept != this.accept {
				return nil, nil, fmt.Errorf("%s is to be both accepted and rejected", name)
			}
			if !decided || this.rank > earlier.rank {
				decisions[c] = this
			}
		}
	}
	for c, decided := range decisions {
		if decided.accept {
			accepted = append(accepted, c)
		} else {
			rejected = append(rejected, c)
		}
	}
	return accepted, rejected, nil
}

// A rank says how narrowly a name picks its changes.
type rank uint8

const (
	byAll rank = iota
	byID
	byCase
)

func (r *Review) named(name string, toAccept bool) ([]*Change, rank, error) {
	var all []*Change
	for _, g := range r.Groups {
		if g.ID == name {
			return g.Changes, byID, nil
		}
		// A status that flips is likelier to be a bug, so it has to be asked for.
		if name != All || !toAccept || !g.Flips {
			all = append(all, g.Changes...)
		}
	}
	if name != All || !toAccept {
		all = append(all, r.Unusable...)
	}
	if name == All {
		return all, byAll, nil
	}
	changes, err := casesNamed(all, name)
	return changes, byCase, err
}

// casesNamed finds a case by the name in a report, else by its own name alone.
func casesNamed(all []*Change, name string) ([]*Change, error) {
	other := func(c *Change) bool { return c.Case != name }
	found := slices.DeleteFunc(slices.Clone(all), other)
	if len(found) == 0 {
		found = slices.DeleteFunc(all, func(c *Change) bool { return !strings.HasSuffix(c.Case, "/"+name) })
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no pending change has the id or the case %q; "+
			"an id changes with its group's changes, so list them again", name)
	}
	// One case may change several files, but those lie together.
	for _, c := range found {
		if c.Case != found[0].Case || filepath.Dir(c.Path) != filepath.Dir(found[0].Path) {
			return nil, fmt.Errorf("%q names cases of both %s and %s; "+
				"give the whole name, or one of those files as a PATH", name, found[0].File, c.File)
		}
	}
	return found, nil
}
