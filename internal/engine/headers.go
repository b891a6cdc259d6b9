package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/header"
)

// A Header sets keys for the files that match, under their own headers.
type Header struct {
	Match []string // globs from Dir; none is every file
	Text  string   // as between a header's braces
}

func (h *Header) fits(name string) bool {
	return len(h.Match) == 0 || slices.ContainsFunc(h.Match, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// A layer is what a sequence of the suite's Headers sets together. The files that
// match the same ones share it, so that each pattern is compiled once.
type layer struct {
	keys *casefile.File // nil for the empty sequence

	mu   sync.Mutex
	next map[int]*layer // by the index of a further Header
}

func headerName(i int) string { return fmt.Sprintf("Suite.Headers[%d]", i) }

// over returns the layer that has Header i on top of l.
func (l *layer) over(i int, h *Header) (*layer, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if next := l.next[i]; next != nil {
		return next, nil
	}
	keys, err := casefile.Declare(header.Keys(headerName(i), h.Text), l.keys)
	if err != nil {
		return nil, err
	}
	if l.next == nil {
		l.next = map[int]*layer{}
	}
	l.next[i] = &layer{keys: keys}
	return l.next[i], nil
}

// under returns what the suite sets for a file, or nil.
func (e *engine) under(name string) (_ *casefile.File, err error) {
	l := &e.layers
	for i := range e.Headers {
		if h := &e.Headers[i]; h.fits(name) {
			if l, err = l.over(i, h); err != nil {
				return nil, err
			}
		}
	}
	return l.keys, nil
}

// checkHeaders returns all that is wrong with the suite's Headers. It comes before
// any case runs: with a slip in them, an update would record what they rule out.
func (e *engine) checkHeaders(selected []format.Entry) error {
	var errs []error
	for i := range e.Headers {
		h := &e.Headers[i]
		l, err := e.layers.over(i, h)
		errs = append(errs, err)
		fitsFiles := true
		for _, glob := range h.Match {
			if err := e.checkGlob(glob, selected); err != nil {
				errs, fitsFiles = append(errs, fmt.Errorf("%s: %w", headerName(i), err)), false
			}
		}
		for j := 0; err == nil && fitsFiles && j < l.keys.Len(); j++ {
			errs = append(errs, e.unusedRules(l.keys.Case(j), nil))
		}
	}
	return errors.Join(errs...)
}

func (e *engine) checkGlob(glob string, selected []format.Entry) error {
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob", glob)
	}
	fits := func(name string) bool { return doublestar.MatchUnvalidated(glob, name) }
	// The whole suite is listed only if the selected files do not settle it.
	fitsEntry := func(entry format.Entry) bool { return entry.Err == nil && fits(entry.Path) }
	if slices.ContainsFunc(selected, fitsEntry) || slices.ContainsFunc(e.caseFiles(), fits) {
		return nil
	}
	return fmt.Errorf("%q matches no case file; a glob starts at %s, and only ** crosses directories", glob, e.Dir)
}
