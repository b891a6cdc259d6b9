package review

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/sys/disk"
)

// maxStored bounds a change's file. It leaves room for the largest output in Base64.
const maxStored = 1 << 30

// read returns the selected edits of a checkout, in any order.
func (r *Review) read(checkout Checkout) (changes []*pending, err error) {
	dir := checkout.Dir
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && !r.opts.Untrusted {
		return nil, nil // no run has failed here
	}
	// The separator makes it enter a directory that is itself a link. It follows no other.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		var p *pending
		isOurs := strings.HasSuffix(file, change.Ext) || strings.HasSuffix(file, change.FailureExt)
		if err == nil && entry.Type().IsRegular() && isOurs {
			p, err = r.readOne(checkout, file)
		}
		if p != nil && r.selects(p) {
			changes = append(changes, p)
		}
		if errors.Is(err, fs.ErrNotExist) && !r.opts.Untrusted { // a run has just cleared it
			return nil
		}
		return err
	})
	if err != nil && r.opts.Untrusted {
		err = fmt.Errorf("%s is refused, and nothing is changed: %w", dir, err)
	}
	return changes, err
}

func (r *Review) readOne(checkout Checkout, file string) (*pending, error) {
	data, err := disk.Read(file, file, maxStored)
	if err != nil {
		return nil, err
	}
	p := &pending{checkout: checkout, stored: []string{file}}
	p.Edit, err = change.Decode(data, checkout.Root)
	if err == nil {
		p.file = relative(r.opts.Root, p.Path)
		err = r.confine(p)
	}
	if err == nil && p.Format == change.FailureFormat {
		p.unusable = errors.New("its case fails in a way that no change mends")
		return p, nil
	}
	switch _, known := r.opts.Formats[p.Format]; {
	case err != nil && r.opts.Untrusted && !errors.Is(err, errOnlyLocal):
		return nil, fmt.Errorf("%s: %w", file, err)
	case p.file == "": // it is listed, so that it can be rejected
		p.file, p.Case = file, file
	case err == nil && !known:
		err = fmt.Errorf("this tri does not know the format %q: install a later one", p.Format)
	}
	p.unusable = err
	return p, nil
}

func relative(root, path string) string {
	rel, _ := filepath.Rel(root, path) // both are absolute, and path was joined to root
	return filepath.ToSlash(rel)
}

func (r *Review) selects(p *pending) bool {
	return len(r.opts.Paths) == 0 || slices.ContainsFunc(r.opts.Paths, func(path string) bool {
		isWithin := func(s change.Source) bool { return disk.Within(s.Path, path) }
		return disk.Within(p.Path, path) || slices.ContainsFunc(p.Sources, isWithin)
	})
}

// errOnlyLocal is for a change that a test run may well have made, such as one of a
// script's own text. It is left alone, and the rest of its directory is not refused.
var errOnlyLocal = errors.New("--from changes only *.expected, *.golden and the expected text " +
	"in Markdown cases and Go tests; run this case here")

// confine returns an error if an untrusted change would touch more than it may.
func (r *Review) confine(p *pending) error {
	if !r.opts.Untrusted {
		return nil
	}
	root, err := filepath.EvalSymlinks(r.opts.Root)
	if err != nil {
		return err
	}
	for _, source := range p.Sources {
		if !disk.Within(source.Path, r.opts.Root) {
			return fmt.Errorf("it names %q, which is outside this module", relative(r.opts.Root, source.Path))
		}
	}
	for _, input := range p.Inputs {
		if !disk.Within(input.Dir, r.opts.Root) {
			return fmt.Errorf("it names %q, which is outside this module", relative(r.opts.Root, input.Dir))
		}
	}
	if !disk.Within(p.Path, r.opts.Root) {
		return fmt.Errorf("it names %q, which is outside this module", p.file)
	}
	if p.Format == change.FailureFormat { // it changes nothing
		return nil
	}
	target, err := safefile.Resolve(p.Path)
	switch {
	case err != nil:
		return fmt.Errorf("it names %q: %w", p.file, err)
	case !disk.Within(target, root):
		return fmt.Errorf("it names %q, which a link leads out of this module", p.file)
	}
	// Both the name and where it leads: x.expected may be a link to main.go.
	for _, name := range []string{relative(root, target), p.file} {
		lower := strings.ToLower(name)
		ends := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		allowed := slices.ContainsFunc(r.opts.Formats[p.Format].Suffixes, ends)
		if (strings.HasSuffix(lower, ".go") && !allowed) || strings.Contains("/"+lower+"/", "/.git/") {
			return fmt.Errorf("it would change %q, which is no expectation", name)
		}
		if !allowed {
			err = errOnlyLocal
		}
	}
	return err
}
