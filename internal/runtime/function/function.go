// Package function is the runtime that is Go code in this process.
package function

import (
	"context"
	"time"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// A Body is the Go code. It cannot be stopped, so when its context ends it is abandoned.
type Body func(ctx context.Context, call runner.Call) (runner.Result, error)

// New returns the runtime of a function that stands alone.
func New(body Body) runner.Runtime { return &wrapper{Rules: alone{}, body: body} }

// Wrap returns the runtime of a function around inner, whose keys and roles it takes.
func Wrap(inner runner.Runtime, body Body) runner.Runtime {
	return &wrapper{Rules: inner, body: body, patience: innerPatience}
}

// innerPatience is how long the runtime inside a wrapper has to end its processes
// and pass on their output, after its time is up.
const innerPatience = 2 * time.Second

type wrapper struct {
	runner.Rules
	body     Body
	patience time.Duration
}

// Run implements runner.Runtime.
func (w *wrapper) Run(ctx context.Context, call runner.Call) (runner.Result, error) {
	var result runner.Result // an abandoned body may write to it later, so it is read only after a return
	waiting := ctx
	if w.patience > 0 {
		var stop context.CancelFunc
		waiting, stop = context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(w.patience, stop) })()
	}
	err := usercode.Call(waiting, func() (err error) {
		result, err = w.body(ctx, call)
		return err
	})
	if waiting.Err() != nil {
		return runner.Result{}, context.Cause(ctx)
	}
	return result, err
}

// alone has the keys and roles of a function that wraps nothing.
type alone struct{ runner.Defaults }

func (alone) Offers(*runner.Options) keys.Offers {
	return runner.CommonOffers.Without(keys.Ceiling, "a Go function in the test's own process has no ceiling")
}
