package script

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/trigate/trigate/internal/sys/proc"
)

// A root is the directory that contains the work directories of a suite's scripts.
// As under testscript, a file in it that cannot be removed fails no script.
type root struct {
	dir    string
	copies string // the directory of the rewritten scripts
	keep   bool   // as for -testwork

	mu    sync.Mutex
	works map[string]bool
	kept  bool // one of them is to stay
}

// newRoot makes a root in parent, or for "" where testscript would, unless the user has given one.
func newRoot(parent, given string, keep bool) (_ *root, err error) {
	r := &root{keep: keep || given != "", works: map[string]bool{}}
	// The copies never go into the user's directory, which might be that of the scripts.
	r.copies, err = os.MkdirTemp(cmp.Or(parent, os.Getenv("GOTMPDIR")), "go-test-script")
	if err != nil {
		return nil, err
	}
	r.dir, err = filepath.EvalSymlinks(cmp.Or(given, r.copies))
	if err != nil {
		return nil, errors.Join(err, os.Remove(r.copies))
	}
	return r, nil
}

// workFor returns the work directory that testscript gives to the script of that name.
func (r *root) workFor(name string) string {
	work := filepath.Join(r.dir, "script-"+name)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.works[work] = true
	return work
}

// release removes a work directory, unless it is to be kept.
func (r *root) release(work string, keep bool) {
	if !keep && !r.keep {
		_ = proc.RemoveAll(work)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = true
}

// close ends what the scripts have left running, and removes the root unless it is kept.
func (r *root) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.works) > 0 {
		endLeftovers(r.works)
	}
	if !r.keep && !r.kept {
		_ = proc.RemoveAll(r.copies)
	}
	_ = os.Remove(r.copies) // if nothing in it is kept
}
