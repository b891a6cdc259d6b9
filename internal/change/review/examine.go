package review

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
)

// A sourceCache has the digest of each case file that was read, since one may have
// many cases. That of a file which cannot be read is "".
type sourceCache struct {
	digests map[string]string
	inputs  change.Inputs
}

func newSourceCache() *sourceCache { return &sourceCache{digests: map[string]string{}} }

func (s *sourceCache) check(c *Change, root string) error {
	for _, source := range c.Sources {
		digest, known := s.digests[source.Path]
		if !known {
			if content, err := change.Read(source.Path); err == nil && content != nil {
				digest = change.SourceDigest(content)
			}
			s.digests[source.Path] = digest
		}
		if digest == "" || !slices.Contains(c.Sources, change.Source{Path: source.Path, Digest: digest}) {
			return fmt.Errorf("%s: %w", relative(root, source.Path), change.ErrStale)
		}
	}
	return s.inputs.Check(c.Inputs, root)
}

// A target is a file that changes are to edit, as it is now.
type target struct {
	editor  change.Editor
	path    string
	content []byte
	parts   map[string]change.Part
}

func (r *Review) open(c *Change) (t *target, err error) {
	t = &target{editor: r.opts.Formats[c.Format].Editor, path: c.Path}
	t.content, err = change.Read(c.Path)
	if err == nil {
		t.parts, err = t.editor.Parts(c.File, t.content)
	}
	return t, err
}

// after returns the parts that the file would have with the changes.
func (t *target) after(changes []*Change) (map[string]change.Part, error) {
	content, err := t.editor.Write(t.path, t.content, editsOf(changes))
	if err != nil {
		return nil, err
	}
	return t.editor.Parts(t.path, content)
}

// examine works out what the changes of one file would do. It returns them without
// those that the file already has.
func (r *Review) examine(changes []*Change) []*Change {
	changes = mergeTwins(changes)
	candidates := slices.DeleteFunc(slices.Clone(changes), func(c *Change) bool { return c.Unusable != nil })
	if len(candidates) == 0 {
		return changes
	}
	t, err := r.open(candidates[0])
	if err != nil {
		for _, c := range candidates {
			c.Unusable = err
		}
		return changes
	}

	// All at once, since a file may have 100,000; singly only to find the one that fails.
	together, togetherErr := t.after(candidates)
	sources, applied := newSourceCache(), map[*Change]bool{}
	for _, c := range candidates {
		after, err := together, togetherErr
		if err != nil && c.Fits(t.parts) {
			after, err = t.after([]*Change{c})
		}
		was, existed := t.parts[c.Part]
		switch {
		case err == nil && existed && after[c.Part].Text == was.Text:
			applied[c] = true
		case !c.Fits(t.parts):
			c.Unusable = fmt.Errorf("%s: %w", c.File, change.ErrStale)
		case err != nil:
			c.Unusable = err
		default:
			c.Unusable, c.Mismatch = sources.check(c, r.opts.Root), mismatch(c.File, was, existed, after[c.Part])
		}
	}
	return slices.DeleteFunc(changes, func(c *Change) bool { return applied[c] })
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
func mergeTwins(sorted []*Change) (merged []*Change) {
	for _, c := range sorted {
		if len(merged) == 0 || merged[len(merged)-1].Part != c.Part {
			merged = append(merged, c)
			continue
		}
		first := merged[len(merged)-1]
		first.stored, first.FlipsStatus = append(first.stored, c.stored...), first.FlipsStatus || c.FlipsStatus
		if first.New != c.New || first.Old != c.Old {
			first.Unusable = errors.New("two runs have left different results for it; " +
				"review their directories one at a time")
		}
	}
	return merged
}
