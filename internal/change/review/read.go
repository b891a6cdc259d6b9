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

// read returns the selected changes under the directory, in any order.
func (r *Review) read() (changes []*Change, err error) {
	dir := r.opts.Dir
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && !r.opts.Untrusted {
		return nil, nil // no run has failed here
	}
	// The separator makes it enter a directory that is itself a link. It follows no other.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		var c *Change
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(file, change.Ext) {
			c, err = r.readOne(file)
		}
		if c != nil && r.selects(c) {
			changes = append(changes, c)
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

func (r *Review) readOne(file string) (*Change, error) {
	data, err := disk.Read(file, file, maxStored)
	if err != nil {
		return nil, err
	}
	c := &Change{stored: []string{file}}
	c.Edit, err = change.Decode(data, r.opts.Root)
	if err == nil {
		c.File = relative(r.opts.Root, c.Path)
		err = r.confine(c)
	}
	switch _, known := r.opts.Formats[c.Format]; {
	case err != nil && r.opts.Untrusted && !errors.Is(err, errOnlyLocal):
		return nil, fmt.Errorf("%s: %w", file, err)
	case c.File == "": // it is listed, so that it can be rejected
		c.File, c.Case = file, file
	case err == nil && !known:
		err = fmt.Errorf("this tri does not know the format %q: install a later one", c.Format)
	}
	c.Unusable = err
	return c, nil
}

func relative(root, path string) string {
	rel, _ := filepath.Rel(root, path) // both are absolute, and path was joined to root
	return filepath.ToSlash(rel)
}

func (r *Review) selects(c *Change) bool {
	return len(r.opts.Paths) == 0 || slices.ContainsFunc(r.opts.Paths, func(path string) bool {
		isWithin := func(s change.Source) bool { return disk.Within(s.Path, path) }
		return disk.Within(c.Path, path) || slices.ContainsFunc(c.Sources, isWithin)
	})
}

// errOnlyLocal is for a change that a test run may well have made, such as one of a
// script's own text. It is left alone, and the rest of its directory is not refused.
var errOnlyLocal = errors.New("--from changes only *.expected, *.golden and the output in Markdown cases; " +
	"run this case here")

// confine returns an error if an untrusted change would touch more than it may.
func (r *Review) confine(c *Change) error {
	if !r.opts.Untrusted {
		return nil
	}
	root, err := filepath.EvalSymlinks(r.opts.Root)
	if err != nil {
		return err
	}
	for _, source := range c.Sources {
		if !disk.Within(source.Path, r.opts.Root) {
			return fmt.Errorf("it names %q, which is outside this module", relative(r.opts.Root, source.Path))
		}
	}
	for _, input := range c.Inputs {
		if !disk.Within(input.Dir, r.opts.Root) {
			return fmt.Errorf("it names %q, which is outside this module", relative(r.opts.Root, input.Dir))
		}
	}
	if !disk.Within(c.Path, r.opts.Root) {
		return fmt.Errorf("it names %q, which is outside this module", c.File)
	}
	target, err := safefile.Resolve(c.Path)
	switch {
	case err != nil:
		return fmt.Errorf("it names %q: %w", c.File, err)
	case !disk.Within(target, root):
		return fmt.Errorf("it names %q, which a link leads out of this module", c.File)
	}
	// Both the name and where it leads: x.expected may be a link to main.go.
	for _, name := range []string{relative(root, target), c.File} {
		lower := strings.ToLower(name)
		if strings.HasSuffix(lower, ".go") || strings.Contains("/"+lower+"/", "/.git/") {
			return fmt.Errorf("it would change %q, which is no expectation", name)
		}
		allowed := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		if !slices.ContainsFunc(r.opts.Formats[c.Format].Suffixes, allowed) {
			err = errOnlyLocal
		}
	}
	return err
}
