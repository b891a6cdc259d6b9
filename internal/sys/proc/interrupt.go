package proc

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"
)

// ErrInterrupted is the cause of a context that a signal has ended.
var ErrInterrupted = errors.New("interrupted")

// echoTime is how long a further signal counts as the same one: timeout(1), for
// one, signals both a process and its group.
const echoTime = time.Second

// Under this key a context has an atomic.Value for the signal that OnInterrupt caught.
type interruptionKey struct{}

// OnInterrupt returns a context that SIGINT, SIGTERM or SIGHUP ends with the
// cause [ErrInterrupted], so that the caller can clean up and then call
// [Reraise]. A signal that this process ignores stays ignored, and one that
// comes a second or more after the first has its usual effect. stop ends
// the context and the watch.
func OnInterrupt(ctx context.Context) (_ context.Context, stop func()) {
	// Nested watches share one record, so that Reraise works with either context.
	caught, nested := ctx.Value(interruptionKey{}).(*atomic.Value)
	if !nested {
		caught = new(atomic.Value)
		ctx = context.WithValue(ctx, interruptionKey{}, caught)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	for _, sig := range interrupts() {
		if !isIgnored(sig) {
			signal.Notify(signals, sig)
		}
	}
	watches.Add(1)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if sig, ok := <-signals; ok {
			time.AfterFunc(echoTime, func() { signal.Stop(signals) })
			caught.Store(sig)
			cancel(ErrInterrupted)
		}
	}()
	return ctx, sync.OnceFunc(func() {
		watches.Add(-1)
		signal.Stop(signals)
		close(signals)
		<-done
		cancel(nil)
	})
}

// Reraise ends this process by the signal that [OnInterrupt] caught for ctx, so
// that a shell sees an interrupt and not a status. Without one it does nothing.
func Reraise(ctx context.Context) {
	caught, ok := ctx.Value(interruptionKey{}).(*atomic.Value)
	if !ok || caught.Load() == nil {
		return
	}
	received := caught.Load().(os.Signal)
	if exitsByStatus.Load() {
		os.Exit(signalStatus(received))
	}
	dieOf(received)
}
