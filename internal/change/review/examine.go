package review

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A sourceCache has the digest of each case file and input that was read, since one may serve
// many cases. That of a case file which cannot be read is "".
type sourceCache struct {
	digests map[string]string
	inputs  change.Inputs
}

func newSourceCache() *sourceCache { return &sourceCache{digests: map[string]string{}} }

func (s *sourceCache) check(p *pending, root string) error {
	for _, source := range p.Sources {
		digest, known := s.digests[source.Path]
		if !known {
			if content, err := change.Read(source.Path); err == nil && content != nil {
				digest = change.SourceDigest(content)
			}
			s.digests[source.Path] = digest
		}
		if digest == "" {
			return fmt.Errorf("%s: it is gone, or cannot be read; reject the change", relative(root, source.Path))
		}
		if !slices.Contains(p.Sources, change.Source{Path: source.Path, Digest: digest}) {
			return fmt.Errorf("%s: %w", relative(root, source.Path), change.ErrStale)
		}
	}
	return s.inputs.Check(p.Inputs, root)
}

// A target is a file that changes are to edit, as it is now.
type target struct {
	editor  change.Editor
	path    string
	content []byte
	parts   map[string]change.Part
}

func (r *Review) open(p *pending) (t *target, err error) {
	t = &target{editor: r.opts.Formats[p.Format].Editor, path: p.Path}
	t.content, err = change.Read(p.Path)
	if err == nil {
		t.parts, err = t.editor.Parts(p.file, t.content)
	}
	return t, err
}

// try enters the part that each of the edits would give, or why it cannot be made. It makes
// all at once, since a file may have 100,000, and halves them only to find one that fails.
func (t *target) try(all []*pending, parts map[*pending]change.Part) {
	edits := make([]change.Edit, len(all))
	for i, p := range all {
		edits[i] = p.Edit
	}
	var after map[string]change.Part
	content, err := t.editor.Write(t.path, t.content, edits)
	if err == nil {
		after, err = t.editor.Parts(t.path, content)
	}
	if err != nil && len(all) > 1 {
		t.try(all[:len(all)/2], parts)
		t.try(all[len(all)/2:], parts)
		return
	}
	for _, p := range all {
		parts[p], p.unusable = after[p.Part], err
	}
}

// examine works out what the edits of one file would do. It returns them without
// those that the file already has.
func (r *Review) examine(all []*pending, sources *sourceCache) []*pending {
	all = mergeTwins(all)
	isUnusable := func(p *pending) bool { return p.unusable != nil }
	candidates := slices.DeleteFunc(slices.Clone(all), isUnusable)
	if len(candidates) == 0 {
		return all
	}
	t, err := r.open(candidates[0])
	applied := map[*pending]bool{}
	for _, p := range candidates {
		was, exists := t.parts[p.Part]
		applied[p] = err == nil && exists && was.AsNew() == p.New
		p.unusable = err
		if err == nil && !r.fits(p, t) {
			p.unusable = fmt.Errorf("%s: %w", p.file, change.ErrStale)
		}
	}
	candidates = slices.DeleteFunc(candidates, isUnusable)
	after := map[*pending]change.Part{}
	if len(candidates) > 0 {
		t.try(candidates, after)
	}
	for _, p := range slices.DeleteFunc(candidates, isUnusable) {
		was, exists := t.parts[p.Part]
		applied[p] = exists && was.Text == after[p].Text
		p.unusable = sources.check(p, r.opts.Root)
		p.whole = p.New
		for _, own := range r.divide(p, was, exists, after[p]) {
			p.pieces = append(p.pieces, &piece{Piece: own, of: p})
		}
	}
	return slices.DeleteFunc(all, func(p *pending) bool { return applied[p] })
}

// fits reports whether an edit's part is as it was when the case ran, or as an earlier
// review has left it.
func (r *Review) fits(p *pending, t *target) bool {
	if p.Fits(t.parts) || !r.opts.Untrusted {
		return p.Fits(t.parts)
	}
	file := p.stored[0] + restExt
	data, err := disk.Read(file, file, maxStored)
	if err != nil {
		return false
	}
	rest, err := change.Decode(data, p.checkout.Root)
	if err == nil && rest.New == p.New {
		p.Old = rest.Old
	}
	return p.Fits(t.parts)
}

// divide returns the pieces of an edit, of which at least one differs.
func (r *Review) divide(p *pending, was change.Part, exists bool, now change.Part) []outcome.Piece {
	if divide := r.opts.Formats[p.Format].Divide; divide != nil && exists {
		pieces := divide(p.file, was.Line, was.AsNew(), now.AsNew())
		if slices.ContainsFunc(pieces, func(own outcome.Piece) bool { return own.Mismatch != nil }) {
			return pieces
		}
	}
	m := mismatch(p.file, was, exists, now)
	return []outcome.Piece{{Old: was.AsNew(), New: now.AsNew(), Mismatch: &m}}
}

func mismatch(file string, was change.Part, existed bool, now change.Part) outcome.Mismatch {
	if existed {
		return outcome.Differs(file, "", was.Line, was.Text, now.Text)
	}
	if diff.IsBinary(now.Text) {
		now.Text = diff.Describe(now.Text)
	}
	return outcome.Mismatch{File: file, Missing: outcome.NoPart, Got: now.Text, Diff: diff.Compare("", now.Text)}
}

// mergeTwins makes one change of those that say the same of one part, as jobs on
// several systems leave. Where they disagree, none is right for all, so none is usable.
func mergeTwins(sorted []*pending) (merged []*pending) {
	for _, c := range sorted {
		if len(merged) == 0 || merged[len(merged)-1].Part != c.Part {
			merged = append(merged, c)
			continue
		}
		first := merged[len(merged)-1]
		first.stored, first.FlipsStatus = append(first.stored, c.stored...), first.FlipsStatus || c.FlipsStatus
		if first.New != c.New || first.Old != c.Old {
			first.unusable = errors.New("two runs have left different results for it; " +
				"review their directories one at a time")
		}
	}
	return merged
}
