package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/keys/header"
)

// A Header sets keys for the files that match, under their own headers.
type Header struct {
	Match []string // globs from Dir; none is every file
	Text  string   // as between a header's braces
}

func (h *Header) fits(name string) bool { return len(h.Match) == 0 || matchAny(h.Match, name) }

// A layer is what a sequence of the suite's Headers sets together. The files that
// match the same ones share it, so that each pattern is compiled once.
type layer struct {
	keys *casefile.File
	next map[int]*layer // by the index of a further Header
}

// layers are all that have been needed so far.
type layers struct {
	mu     sync.Mutex
	lowest *layer
}

func (e *engine) headerName(i int) string {
	return fmt.Sprintf("%s[%d]", cmp.Or(e.HeadersName, "Suite.Headers"), i)
}

// stack returns what the Headers with these indexes set together, over the suite's Scrub and Timeout.
func (e *engine) stack(indexes ...int) (*casefile.File, error) {
	e.layers.mu.Lock()
	defer e.layers.mu.Unlock()
	if e.layers.lowest == nil {
		e.layers.lowest = &layer{keys.Lowest(e.Scrub, e.Timeout), map[int]*layer{}}
	}
	l := e.layers.lowest
	for _, i := range indexes {
		if l.next[i] == nil {
			set, err := header.Keys(e.headerName(i), e.Headers[i].Text).Over(l.keys)
			if err != nil {
				return nil, err
			}
			l.next[i] = &layer{set, map[int]*layer{}}
		}
		l = l.next[i]
	}
	return l.keys, nil
}

// under returns what the suite sets for a file.
func (e *engine) under(name string) (*casefile.File, error) {
	var fitting []int
	for i := range e.Headers {
		if e.Headers[i].fits(name) {
			fitting = append(fitting, i)
		}
	}
	return e.stack(fitting...)
}

// checkHeaders returns all that is wrong with the suite's Headers. It comes before
// any case runs: with a slip in them, an update would record what they rule out.
func (e *engine) checkHeaders(selected []format.Entry) error {
	var errs []error
	for i := range e.Headers {
		h := &e.Headers[i]
		alone, err := e.stack(i)
		errs = append(errs, err)
		fitsFiles := true
		for _, glob := range h.Match {
			if err := e.checkGlob(glob, selected); err != nil {
				errs, fitsFiles = append(errs, fmt.Errorf("%s: %w", e.headerName(i), err)), false
			}
		}
		for j := 0; err == nil && fitsFiles && j < alone.Len(); j++ {
			errs = append(errs, e.unusedRules(alone.Case(j), nil))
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
