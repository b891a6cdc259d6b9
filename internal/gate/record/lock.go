package record

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Locks are the system's, so they end with their process however it dies. Their
// files are never removed: two processes could then lock two files of one name.

// LockLeaf keeps every other process from running the leaf in this tree. If
// that takes a while it calls waiting, once.
func (s Store) LockLeaf(ctx context.Context, leaf string, waiting func()) (unlock func(), err error) {
	return s.lockAny(ctx, []string{"leaf." + fileName(leaf)}, waiting)
}

// LockPool is LockLeaf for the first of a pool's places to be free.
func (s Store) LockPool(ctx context.Context, pool string, places []int, waiting func()) (unlock func(), err error) {
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = fmt.Sprintf("pool.%s.%d", fileName(pool), place)
	}
	return s.lockAny(ctx, names, waiting)
}

const runningLock = "running"

// LockRunning says that a leaf's command runs in this tree. Any number may at once.
func (s Store) LockRunning() (unlock func(), err error) {
	f, err := lockedfile.OpenFile(filepath.Join(string(s), "_locks", runningLock), os.O_RDONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	return func() { _ = f.Close() }, nil
}

// LockIdle is LockLeaf for a time in which no leaf's command runs in this tree.
func (s Store) LockIdle(ctx context.Context, waiting func()) (unlock func(), err error) {
	return s.lockAny(ctx, []string{runningLock}, waiting)
}

func (s Store) lockAny(ctx context.Context, names []string, waiting func()) (unlock func(), err error) {
	type attempt struct {
		unlock func()
		err    error
	}
	first, settled := make(chan attempt), make(chan struct{})
	defer close(settled)
	for _, name := range names {
		// A wait for a lock cannot be called off. One that comes too late is given back at once.
		go func() {
			unlock, err := lockedfile.MutexAt(filepath.Join(string(s), "_locks", name)).Lock()
			select {
			case first <- attempt{unlock, err}:
			case <-settled:
				if err == nil {
					unlock()
				}
			}
		}()
	}
	patience := time.After(time.Second)
	for {
		select {
		case a := <-first:
			return a.unlock, a.err
		case <-patience:
			waiting()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
