package tree

import (
	"bytes"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Listing is the files that one pattern names, each with its digest.
type Listing struct {
	Pattern string
	Files   int
	Text    []byte // a line for each file: its digest, a space and its quoted path
	Digest  string // of Text
}

// GlobExcept is Glob without the files that the other patterns name. Two calls
// that return one key return the same files.
func (v *View) GlobExcept(pattern string, others []string) (files []string, key string, err error) {
	if files, err = v.Glob(pattern); err != nil {
		return nil, "", err
	}
	left := map[string]bool{}
	for _, other := range others {
		names, err := v.Glob(other)
		if err != nil {
			return nil, "", err
		}
		for _, name := range names {
			if _, found := slices.BinarySearch(files, name); found {
				left[name] = true
			}
		}
	}
	if len(left) == 0 {
		return files, pattern, nil
	}
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return left[name] })
	return files, pattern + "\x00" + strings.Join(others, "\x00"), nil
}

// List returns the listing of the files that GlobExcept returns.
func (v *View) List(pattern string, others []string) (*Listing, error) {
	files, key, err := v.GlobExcept(pattern, others)
	if err != nil {
		return nil, err
	}
	return v.lists.get(key, func() (*Listing, error) { return v.listing(pattern, files) })
}

func (v *View) listing(pattern string, files []string) (*Listing, error) {
	digests := make([]string, len(files))
	var group errgroup.Group
	workers := min(len(files), runtime.GOMAXPROCS(0))
	for first := range workers {
		group.Go(func() (err error) {
			for i := first; i < len(files) && err == nil; i += workers {
				digests[i], err = v.Digest(v.tree.Abs(files[i]))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var text []byte
	for i, name := range files {
		text = append(append(text, digests[i]...), ' ')
		text = append(strconv.AppendQuote(text, name), '\n')
	}
	return &Listing{Pattern: pattern, Files: len(files), Text: text, Digest: Sum(text)}, nil
}

// Changes says how the listing differs from the Text of an earlier one, file by
// file, as in "a.go changed".
func (l *Listing) Changes(earlier []byte) []string {
	before, after := digestsByName(earlier), digestsByName(l.Text)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if digest, ok := before[name]; !ok {
			changes = append(changes, name+" is new")
		} else if digest != after[name] {
			changes = append(changes, name+" changed")
		}
		delete(before, name)
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		changes = append(changes, name+" is gone")
	}
	return changes
}

func digestsByName(text []byte) map[string]string {
	digests := map[string]string{}
	for line := range bytes.Lines(text) {
		digest, quoted, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		if name, err := strconv.Unquote(quoted); err == nil {
			digests[name] = digest
		}
	}
	return digests
}
