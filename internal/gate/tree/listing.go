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
	files, err = v.Glob(pattern)
	if err != nil || len(others) == 0 {
		return files, pattern, err
	}
	paths, _ := v.paths.Get(pattern, func() ([]string, error) { // never fails
		paths := make([]string, len(files))
		for i, name := range files {
			paths[i] = v.tree.Abs(name)
		}
		return paths, nil
	})
	except := v.tree.Matcher(others)
	if !slices.ContainsFunc(paths, except.Match) {
		return files, pattern, nil // the usual case, in which leaves share a listing
	}
	key = pattern + "\x00" + strings.Join(others, "\x00")
	files, err = v.globs.Get(key, func() (kept []string, _ error) {
		for i, name := range files {
			if !except.Match(paths[i]) {
				kept = append(kept, name)
			}
		}
		return kept, nil
	})
	return files, key, err
}

// List returns the listing of the files that GlobExcept returns.
func (v *View) List(pattern string, others []string) (*Listing, error) {
	files, key, err := v.GlobExcept(pattern, others)
	if err != nil {
		return nil, err
	}
	return v.lists.Get(key, func() (*Listing, error) { return v.listing(pattern, files) })
}

func (v *View) listing(pattern string, files []string) (*Listing, error) {
	digest := v.Digest
	if pattern == Sources {
		digest = func(file string) (string, error) {
			return v.sourceFiles.Get(file, func() (string, error) { return v.sourceDigest(file) })
		}
	}
	digests := make([]string, len(files))
	err := inParallel(len(files), func(i int) (err error) {
		digests[i], err = digest(v.tree.Abs(files[i]))
		return err
	})
	if err != nil {
		return nil, err
	}
	l := &Listing{Pattern: pattern}
	for i, name := range files {
		if digests[i] != "" {
			l.Text = append(append(l.Text, digests[i]...), ' ')
			l.Text = append(strconv.AppendQuote(l.Text, name), '\n')
			l.Files++
		}
	}
	l.Digest = Sum(l.Text)
	return l, nil
}

// inParallel calls do for each index below n, on all processors, and returns one of its errors.
func inParallel(n int, do func(i int) error) error {
	var group errgroup.Group
	workers := min(n, runtime.GOMAXPROCS(0))
	for first := range workers {
		group.Go(func() (err error) {
			for i := first; i < n && err == nil; i += workers {
				err = do(i)
			}
			return err
		})
	}
	return group.Wait()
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

// Additions returns the files that the listing has and the Text of an earlier one
// lacks, if that is all in which they differ.
func (l *Listing) Additions(earlier []byte) (names []string) {
	before, after := digestsByName(earlier), digestsByName(l.Text)
	for name, digest := range before {
		if after[name] != digest {
			return nil
		}
		delete(after, name)
	}
	return slices.Sorted(maps.Keys(after))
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
