package command

import (
	"context"
	"io"
	"reflect"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/sys/proc"
)

// runWatched runs a process, and shows its stderr to the watcher on the way.
func runWatched(ctx context.Context, spec proc.Spec, watcher *ending.Watcher) (exit int, err error) {
	stderr := watched(spec.Stderr, watcher)
	// Streams that are one writer must stay one, which is what keeps their order.
	if spec.Stdout != nil && reflect.ValueOf(spec.Stdout).Comparable() && spec.Stdout == spec.Stderr {
		spec.Stdout = stderr
	}
	spec.Stderr = stderr
	return proc.Run(ctx, spec)
}

// watched returns a writer to both w, which a wrapper may have set to nil, and the watcher.
func watched(w io.Writer, watcher *ending.Watcher) io.Writer {
	if w == nil {
		return watcher
	}
	return io.MultiWriter(watcher, w)
}
