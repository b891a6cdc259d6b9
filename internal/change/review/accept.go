package review

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A decision is what has become of a piece.
type decision uint8

const (
	undecided decision = iota
	accepted
	rejected
)

// undecided returns the pieces that differ, and are still pending.
func (p *pending) undecided() []*piece {
	return slices.DeleteFunc(slices.Clone(p.pieces), func(own *piece) bool {
		return own.Mismatch == nil || own.decision != undecided
	})
}

// text returns the part with the new side of the pieces that take picks.
func (p *pending) text(take func(*piece) bool) string {
	var text strings.Builder
	takesAll := true
	for _, own := range p.pieces {
		if own.Mismatch == nil || take(own) {
			text.WriteString(own.New)
		} else {
			text.WriteString(own.Old)
			takesAll = false
		}
	}
	if takesAll {
		return p.whole
	}
	return text.String()
}

// A choice is the pieces of some changes.
type choice map[*piece]bool

// choose returns the pieces of the changes, and the edits that they are of, by file.
func choose(changes []*Change) (chosen choice, files [][]*pending) {
	chosen = choice{}
	var edits []*pending
	seen := map[*pending]bool{}
	for _, c := range changes {
		for _, p := range c.pieces {
			chosen[p] = true
			if !seen[p.of] {
				edits, seen[p.of] = append(edits, p.of), true
			}
		}
	}
	return chosen, byFile(edits)
}

// edits returns the edits that accept the chosen pieces, and keep those accepted before.
func (chosen choice) edits(ofFile []*pending) []change.Edit {
	edits := make([]change.Edit, len(ofFile))
	for i, p := range ofFile {
		edits[i] = p.Edit
		edits[i].New = p.text(func(own *piece) bool { return chosen[own] || own.decision == accepted })
	}
	return edits
}

func (chosen choice) mark(p *pending, d decision) {
	for _, own := range p.pieces {
		if chosen[own] {
			own.decision = d
		}
	}
}

// Accept applies changes, and returns those that it could. Each file is replaced
// whole or not at all, so an accept that is killed can simply be repeated.
func (r *Review) Accept(changes []*Change) (done []*Change, err error) {
	chosen, files := choose(changes)
	// A Go test goes last, since it is an input of its package's other changes.
	isGo := func(ofFile []*pending) bool { return strings.HasSuffix(ofFile[0].Path, ".go") }
	others := slices.DeleteFunc(slices.Clone(files), isGo)
	files = slices.Concat(others, slices.DeleteFunc(files, func(ofFile []*pending) bool { return !isGo(ofFile) }))
	sources := newSourceCache()
	for _, ofFile := range files {
		edits := chosen.edits(ofFile)
		if fileErr := r.apply(ofFile, edits, sources); fileErr != nil {
			err = errors.Join(err, fmt.Errorf("%s is not changed: %w", ofFile[0].file, fileErr))
			continue
		}
		for _, p := range ofFile {
			chosen.mark(p, accepted)
		}
		err = errors.Join(err, r.keepTheRest(ofFile, edits))
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c *Change) bool {
		return slices.ContainsFunc(c.pieces, func(p *piece) bool { return p.decision != accepted })
	}), err
}

// apply checks again what Load did, since a reviewer may have taken an hour.
func (r *Review) apply(ofFile []*pending, edits []change.Edit, sources *sourceCache) error {
	for _, p := range ofFile {
		if err := cmp.Or(p.unusable, r.confine(p)); err != nil {
			return err
		}
		if err := sources.check(p, r.opts.Root); err != nil {
			return err
		}
	}
	return change.Apply(r.opts.Formats[ofFile[0].Format].Editor, edits)
}

// keepTheRest brings the stored edits of a file up to date with those that were made of it.
func (r *Review) keepTheRest(ofFile []*pending, made []change.Edit) (err error) {
	var now *target
	for i, p := range ofFile {
		err = errors.Join(err, r.keepFitting(p, made[i].New))
		if len(p.undecided()) == 0 {
			if !r.opts.Untrusted { // another clone may want the same directory
				err = errors.Join(err, p.remove())
			}
			continue
		}
		if now == nil {
			var openErr error
			now, openErr = r.open(p)
			if openErr != nil {
				return errors.Join(err, openErr)
			}
		}
		// If someone else has edited the part by now, the rest is stale.
		if part := now.parts[p.Part]; part.AsNew() == made[i].New {
			p.Old = part.Digest()
			err = errors.Join(err, r.saveRest(p))
		}
	}
	return err
}

// keepFitting lets the other edits of a case fit its file, of which a part has been accepted.
func (r *Review) keepFitting(own *pending, content string) (err error) {
	if own.Part != "" { // the content is not the file's
		return nil
	}
	for _, p := range r.byCase[own.Case] {
		isOwnFile := func(s change.Source) bool { return s.Path == own.Path }
		if p == own || p.unusable != nil || !slices.ContainsFunc(p.Sources, isOwnFile) || len(p.undecided()) == 0 {
			continue
		}
		now := change.Source{Path: own.Path, Digest: change.SourceDigest([]byte(content))}
		if !slices.Contains(p.Sources, now) {
			p.Sources = append(p.Sources, now)
			err = errors.Join(err, p.save())
		}
	}
	return err
}

// restExt ends the name of the file that has what is left of an untrusted edit once a part of it
// is accepted here. The edit's own file stays for other clones, and this one counts only beside it.
const restExt = ".rest"

func (r *Review) saveRest(p *pending) error {
	if !r.opts.Untrusted {
		return p.save()
	}
	if err := change.SaveAs(p.stored[0]+restExt, &p.Edit, p.checkout.Root); err != nil {
		return fmt.Errorf("the other changes of %s are stale now, as they cannot be saved: %w", p.Case, err)
	}
	return nil
}

// save writes the edit in place of its files.
func (p *pending) save() error {
	err := change.SaveAs(p.stored[0], &p.Edit, p.checkout.Root)
	for _, twin := range p.stored[1:] {
		err = errors.Join(err, change.RemovePending(twin, p.checkout.Dir))
	}
	p.stored = p.stored[:1]
	return err
}

func (p *pending) remove() (err error) {
	for _, file := range p.stored {
		err = errors.Join(err, change.RemovePending(file, p.checkout.Dir))
	}
	return err
}

// Reject forgets changes. The next run of their cases makes them again.
func (r *Review) Reject(changes []*Change) (err error) {
	chosen, files := choose(changes)
	for _, p := range slices.Concat(files...) {
		chosen.mark(p, rejected)
		rest := p.undecided()
		if len(rest) == 0 {
			err = errors.Join(err, p.remove())
			continue
		}
		p.New = p.text(func(own *piece) bool { return own.decision != rejected })
		p.FlipsStatus = p.FlipsStatus && slices.ContainsFunc(rest, func(own *piece) bool {
			return slices.ContainsFunc(own.Mismatch.Units, outcome.Unit.Flips)
		})
		err = errors.Join(err, p.save())
	}
	return err
}
