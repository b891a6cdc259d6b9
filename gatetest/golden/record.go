package golden

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
)

// What a test gives is worth keeping only if nothing else goes wrong in it, before or after. So a
// result that differs waits for the end of its test. So does the failure that it causes, which
// could not be told from any other.

// A result is content that differs from its golden file.
type result struct {
	file  *file
	shown string
	edit  change.Edit
	want  []byte
	like  outcome.Likeness
}

// A test has the results that wait for its end.
type test struct {
	mu      sync.Mutex
	results []result
}

func (r *run) stage(a *assertion, staged result) {
	a.waits = true
	t := gotest.Owner(a.t)
	entered, isKnown := r.tests.LoadOrStore(t.Name(), new(test))
	own := entered.(*test)
	own.mu.Lock()
	own.results = append(own.results, staged)
	own.mu.Unlock()
	if !isKnown {
		gotest.AtEnd(t, func(passed bool) { r.end(t, own, passed) })
	}
}

// staged returns the content that an update is going to give a file when the test ends.
func (r *run) staged(testName, abs string) (content []byte, ok bool) {
	entered, ok := r.tests.Load(testName)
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
	r.tests.Delete(t.Name())
	for i := range own.results {
		staged := &own.results[i]
		err := r.keep(staged, passed)
		switch {
		case err != nil && r.update:
			plugin.Write(t, render.Printable(fmt.Sprintf("%s is not recorded: %v\n", staged.shown, err)))
		case err != nil:
			plugin.Write(t, render.Printable(fmt.Sprintf("%s is not saved for review: %v\n", staged.shown, err)))
		case r.update:
			plugin.Announce(t, render.Printable(fmt.Sprintf("updated %s: %s\n", staged.shown, render.Likeness(&staged.like))))
			continue
		}
		if err != nil {
			r.noteFailure(staged.edit.Path, t.Name())
		}
		t.Fail()
	}
}

// keep records a result, or leaves it for review.
func (r *run) keep(staged *result, passed bool) error {
	f, edit := staged.file, staged.edit
	f.mu.Lock()
	defer f.mu.Unlock()
	r.pending.Clear(edit.Path, "")
	switch {
	case !passed:
		return errors.New("its test has failed or was skipped")
	case f.disputed:
		return errors.New("assertions give it different content")
	case !r.update:
		edit.Inputs = []change.Input{r.inputs.Of(gotest.PackageDir(), "*.go")}
		return r.pending.Save(&edit)
	}
	if err := change.Apply(change.WholeFile{}, []change.Edit{edit}); err != nil {
		return err
	}
	undo := change.WholeEdit(edit.Path, append([]byte{}, edit.New...), staged.want)
	f.undo = &undo
	return nil
}

// noteFailure tells a review of an assertion that fails and leaves it no change.
func (r *run) noteFailure(abs, testName string) {
	_ = r.pending.SaveFailure(abs, "", testName, gotest.PackageDir()) // the test reports the failure in any case
}
