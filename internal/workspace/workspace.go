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
}

// A Workspace serves one run of a case, all its steps together. A Go function may
// use it from any goroutine, even after its case has ended.
type Workspace struct {
	Spec
	pool *Pool

	mu       sync.Mutex
	over     bool
	dirs     *dirs    // nil until they are asked for
	trees    []func() // each ends what one step left running
	cleanups []func()
	literals []Literal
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
		return nil, errors.New("the case has ended, and its work folder is gone")
	case w.dirs != nil:
		return w.dirs, nil
	}
	d, err := w.pool.get()
	if err != nil {
		return nil, fmt.Errorf("making the work folder: %w", err)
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
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.home(), "TMPDIR=" + d.tmp(), "TZ=UTC"}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+d.home(), "TMP="+d.tmp(), "TEMP="+d.tmp())
		for _, name := range []string{"SYSTEMROOT", "COMSPEC", "PATHEXT"} {
			env = append(env, name+"="+os.Getenv(name))
		}
	}
	return env, nil
}

// Scrub has text replaced by with in all of the case's output.
func (w *Workspace) Scrub(text, with string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if text != "" && !w.over {
		w.literals = append(w.literals, Literal{text, with})
	}
}

// Cleanup registers f to run when the case ends, before those registered earlier.
func (w *Workspace) Cleanup(f func()) {
	w.mu.Lock()
	over := w.over
	if !over {
		w.cleanups = append(w.cleanups, f)
	}
	w.mu.Unlock()
	if over {
		f()
	}
}

// Linger registers what ends the processes that a step has left running.
func (w *Workspace) Linger(end func()) {
	w.mu.Lock()
	over := w.over
	if !over {
		w.trees = append(w.trees, end)
	}
	w.mu.Unlock()
	if over {
		end()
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
// run them, and the texts to scrub.
func (w *Workspace) End() (cleanups []func(), literals []Literal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.over = true
	slices.Reverse(w.cleanups)
	return w.cleanups, append(w.literals, w.directoryNames()...)
}

// Release gives up the directories, after End. Only those of a case that ended by
// itself may be reused, since abandoned code may still write to the others.
func (w *Workspace) Release(reuse bool) {
	switch {
	case w.dirs == nil:
	case reuse:
		w.pool.recycle(w.dirs)
	default:
		w.pool.discard(w.dirs)
	}
}

// Keep is Release for a case whose directories are to stay. It returns the work
// directory, or "" if the case had none.
func (w *Workspace) Keep() string {
	if w.dirs == nil {
		return ""
	}
	w.pool.keep(w.dirs)
	return w.dirs.dir
}

// directoryNames returns each way in which a program may spell the case's directories.
func (w *Workspace) directoryNames() []Literal {
	d := w.dirs
	if d == nil {
		return nil
	}
	names := []Literal{{d.dir, "$WORK"}, {d.home(), "$HOME"}, {d.tmp(), "$TMPDIR"}}
	for above, i := names[0], 0; i < d.depth; i++ {
		above = Literal{filepath.Dir(above.Text), above.With + "/.."}
		names = append(names, above)
	}
	for _, name := range names {
		if alias, ok := w.pool.aliasOf(name.Text); ok {
			names = append(names, Literal{alias, name.With})
		}
	}
	if w.InPlace {
		if resolved, err := filepath.EvalSymlinks(d.dir); err == nil {
			names = append(names, Literal{resolved, "$WORK"})
		}
	}
	for _, name := range names {
		if slashed := filepath.ToSlash(name.Text); slashed != name.Text {
			names = append(names, Literal{slashed, name.With})
		}
	}
	return names
}
