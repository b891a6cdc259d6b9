// Package workspace is what one run of a case has to itself: its directories with
// its inputs, its environment, and what must be undone when it ends.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trigate/trigate/casefile"
)

// A File is a case file, and its place in its suite.
type File struct {
	ID     string // its slash path from the suite's directory
	Abs    string
	Root   string // the suite's directory, absolute
	Source []byte

	// IsExpectation reports whether the file at a slash path from Root records this
	// one's results. It may be nil.
	IsExpectation func(name string) bool
}

// A Spec says what a workspace is to contain.
type Spec struct {
	File    *File
	Case    *casefile.Case
	Inputs  []string // globs from the suite's directory, beside the case's own
	InPlace bool     // the case's own directory is its work directory
	Keeping bool     // it is kept if the case fails, so its processes are to be noted
}

// A Workspace serves one run of a case, all its steps together. A Go function may
// use it from any goroutine, even after its case has ended.
type Workspace struct {
	Spec
	pool       *Pool
	hasProcess atomic.Bool // something has asked for its environment

	mu        sync.Mutex
	over      bool
	dirs      *dirs    // nil until they are asked for
	adopted   *dirs    // what a runtime has made in their place, or nil
	left      string   // a directory that the runtime keeps
	trees     []func() // each ends what one step left running
	cleanups  []func()
	literals  []Literal
	processes []Process
}

// A Literal is a text that varies from run to run, and what stands for it.
type Literal struct{ Text, With string }

// Dir returns the work directory, which is made and filled on first use.
func (w *Workspace) Dir() (string, error) {
	d, err := w.directories()
	if err != nil {
		return "", err
	}
	return d.dir, nil
}

func (w *Workspace) directories() (*dirs, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.over:
		return nil, errors.New("the case has ended, and its work directory is gone")
	case w.dirs != nil:
		return w.dirs, nil
	}
	d, err := w.pool.get()
	if err != nil {
		return nil, fmt.Errorf("making the work directory: %w", err)
	}
	if err := w.fill(d); err != nil {
		w.pool.discard(d)
		return nil, err
	}
	w.dirs = d
	return d, nil
}

// Environ returns the variables that every process of the case starts with.
func (w *Workspace) Environ() ([]string, error) {
	d, err := w.directories()
	if err != nil {
		return nil, err
	}
	w.hasProcess.Store(true)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.home(), "TMPDIR=" + d.tmp(), "TZ=UTC"}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+d.home(), "TMP="+d.tmp(), "TEMP="+d.tmp())
		// Without these os.UserConfigDir and os.UserCacheDir fail.
		env = append(env, "APPDATA="+filepath.Join(d.home(), "AppData", "Roaming"),
			"LOCALAPPDATA="+filepath.Join(d.home(), "AppData", "Local"))
		for _, name := range []string{"SYSTEMROOT", "COMSPEC", "PATHEXT"} {
			env = append(env, name+"="+os.Getenv(name))
		}
	}
	return env, nil
}

// Adopt takes on a work directory that the runtime makes in place of asking for Dir. It
// is removed, or kept and masked, as our own are.
func (w *Workspace) Adopt(dir string) { w.adopted = &dirs{root: dir, dir: dir} }

// Scrub has text replaced by with in all of the case's output.
func (w *Workspace) Scrub(text, with string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if text != "" && !w.over {
		w.literals = append(w.literals, Literal{text, with})
	}
}

// Cleanup registers f to run when the case ends, before those registered earlier.
func (w *Workspace) Cleanup(f func()) { w.postpone(&w.cleanups, f) }

// Linger registers what ends the processes that a step has left running.
func (w *Workspace) Linger(end func()) { w.postpone(&w.trees, end) }

// postpone adds f to one of w's lists, or runs it now if the case is over.
func (w *Workspace) postpone(list *[]func(), f func()) {
	w.mu.Lock()
	over := w.over
	if !over {
		*list = append(*list, f)
	}
	w.mu.Unlock()
	if over {
		f()
	}
}

// EndProcesses ends what the steps have left running.
func (w *Workspace) EndProcesses() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, end := range w.trees {
		end()
	}
	w.trees = nil
}

// End marks the case as over. It returns the clean-ups in the order in which to
// run them, and the texts to scrub. The mentions function reports whether the
// case's output contains a text.
func (w *Workspace) End(mentions func(text string) bool) (cleanups []func(), literals []Literal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.over = true
	slices.Reverse(w.cleanups)
	return w.cleanups, append(w.literals, w.directoryNames(mentions)...)
}

// Release gives up the directories, after End. Only those of a case that ended by
// itself may be reused, since abandoned code may still write to the others.
func (w *Workspace) Release(reuse bool) {
	if w.adopted != nil {
		w.pool.discard(w.adopted)
	}
	if w.dirs == nil {
		return
	}
	if reuse {
		w.pool.recycle(w.dirs)
	} else {
		w.pool.discard(w.dirs)
	}
}
