package tri

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/trigate/trigate/internal/lang/bind"
	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// A Bind declares the Go functions of one case.
type Bind func(*Bindings)

// Bindings are the Go functions of one case.
type Bindings struct {
	set bind.Set
	err error

	mu       sync.Mutex // a function that was abandoned may still add a clean-up
	cleanups []func()
	over     bool
}

// Add binds fn, which may be any Go function, to a dotted name. If outside is set,
// its calls are outside reads. What cannot be bound fails the case.
func (b *Bindings) Add(name string, fn any, outside bool) {
	b.err = errors.Join(b.err, b.set.Add(name, fn, outside))
}

// Handle declares the type of sample opaque.
func (b *Bindings) Handle(sample any) { b.err = errors.Join(b.err, b.set.Handle(sample)) }

// Cleanup registers f to run when the case ends, before those registered earlier.
func (b *Bindings) Cleanup(f func()) {
	b.mu.Lock()
	over := b.over
	b.cleanups = append(b.cleanups, f)
	b.mu.Unlock()
	if over {
		f()
	}
}

func (b *Bindings) declare(ctx context.Context, bind Bind) error {
	err := usercode.Call(ctx, func() error {
		bind(b)
		return errors.Join(b.err, b.set.Resolve())
	})
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("in Bind: %w", err)
	}
	return err
}

// match compares b, which may be nil, with the bindings that a file was compiled with.
func (b *Bindings) match(want map[string]*check.Signature) error {
	if b == nil || maps.EqualFunc(b.set.Signatures(), want, (*check.Signature).Equal) {
		return nil
	}
	return errors.New("in Bind: it must declare the same names, with the same types, for every case")
}

// cleanUp runs the clean-ups, and adds their failures to the case's own error.
func (b *Bindings) cleanUp(ctx context.Context, err error) error {
	b.mu.Lock()
	cleanups := b.cleanups
	b.over = true
	b.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		failure := usercode.Call(ctx, func() error { cleanup(); return nil })
		if failure == nil {
			continue
		}
		switch {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case err == nil:
			err = fmt.Errorf("in a Cleanup: %w", failure)
		default: // as text: a failed clean-up must not read as the case's hold
			err = fmt.Errorf("%s\nin a Cleanup: %w", err.Error(), failure)
		}
	}
	return err
}

// A guardedHost abandons a Go function that outlasts its case.
type guardedHost struct{ *bind.Set }

func (h guardedHost) Call(ctx context.Context, name string, args []interp.Datum) (interp.Answer, error) {
	var answer interp.Answer
	err := usercode.Call(ctx, func() error {
		answer = h.Set.Call(ctx, name, args)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return interp.Answer{}, context.Cause(ctx)
	case err != nil:
		return interp.Answer{}, fmt.Errorf("in the binding %q: %w", name, err)
	}
	return answer, nil
}
