package golden

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/format/gosource"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
)

// What a test gives is worth keeping only if nothing else goes wrong in it, before or after. So a
// result that differs waits for the end of its test. So does the failure that it causes, which
// could not be told from any other.

// A result is content that differs from its golden file or its literal.
type result struct {
	shown string
	edit  change.Edit
	like  outcome.Likeness
	keep  func(passed bool) error // records it, or leaves it for review
}

var errTestFailed = errors.New("its test has failed or was skipped")

// keyOf tells a test from others. A user's own testing.TB may not be comparable.
func keyOf(t testing.TB) any { //nolint:thelper // it prints no position
	if reflect.TypeOf(t).Kind() == reflect.Pointer {
		return t
	}
	return t.Name()
}

// A test has the results that wait for its end.
type test struct {
	mu      sync.Mutex
	results []result
}

func (r *run) stage(t testing.TB, staged result) { //nolint:thelper // it prints no position
	t = gotest.Owner(t)
	entered, isKnown := r.tests.LoadOrStore(keyOf(t), new(test))
	own := entered.(*test)
	own.mu.Lock()
	own.results = append(own.results, staged)
	own.mu.Unlock()
	if !isKnown {
		gotest.AtEnd(t, func(passed bool) { r.end(t, own, passed) })
	}
}

// staged returns the content that an update is going to give a file when the test ends.
func (r *run) staged(t testing.TB, abs string) (content []byte, ok bool) { //nolint:thelper // it prints no position
	entered, ok := r.tests.Load(keyOf(gotest.Owner(t)))
	if !ok || !r.update {
		return nil, false
	}
	own := entered.(*test)
	own.mu.Lock()
	defer own.mu.Unlock()
	for _, staged := range own.results {
		if staged.edit.Path == abs {
			return []byte(staged.edit.New), true
		}
	}
	return nil, false
}

func (r *run) end(t testing.TB, own *test, passed bool) { //nolint:thelper // it prints no position
	r.tests.Delete(keyOf(t))
	for i := range own.results {
		staged := &own.results[i]
		err := staged.keep(passed)
		switch {
		case err != nil && r.update:
			plugin.Write(t, render.Printable(fmt.Sprintf("%s is not recorded: %v\n", staged.shown, err)))
		case err != nil:
			plugin.Write(t, render.Printable(fmt.Sprintf("%s is not saved for review: %v\n", staged.shown, err)))
		case r.update:
			plugin.Announce(t, render.Printable(fmt.Sprintf("updated %s: %s\n", staged.shown, render.Likeness(&staged.like))))
			continue
		}
		if err != nil && staged.edit.Format == gosource.Name {
			r.noteInlineFailure(t.Name())
		} else if err != nil {
			r.noteFailure(staged.edit.Path, t.Name())
		}
		t.Fail()
	}
}

// keep records the content of a golden file, or leaves it for review.
func (r *run) keep(a *assertion, f *file, edit change.Edit, passed bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	r.pending.Clear(edit.Path, "")
	switch {
	case !passed:
		return errTestFailed
	case r.ledger.Disputed(edit.Path) != nil:
		return errDisputed
	case !r.update:
		edit.Inputs = []change.Input{r.inputs.Of(r.dir, "*.go")}
		return r.pending.Save(&edit)
	}
	return a.g.apply(edit, r.ledger.Apply)
}

// noteFailure tells a review of an assertion that fails and leaves it no change.
func (r *run) noteFailure(abs, testName string) {
	_ = r.pending.SaveFailure(abs, "", testName, r.dir) // the test reports the failure in any case
}

// apply makes an edit of a golden file. A new file and its directories get the modes that the options ask for.
func (g *Goldie) apply(edit change.Edit, write func(change.Editor, []change.Edit) error) error {
	if g.dirPerms != 0 {
		if err := os.MkdirAll(filepath.Dir(edit.Path), g.dirPerms); err != nil {
			return err
		}
	}
	err := write(change.WholeFile{}, []change.Edit{edit})
	if isNew := edit.Old == ""; err != nil || !isNew || g.filePerms == 0 {
		return err
	}
	return os.Chmod(edit.Path, g.filePerms)
}

// write gives a file the result at once.
func (g *Goldie) write(a *assertion, name string) error {
	gotest.ForbidCaching() // a cached pass would write nothing
	if err := g.prepare(a, name); err != nil {
		return err
	}
	if a.t.Failed() {
		return fmt.Errorf("%s is not recorded: %w", a.shown, errTestFailed)
	}
	if a.template != nil {
		a.got = []byte(a.template.abstract(string(a.got)))
	}
	stored, err := change.Read(a.abs)
	if err == nil && stored == nil {
		err = checkPortable(strings.TrimSuffix(a.abs, a.local), a.local)
	}
	if err != nil {
		return fmt.Errorf("%s is not recorded: %w", a.shown, err)
	}
	return g.apply(change.WholeEdit(a.abs, stored, append([]byte{}, a.got...)), change.Apply)
}
